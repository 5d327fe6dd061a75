# Real speech: snakemake --configfile benchmarks/speech.yaml --cores 2 cv12 cv12-papers deep4
# This is laid over config.yaml, which defines more of the systems.

folders:
  speech: ../shared/speech

corpora:
  cv12: {manifest: $speech/cv12.tsv}
  cv12-fleurs: {manifest: $speech/cv12-fleurs.tsv, shards: 1}
  deep4: {manifest: $speech/deep4.tsv}
  en_books: {manifest: $speech/transcribed-en_books.tsv}
  zh: {manifest: $speech/transcribed-zh.tsv}
  am: {manifest: $speech/transcribed-am.tsv}
  ml: {manifest: $speech/transcribed-ml.tsv}
  # deep4 trains on these clips, so only cv12 uses them.
  en: {manifest: $speech/transcribed-en.tsv}
  fa: {manifest: $speech/transcribed-fa.tsv}
  cs: {manifest: $speech/transcribed-cs.tsv}

recognisers:
  en_books: {corpus: en_books, voice: en-us}
  zh: {corpus: zh, voice: cmn}
  am: {corpus: am, voice: am}
  ml: {corpus: ml, voice: ml}
  en: {corpus: en, voice: en-us}
  fa: {corpus: fa, voice: fa}
  cs: {corpus: cs, voice: cs}
  upr-merge: {kind: merge, of: &four [en_books, zh, am, ml]}
  upr-train: {kind: pooled, of: *four}
  merge-seven: {kind: merge, of: &seven [en_books, zh, am, ml, en, fa, cs]}
  neural: {kind: neural, of: *seven, width: 512, epochs: 6, bottleneck: 80}

systems:
  neural: {recognisers: neural}
  bottleneck:
    kind: supervector
    frames: {kind: bottleneck, of: neural}
    ubm: {deltas: centred, acoustic_scale: 0.2}
  fusion: {kind: fusion, systems: [neural, bottleneck, ppr, sdc]}
  ivector: {gaussians: 256, dimensions: 50}
  ivector-size: {kind: ivector, gaussians: [64, 256], dimensions: [50, 100, 200]}

  universal: {recognisers: merge-seven, grammars: {kind: topt, size: 50}, count_order: 3}
  wide-lattice: {grammars: topt, count_order: 3, counts: {kind: lattice, beam: 13, lattice_beam: 4}}
  raw-lattice: {grammars: topt, count_order: 3, counts: {kind: lattice, beam: 13, lattice_beam: [4, 7], determinize: false}}

  # Chapters 3 to 6 count the best path. So do these, with our weighting and back end.
  pr: {counts: best, recognisers: &each [[en_books], [upr-merge], [upr-train], [upr-asm]]}
  pr-other: {counts: best, recognisers: [[zh], [am], [ml]]}
  pr-trigrams: {counts: best, count_order: 3}
  ppr-four: {counts: best, recognisers: *four}
  pr-lm: {kind: lm, counts: best}
  ppr-lm: {kind: lm, counts: best, recognisers: *four}
  pr-topt: {counts: best, count_order: 3, recognisers: *each, grammars: &topt {kind: topt, derived_from: best}}
  pr-talm: {counts: best, recognisers: *each, grammars: &talm {kind: talm, derived_from: best}}
  control: {counts: best, count_order: 3, grammars: {<<: *topt, choice: [hamming, worst]}}
  control-information: {counts: best, count_order: 3, grammars: {<<: *topt, ranking: information}}
  control-random: {counts: best, count_order: 3, grammars: random}
  control-union: {counts: best, grammars: {<<: *topt, choice: union}}
  size: {counts: best, grammars: {<<: *topt, tokenizers: all, size: [8, 14, 20, 28, 36]}}
  tokenizers: {counts: best, grammars: {<<: *topt, tokenizers: [1, 3, 5, 8, 12]}}
  talm-order: {counts: best, grammars: {<<: *talm, grammar_order: [1, 2, 3]}}
  merge-topt: {counts: best, recognisers: upr-merge, grammars: {<<: *topt, tokenizers: all, size: [20, 50, 100]}}
  merge-topt-talm: {counts: best, recognisers: upr-merge, grammars: {<<: *talm, size: [20, 50, 100]}}
  expanded: {counts: best, feedback: [utterances, clusters, contrast]}

  # Chapter 7 counts lattices, and so these count exactly.
  kept: {count_order: 3, selection: {kind: [counts, margin, chi-squared, combined], keep: [0.02, 0.1, 0.4]}}
  kept-iterative: {count_order: 3, selection: {kind: iterative, keep: 0.02}}
  kept-pca: {count_order: 3, selection: {kind: pca, dimensions: [50, 500]}}

  # The five-feature paper, adding one feature at a time.
  five-prlm: {kind: lm, counts: best, recognisers: *four, backend: &pairs {kind: gmm, scores: stacked}}
  five-sounds: {counts: best, recognisers: upr-merge, pairwise: true, backend: *pairs}
  five-duration: {kind: duration, recognisers: upr-merge, backend: *pairs}
  with-sounds: &sum {kind: fusion, fuses: backends, backend: average, systems: [five-prlm, five-sounds]}
  with-acoustic: {<<: *sum, systems: [five-prlm, five-sounds, acoustic]}
  with-duration: {<<: *sum, systems: [five-prlm, five-sounds, acoustic, five-duration]}
  with-pitch: {<<: *sum, systems: &five [five-prlm, five-sounds, acoustic, five-duration, pitch]}
  five-logistic: {kind: fusion, systems: *five}

experiments:
  cv12:
    train: cv12
    tests: [cv12, cv12-fleurs]
    test_cuts: [1, 3]
    recognisers: *four
    cutting: {copies: [slow, fast, telephone, noise]}
    systems: [ivector, ppr-best, topt-best, topt-lattice, ppr, ppr-gmm, topt, topt-random, talm, talm-bigram,
              neural, bottleneck, sdc, fusion]
    baselines: {ivector: fusion, ppr: [topt, talm, neural]}

  # The banks of benchmarks/decoding.py.
  decoding: {train: cv12, tests: cv12, recognisers: en_books, systems: [topt, talm, universal]}

  # How wide Kaldi's beams must be to match the first of those.
  beams:
    train: cv12
    tests: cv12
    recognisers: en_books
    systems: [topt, topt-lattice, wide-lattice, raw-lattice]
    baselines: {topt: [topt-lattice, wide-lattice, raw-lattice]}

  cv12-papers:
    train: cv12
    tests: cv12
    test_cuts: [1, 3]
    recognisers: en_books
    systems: [pr, pr-other, pr-trigrams, ppr-four, pr-lm, ppr-lm, pr-topt, pr-talm, control, control-information,
              control-random, control-union, size, tokenizers, talm-order, merge-topt, merge-topt-talm, expanded,
              five-prlm, five-sounds, acoustic, five-duration, pitch,
              with-sounds, with-acoustic, with-duration, with-pitch, five-logistic, ivector-size]
    baselines: {pr-en_books: expanded}

  deep4:
    train: deep4
    tests: deep4
    test_cuts: [1, 3]
    recognisers: en_books
    folds: 3
    systems: [pr-en_books, pr-topt-en_books, control-union, talm-order, expanded, ppr, feedback, prlm, trigrams, kept,
              kept-iterative, kept-pca, mean-difference, four-grams]
    baselines: {pr-en_books: expanded, ppr: feedback, trigrams: [mean-difference, four-grams]}
