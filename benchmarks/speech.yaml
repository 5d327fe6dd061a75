# Real speech: snakemake --configfile benchmarks/speech.yaml --cores 2 cv12
# This is laid over config.yaml, which defines the systems.

folders:
  speech: ../shared/speech

corpora:
  cv12: {manifest: $speech/cv12.tsv}
  cv12-fleurs: {manifest: $speech/cv12-fleurs.tsv}
  en_books: {manifest: $speech/transcribed-en_books.tsv}
  zh: {manifest: $speech/transcribed-zh.tsv}
  am: {manifest: $speech/transcribed-am.tsv}
  ml: {manifest: $speech/transcribed-ml.tsv}

recognisers:
  en_books: {corpus: en_books, voice: en-us}
  zh: {corpus: zh, voice: cmn}
  am: {corpus: am, voice: am}
  ml: {corpus: ml, voice: ml}

experiments:
  cv12:
    train: cv12
    tests: [cv12, cv12-fleurs]
    recognisers: [en_books, zh, am, ml]
    cutting: {copies: [slow, fast, telephone, noise]}
    systems: [ppr-best, topt-best, topt-lattice, ppr, ppr-gmm, topt, topt-random, talm, talm-bigram]
