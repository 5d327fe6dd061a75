"""The plan of jobs that follows from a configuration, and the two ways to run it: Snakemake, and `train`'s own."""
