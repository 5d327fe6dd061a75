"""What every other folder builds on: records and their storage, statistics, small models, parallel work, kernels."""
