# The papers' systems, with their settings. phonolid/report/published.yaml says which table each belongs to.
# config.yaml is laid over this.

recognisers:
  paper-en: &paper-recogniser {corpus: ogi-en, gaussians: 6, frames: &paper-frames {normalise: mean, speech: energy}}
  paper-ge: {<<: *paper-recogniser, corpus: ogi-ge}
  paper-hi: {<<: *paper-recogniser, corpus: ogi-hi}
  paper-ja: {<<: *paper-recogniser, corpus: ogi-ja}
  paper-ma: {<<: *paper-recogniser, corpus: ogi-ma}
  paper-sp: {<<: *paper-recogniser, corpus: ogi-sp}
  paper-merge: {kind: merge, of: &six [paper-en, paper-ge, paper-hi, paper-ja, paper-ma, paper-sp]}
  paper-pooled: {kind: pooled, of: *six, corpus: ogi22|ogi, minutes: 600}
  paper-asm: {kind: asm, corpus: ogi22|ogi, units: 256, gaussians: 6, iterations: 8, minutes: 300, frames: *paper-frames}

systems:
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

  paper-prlm: {kind: lm, recognisers: *six, counts: best, backend: &pairs {kind: gmm, scores: stacked}}
  paper-sounds: {<<: *paper-bigrams, recognisers: paper-merge, pairwise: true, backend: *pairs}
  paper-sdc: {kind: acoustic, gaussians: 512, frames: *paper-frames, backend: *pairs}
  paper-duration: {kind: duration, recognisers: paper-merge, backend: *pairs}
  paper-pitch: {kind: pitch, frames: {speech: energy}, backend: *pairs}
  paper-two: {<<: *sum, systems: [paper-prlm, paper-sounds]}
  paper-three: {<<: *sum, systems: [paper-prlm, paper-sounds, paper-sdc]}
  paper-four: {<<: *sum, systems: [paper-prlm, paper-sounds, paper-sdc, paper-duration]}
  paper-five: {<<: *sum, systems: [paper-prlm, paper-sounds, paper-sdc, paper-duration, paper-pitch]}
