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
  en_books: {manifest: $speech/transcribed-en_books.tsv}
  am: {manifest: $speech/transcribed-am.tsv}
  cs: {manifest: $speech/transcribed-cs.tsv}
  en: {manifest: $speech/transcribed-en.tsv}
  fa: {manifest: $speech/transcribed-fa.tsv}
  ml: {manifest: $speech/transcribed-ml.tsv}
  zh: {manifest: $speech/transcribed-zh.tsv}

recognisers:
  # eSpeak garbles Thai, so transcribed-th.tsv is of no use.
  universal: {corpus: &transcribed [fleurs, common-voice, en_books, am, cs, en, fa, ml, zh]}
  # The same without the languages of cv12, for benchmarks/phones.yaml.
  unseen: {kind: universal, corpus: *transcribed, without: [ar, de, en, es, fa, hi, ja, ru, ta, th, vi, zh]}

experiments:
  world: {tests: [accented-dev, newer-dev, prompts-dev], test_cuts: 1}
