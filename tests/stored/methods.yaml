# The model `methods` of each format: a small part of every kind that needs no Kaldi and that the presets lack.
corpora:
  data: {manifest: data.tsv}
recognisers:
  units: {kind: asm, units: 6, dimensions: 12}
  czech: {corpus: toy-cs, gaussians: 1, iterations: 6, frames: {normalise: mean, energy: false}}
  network: {kind: neural, of: czech, layers: 1, width: 16, bottleneck: 8}
systems:
  with-feedback:
    recognisers: units
    selection: margin
    feedback: {kind: contrast, references: 6, relevant: 3, irrelevant: 2}
  with-grammars:
    recognisers: units
    grammars: {kind: talm, grammar_order: 2}
    counts: best
    pairwise: true
    svm_per: tokenizer
  with-four-grams: {recognisers: units, count_order: 4, grown_from: {keep: 0.05}, counts: {acoustic_scale: 0.2}}
  with-models: {kind: lm, recognisers: units, count_order: 2, backend: gmm}
  with-durations: {kind: duration, recognisers: units, gaussians: 2}
  with-genders: {kind: acoustic, gaussians: 4, backend: {kind: gmm, scores: stacked}}
  with-pitch-flux: {kind: pitch, gaussians: 4, frames: {speech: energy}}
  with-bottleneck: {kind: supervector, frames: {kind: bottleneck, of: network}, ubm: {deltas: centred, gaussians: 4}}
  methods:
    kind: fusion
    fuses: backends
    backend: average
    systems: [with-feedback, with-grammars, with-four-grams, with-models, with-durations, with-genders,
              with-pitch-flux, with-bottleneck]
experiments:
  stored: {train: data, systems: methods, folds: 2}
