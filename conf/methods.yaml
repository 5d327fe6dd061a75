# A system for each method and each control, for any experiment to name. config.yaml is laid over this.

recognisers:
  # It needs no transcripts: it learns from the training speech of the experiment that uses it.
  upr-asm: {kind: asm, units: 256, gaussians: 6, iterations: 8}

# A system that names no recognisers takes those of its experiment.
systems:
  ppr: {kind: vsm}
  ppr-best: {counts: best}
  ppr-gmm: {backend: gmm}

  topt: {grammars: topt, count_order: 3}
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

  talm: {grammars: talm}
  talm-bigram:
    grammars: {kind: talm, grammar_order: 2}
  talm-trigram:
    grammars: {kind: talm, grammar_order: 3}
  topt-talm:
    grammars: {kind: talm, size: 20}

  # On the universal recogniser that ships with the ready models. They need no transcripts.
  ipa: {recognisers: ipa}
  ipa-topt: {recognisers: ipa, grammars: {kind: topt, size: 40}}
  ipa-talm: {recognisers: ipa, grammars: talm, svm_per: tokenizer}
  ipa-fusion: {kind: fusion, systems: [embedding, ipa, ipa-bigrams]}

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
