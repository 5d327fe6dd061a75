# The demo, on synthetic speech. methods.yaml has more of its systems, and config.yaml is laid over both.

corpora:
  toy: {script: toy, options: {part: languages}, shards: 1}
  toy-cs: {script: toy, options: {part: phones}, shards: 1}
  toy-fr: {script: toy, options: {part: words}, shards: 1}

recognisers:
  toy-cs: {corpus: toy-cs, gaussians: 4, iterations: 12}
  toy-fr: {corpus: toy-fr, gaussians: 4, iterations: 12, voice: fr}
  toy-asm: {kind: asm, units: 40, gaussians: 2}
  toy-merge: {kind: merge, of: [toy-cs, toy-fr]}
  toy-pooled: {kind: pooled, of: [toy-cs, toy-fr], least_phone_count: 30, gaussians: 4, iterations: 5}
  toy-neural: {kind: neural, of: [toy-cs, toy-fr], layers: 2, width: 128, bottleneck: 32}

systems:
  # Lattices are slow, so this has fewer tokenizers than `topt-lattice`.
  toy-lattice: {grammars: {kind: topt, tokenizers: 2}, counts: lattice, count_order: 3}
  toy-prlm: {kind: lm, counts: best, backend: &pairs {kind: gmm, scores: stacked}}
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

experiments:
  toy:
    train: toy
    tests: toy
    recognisers: [toy-cs, toy-fr]
    systems: [ppr-best, ppr, ppr-gmm, topt-best, topt, topt-information, topt-random, talm, talm-bigram, asm-topt,
              asm-talm]
  toy-methods:
    train: toy
    tests: toy
    recognisers: toy-cs
    systems: [ppr, prlm, topt-hamming, topt-worst, topt-union, topt-talm, toy-trigram-talm, toy-universal, toy-neural,
              toy-bottleneck, toy-lattice, feedback, trigrams, selection, mean-difference, four-grams,
              toy-prlm, toy-sounds, acoustic, toy-duration, pitch, toy-five, toy-ivector]
    baselines: {ppr: feedback, trigrams: four-grams}
