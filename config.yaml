# Every setting is described in docs/configuration.md. Paths are relative to where you run.

# Where your corpora lie. `catalogue`, at the end, says what each is, and docs/nist.md which recipe needs which.
folders:
  callfriend:
  ogi:
  lre03:
  lre05:
  lre07:
  lre07_key:
  lre07_train:
  ohsu:
  ogi22:

corpora:
  toy: {script: toy, options: {part: languages}, shards: 1}
  toy-cs: {script: toy, options: {part: phones}, shards: 1}
  toy-fr: {script: toy, options: {part: words}, shards: 1}

  callfriend: {script: callfriend, options: {folder: $callfriend}, shards: 64}
  lre07-train: {script: lre07_train, options: {folder: $lre07_train}, shards: 8}
  lre05-train: {script: lre, options: {folder: $lre05, sets: "lid05d1,lid05e1", split: train}, shards: 8}
  ohsu:
    manifest: $ohsu
    languages: [chinese.mandarin, english, german, hindustani.hindi, japanese, korean, spanish, tamil]
    collection: ohsu
    shards: 8
  lre96: {script: lre, options: {folder: $lre03, sets: lid96e1}, shards: 8}
  lre03: {script: lre, options: {folder: $lre03, sets: lid03e1}, shards: 8}
  lre05: {script: lre, options: {folder: $lre05, sets: lid05e1}, shards: 8}
  lre07: {script: lre, options: {folder: $lre07, key: $lre07_key, sets: lid07e1}, shards: 8}
  ogi: {script: ogi, options: {folder: $ogi, labels: none}, shards: 4}
  ogi22: {manifest: $ogi22, shards: 4}
  ogi-en: {script: ogi, options: {folder: $ogi, language: english}, shards: 1}
  ogi-ge: {script: ogi, options: {folder: $ogi, language: german}, shards: 1}
  ogi-hi: {script: ogi, options: {folder: $ogi, language: hindi}, shards: 1}
  ogi-ja: {script: ogi, options: {folder: $ogi, language: japanese}, shards: 1}
  ogi-ma: {script: ogi, options: {folder: $ogi, language: mandarin}, shards: 1}
  ogi-sp: {script: ogi, options: {folder: $ogi, language: spanish}, shards: 1}

recognisers:
  toy-cs: {corpus: toy-cs, gaussians: 4, iterations: 12}
  toy-fr: {corpus: toy-fr, gaussians: 4, iterations: 12, voice: fr}
  toy-asm: {kind: asm, units: 40, gaussians: 2}
  toy-merge: {kind: merge, of: [toy-cs, toy-fr]}
  toy-pooled: {kind: pooled, of: [toy-cs, toy-fr], least_phone_count: 30, gaussians: 4, iterations: 5}
  toy-neural: {kind: neural, of: [toy-cs, toy-fr], layers: 2, width: 128, bottleneck: 32}

  # These need no transcripts: they learn from the training speech of the experiment that uses them.
  encoder: {kind: encoder}
  asm-a: {kind: asm, units: 128}
  asm-b: {kind: asm, units: 96, gaussians: 2, seed: 1}
  asm-c: {kind: asm, units: 160, shortest_frames: 4, seed: 2}
  asm-d: {kind: asm, units: 128, shortest_frames: 6, seed: 3}
  upr-asm: {kind: asm, units: 256, gaussians: 6, iterations: 8}

  # For the NIST recipes: ours, and then the same with the papers' settings.
  ogi-en: {corpus: ogi-en}
  ogi-ge: {corpus: ogi-ge}
  ogi-hi: {corpus: ogi-hi}
  ogi-ja: {corpus: ogi-ja}
  ogi-ma: {corpus: ogi-ma}
  ogi-sp: {corpus: ogi-sp}
  ogi-neural: {kind: neural, of: &ogi [ogi-en, ogi-ge, ogi-hi, ogi-ja, ogi-ma, ogi-sp]}
  paper-en: &paper-recogniser {corpus: ogi-en, gaussians: 6, frames: &paper-frames {normalise: mean, speech: energy}}
  paper-ge: {<<: *paper-recogniser, corpus: ogi-ge}
  paper-hi: {<<: *paper-recogniser, corpus: ogi-hi}
  paper-ja: {<<: *paper-recogniser, corpus: ogi-ja}
  paper-ma: {<<: *paper-recogniser, corpus: ogi-ma}
  paper-sp: {<<: *paper-recogniser, corpus: ogi-sp}
  paper-merge: {kind: merge, of: &six [paper-en, paper-ge, paper-hi, paper-ja, paper-ma, paper-sp]}
  paper-pooled: {kind: pooled, of: *six, corpus: ogi22|ogi, minutes: 600}
  paper-asm: {kind: asm, corpus: ogi22|ogi, units: 256, gaussians: 6, iterations: 8, minutes: 300, frames: *paper-frames}

# A system that names no recognisers takes those of its experiment.
systems:
  ppr:
    grammars: "null"
    counts: exact
    count_order: 2
    svm: {cost: 1}
    backend: logistic
  ppr-best: {counts: best}
  ppr-gmm: {backend: gmm}

  topt:
    grammars: {kind: topt, size: 20, tokenizers: 5, ranking: margin}
    count_order: 3
  topt-best:
    grammars: {kind: topt, derived_from: best}
    counts: best
    count_order: 3
  topt-lattice:
    grammars: topt
    counts: {kind: lattice, beam: 10, lattice_beam: 2}
    count_order: 3
  topt-information:
    grammars: {kind: topt, ranking: information}
    count_order: 3
    svm_per: tokenizer
    backend: average
  topt-random:
    grammars: random
    count_order: 3

  topt-hamming: {grammars: {kind: topt, choice: hamming}, count_order: 3}
  topt-worst: {grammars: {kind: topt, choice: worst}, count_order: 3}
  topt-union: {grammars: {kind: topt, choice: union}}

  talm:
    grammars: {kind: talm, grammar_order: 1}
  talm-bigram:
    grammars: {kind: talm, grammar_order: 2}
  talm-trigram:
    grammars: {kind: talm, grammar_order: 3}
  topt-talm:
    grammars: {kind: talm, size: 20}

  prlm: {kind: lm, count_order: 3}

  # Relevance feedback and feature selection. A list in the place of one value is a sweep: a system for each.
  feedback:
    feedback: [utterances, clusters, contrast]
  trigrams: {count_order: 3}
  selection:
    count_order: 3
    selection: [counts, pca, iterative, margin, chi-squared, combined]
  mean-difference:
    count_order: 3
    selection: {kind: [margin, chi-squared], keep: mean-difference}
  four-grams:
    count_order: 4
    grown_from: {kind: margin, keep: 0.02}

  # The five-feature paper's parts that need no recogniser, and the baseline from Kaldi's lre07 recipe.
  acoustic: {kind: acoustic, backend: &pairs {kind: gmm, scores: stacked}}
  pitch: {kind: pitch, backend: *pairs}
  ivector: {kind: ivector}

  toy-prlm: {kind: lm, counts: best, backend: *pairs}
  toy-sounds: {recognisers: toy-merge, counts: best, pairwise: true, backend: *pairs}
  toy-duration: {kind: duration, recognisers: toy-merge, gaussians: 4, backend: *pairs}
  toy-five: {kind: fusion, systems: [toy-prlm, toy-sounds, acoustic, toy-duration, pitch], fuses: backends, backend: average}
  toy-universal:
    recognisers: [[toy-merge], [toy-pooled]]
    grammars: [topt, talm]
  toy-neural: {recognisers: toy-neural}
  toy-bottleneck: {kind: supervector, frames: {kind: bottleneck, of: toy-neural}, ubm: {deltas: centred, gaussians: 32}}
  toy-trigram-talm: {grammars: {kind: talm, size: 12, grammar_order: 3}}
  toy-ivector: {kind: ivector, gaussians: 32, dimensions: 30, iterations: 2}

  asm-topt: {recognisers: toy-asm, grammars: topt, count_order: 3}
  asm-talm: {recognisers: toy-asm, grammars: talm}

  # The two presets of `phonolid train`, and their parts.
  pretrained: {kind: fusion, systems: [embedding, encoder-ppr]}
  embedding: {kind: embedding}
  encoder-ppr: {recognisers: encoder}
  scratch: {kind: fusion, systems: [asm-ppr, sdc, sdc-slow, sdc-fine]}
  asm-ppr: {recognisers: [asm-a, asm-b, asm-c, asm-d]}
  sdc: {kind: supervector}
  sdc-slow: {kind: supervector, ubm: {deltas: {cepstra: 7, reach: 2, shift: 4, blocks: 5}}}
  sdc-fine: {kind: supervector, ubm: {deltas: {cepstra: 13, reach: 1, shift: 3, blocks: 3}}}

  # Ours for the NIST recipes. With hundreds of hours, counts are pruned harder and each tokenizer has its own SVMs.
  exact-topt: {recognisers: *ogi, grammars: topt, count_order: 3, prune: 0.05, svm_per: tokenizer}
  exact-neural: {recognisers: ogi-neural}
  exact-bottleneck:
    kind: supervector
    frames: {kind: bottleneck, of: ogi-neural}
    ubm: {deltas: centred, acoustic_scale: 0.2}
  exact-fusion: {kind: fusion, systems: [exact-topt, exact-neural, exact-bottleneck]}

  # The papers' systems, with their settings. local/papers.yaml says which table each belongs to.
  paper-ppr: &paper
    recognisers: *six
    counts: best
    count_order: 3
    weighting: &plain {power: 1, rarity: 0, unit_length: false}
    ranked_on: *plain
    svm: {cost: 30}
    svm_per: system
    backend: gmm
  paper-pr: &paper-bigrams
    <<: *paper
    count_order: 2
    recognisers: &each [[paper-en], [paper-ge], [paper-hi], [paper-ja], [paper-ma], [paper-sp],
                        [paper-merge], [paper-pooled], [paper-asm]]
  paper-topt: &paper-topt
    <<: *paper
    recognisers: *each
    grammars: &topt {kind: topt, derived_from: best}
    svm_per: tokenizer
  paper-information:
    <<: *paper-topt
    recognisers: [[paper-merge], [paper-pooled], [paper-asm]]
    grammars: {<<: *topt, ranking: information}
  paper-five-of: {<<: *paper-topt, count_order: 2, grammars: {<<: *topt, choice: [merit, worst]}}
  paper-union: {<<: *paper-bigrams, recognisers: paper-en, grammars: {<<: *topt, choice: union}}
  paper-lattice: {<<: *paper-topt, recognisers: paper-merge, counts: lattice}
  paper-fusion: &sum {kind: fusion, fuses: backends, backend: average, systems: paper-topt}
  paper-fusion-without-asm:
    <<: *sum
    systems: [paper-topt-paper-en, paper-topt-paper-ge, paper-topt-paper-hi, paper-topt-paper-ja, paper-topt-paper-ma,
              paper-topt-paper-sp, paper-topt-paper-merge, paper-topt-paper-pooled]

  paper-talm: &paper-talm
    <<: *paper-topt
    recognisers: paper-merge
    count_order: 2
    grammars: &talm {kind: talm, grammar_scale: 15, derived_from: best}
  paper-talm-bigram: {<<: *paper-talm, grammars: {<<: *talm, grammar_order: 2}}
  paper-talm-trigram: {<<: *paper-talm, grammars: {<<: *talm, grammar_order: 3, size: 50}}
  paper-merge-topt: {<<: *paper-talm, grammars: {<<: *topt, tokenizers: all, size: 50}}
  paper-english-topt: {<<: *paper-talm, recognisers: paper-en, grammars: {<<: *topt, tokenizers: all}}
  paper-english-talm: {<<: *paper-talm, recognisers: paper-en}

  paper-feedback:
    <<: *paper-bigrams
    recognisers: paper-en
    feedback: &from-dev {kind: [utterances, clusters, contrast], drawn_from: dev}
  paper-ppr-feedback: {<<: *paper, feedback: *from-dev}
  paper-trigrams: &paper-trigrams {<<: *paper, recognisers: paper-en, counts: lattice}
  paper-selected: {<<: *paper-trigrams, selection: {kind: [margin, chi-squared], keep: mean-difference}}
  paper-grown: {<<: *paper-trigrams, count_order: 4, grown_from: {kind: [margin, chi-squared], keep: 0.05}}

  paper-prlm: {kind: lm, recognisers: *six, counts: best, backend: *pairs}
  paper-sounds: {<<: *paper-bigrams, recognisers: paper-merge, pairwise: true, backend: *pairs}
  paper-sdc: {kind: acoustic, gaussians: 512, frames: *paper-frames, backend: *pairs}
  paper-duration: {kind: duration, recognisers: paper-merge, backend: *pairs}
  paper-pitch: {kind: pitch, frames: {speech: energy}, backend: *pairs}
  paper-two: {<<: *sum, systems: [paper-prlm, paper-sounds]}
  paper-three: {<<: *sum, systems: [paper-prlm, paper-sounds, paper-sdc]}
  paper-four: {<<: *sum, systems: [paper-prlm, paper-sounds, paper-sdc, paper-duration]}
  paper-five: {<<: *sum, systems: [paper-prlm, paper-sounds, paper-sdc, paper-duration, paper-pitch]}

experiments:
  toy:
    train: toy
    tests: toy
    recognisers: [toy-cs, toy-fr]
    systems: [ppr-best, ppr, ppr-gmm, topt-best, topt-lattice, topt, topt-information, topt-random, talm, talm-bigram,
              asm-topt, asm-talm]
  toy-methods:
    train: toy
    tests: toy
    recognisers: toy-cs
    systems: [ppr, prlm, topt-hamming, topt-worst, topt-union, topt-talm, toy-trigram-talm, toy-universal, toy-neural,
              toy-bottleneck, feedback, trigrams, selection, mean-difference, four-grams,
              toy-prlm, toy-sounds, acoustic, toy-duration, pitch, toy-five, toy-ivector]
    baselines: {ppr: feedback, trigrams: four-grams}

  lre96: &lre
    train: callfriend
    tests: lre96
    cutting: {cuts: [3, 10]}
    targets: [arabic, chinese.mandarin, english, farsi, french, german, hindustani.hindi, japanese, korean,
              spanish, tamil, vietnamese]
    tasks:
      english_dr: [english.american.general, english.american.south]
      mandarin_dr: &mandarin [chinese.mandarin.mainland, chinese.mandarin.taiwan]
      spanish_dr: &spanish [spanish.caribbean, spanish.noncaribbean]
    systems: [paper-ppr, paper-ppr-feedback-contrast, paper-topt-paper-merge, paper-lattice, paper-talm,
              paper-five, exact-topt, exact-neural, exact-fusion]
  lre03: {<<: *lre, tests: lre03, tasks: {}}
  lre05:
    <<: *lre
    tests: lre05
    targets: [chinese.mandarin, english, hindustani.hindi, japanese, korean, spanish, tamil]
    tasks: {mandarin_dr: *mandarin}
    systems: [paper-ppr, paper-ppr-feedback, exact-topt, exact-neural, exact-fusion]
    baselines: {paper-ppr: paper-ppr-feedback}
  lre07:
    <<: *lre
    train: [callfriend, lre07-train, ohsu|lre05-train]
    tests: lre07
    targets: [arabic, bengali, chinese, english, farsi, german, hindustani, japanese, korean, russian, spanish, tamil,
              thai, vietnamese]
    tasks:
      chinese_lr: [chinese.cantonese, chinese.mandarin, chinese.min, chinese.wu]
      english_dr: [english.american, english.indian]
      hindustani_dr: [hindustani.hindi, hindustani.urdu]
      mandarin_dr: *mandarin
      spanish_dr: *spanish
    systems: [paper-topt-paper-merge, paper-lattice, paper-talm, paper-grown-margin, exact-topt, exact-neural, exact-fusion]

catalogue:
  callfriend: CallFriend, LDC96S46 to LDC96S60, each in a subfolder named by its number
  ogi: OGI Multilanguage with its phone labels, LDC2006S35
  lre03: the evaluations of 1996 and 2003, LDC2006S31
  lre05: the evaluation of 2005, LDC2008S05
  lre07: the test of 2007, LDC2009S04
  lre07_key: the file lre07_key.txt, which is OpenSLR resource 23
  lre07_train: the supplemental training calls of 2007, LDC2009S05
  ohsu: optional, in the place of lre05; a manifest or a folder of languages of the OHSU calls
  ogi22: optional; a manifest or a folder of languages of OGI 22 Languages, LDC2005S26
