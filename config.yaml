# Every setting is described in docs/configuration.md. Paths are relative to where you run.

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

  # These need no transcripts: they learn from the training speech of the experiment that uses them.
  encoder: {kind: encoder}
  asm-a: {kind: asm, units: 128}
  asm-b: {kind: asm, units: 96, gaussians: 2, seed: 1}
  asm-c: {kind: asm, units: 160, shortest_frames: 4, seed: 2}
  asm-d: {kind: asm, units: 128, shortest_frames: 6, seed: 3}
  upr-asm: {kind: asm, units: 256, gaussians: 6, iterations: 8}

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
