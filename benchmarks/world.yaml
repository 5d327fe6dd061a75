# The speech that the shipped ready models were built on:
# snakemake --configfile presets/ready.yaml benchmarks/world.yaml --cores 2 world

folders:
  speech: ../shared/speech

corpora:
  fleurs: &world
    script: benchmarks/by_source.py
    options: {folder: $speech, manifest: world.tsv, source: fleurs}
    shards: 8
  common-voice: {<<: *world, options: {folder: $speech, manifest: world.tsv, source: common-voice}}
  # Settings were chosen on these, and on the training speech.
  accented-dev: &dev
    script: benchmarks/by_source.py
    options: {folder: $speech, manifest: field.tsv, source: accented, dev: test}
    shards: 1
  newer-dev: {<<: *dev, options: {folder: $speech, manifest: field.tsv, source: newer, dev: test}}
  prompts-dev: {<<: *dev, options: {folder: $speech, manifest: field.tsv, source: prompts, dev: test}}

experiments:
  world: {tests: [accented-dev, newer-dev, prompts-dev], test_cuts: 1}
