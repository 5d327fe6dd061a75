# The NIST recipes: their corpora, our own systems for them, and their experiments. See docs/nist.md.
# config.yaml is laid over this, and papers.yaml has the `paper-` systems.

# What each of the `folders:` holds.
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

corpora:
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
  ogi-en: {corpus: ogi-en}
  ogi-ge: {corpus: ogi-ge}
  ogi-hi: {corpus: ogi-hi}
  ogi-ja: {corpus: ogi-ja}
  ogi-ma: {corpus: ogi-ma}
  ogi-sp: {corpus: ogi-sp}
  ogi-neural: {kind: neural, of: &ogi [ogi-en, ogi-ge, ogi-hi, ogi-ja, ogi-ma, ogi-sp]}

# With hundreds of hours, counts are pruned harder and each tokenizer has its own SVMs.
systems:
  exact-topt: {recognisers: *ogi, grammars: topt, count_order: 3, prune: 0.05, svm_per: tokenizer}
  exact-neural: {recognisers: ogi-neural}
  exact-bottleneck:
    kind: supervector
    frames: {kind: bottleneck, of: ogi-neural}
    ubm: {deltas: centred, acoustic_scale: 0.2}
  exact-fusion: {kind: fusion, systems: [exact-topt, exact-neural, exact-bottleneck]}

experiments:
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
              paper-five, exact-topt, exact-neural, exact-fusion, ipa]
  lre03: {<<: *lre, tests: lre03, tasks: {}}
  lre05:
    <<: *lre
    tests: lre05
    targets: [chinese.mandarin, english, hindustani.hindi, japanese, korean, spanish, tamil]
    tasks: {mandarin_dr: *mandarin}
    systems: [paper-ppr, paper-ppr-feedback, exact-topt, exact-neural, exact-fusion, ipa]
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
    systems: [paper-topt-paper-merge, paper-lattice, paper-talm, paper-grown-margin, exact-topt, exact-neural, exact-fusion, ipa]
