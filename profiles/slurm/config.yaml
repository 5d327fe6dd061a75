# snakemake --profile profiles/slurm lre07, after `pip install snakemake-executor-plugin-slurm`.
# Each rule declares its own threads and memory.
executor: slurm
jobs: 200
# For Snakemake, the most that all running jobs may have together. The rules size their threads by it.
cores: 400
latency-wait: 60
default-resources:
  runtime: 720
  # slurm_account: mine
  # slurm_partition: main
