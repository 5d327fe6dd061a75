# Snakemake reads this by itself. Options on the command line win over it, and it wins over any --profile.
__use_yte__: true
__definitions__:
  - from phonolid.workflow.snakemake_command import default_cores
# All that may be used, unless a --profile is given, which then says how many.
cores: ?default_cores()
# Jobs are many and short, so solving for the best schedule costs more than it saves.
scheduler: greedy
# A rule only waits for its job, so it needs no second Snakemake to run in.
force-use-threads: true
rerun-incomplete: true
# The recipe takes a lock of its own, which a killed run does not leave behind.
nolock: true
