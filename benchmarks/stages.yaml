# One system of each kind, for benchmarks/stages.py, which writes the manifests and lays this over config.yaml.

corpora:
  calls: {manifest: calls/calls.tsv, shards: 4}
  fixed: {manifest: fixed.tsv}
  growing: {manifest: growing.tsv}

recognisers:
  # The banks share one recogniser at all sizes, so that only their speech grows.
  fixed: {corpus: fixed, voice: cmn, iterations: 12}
  growing: {corpus: growing, voice: en-us}
  pooled: {kind: pooled, of: growing, least_phone_count: 20}
  neural: {kind: neural, of: growing}

systems:
  lattice: {grammars: {kind: topt, tokenizers: 1}, counts: lattice, count_order: 3}
  topt-trigram-talm: {grammars: {kind: talm, size: 14, grammar_order: 3}}
  topt-four-grams: {grammars: {kind: topt, tokenizers: 2}, count_order: 4}
  selected: {grammars: topt, count_order: 3, selection: [margin, chi-squared, pca]}
  contrast: {feedback: contrast}
  pooled: {recognisers: pooled}
  neural: {recognisers: neural}
  bottleneck: {kind: supervector, frames: {kind: bottleneck, of: neural}, ubm: {deltas: centred}}
  duration: {kind: duration}
  ivector: {gaussians: 64, dimensions: 50}

experiments:
  stages:
    train: calls
    tests: calls
    recognisers: fixed
    systems: [ppr, ppr-best, ppr-gmm, topt, lattice, talm, talm-bigram, topt-trigram-talm, topt-four-grams, selected,
              contrast, prlm, pooled, neural, bottleneck, acoustic, duration, pitch, ivector, scratch, pretrained]
    baselines: {ppr: [topt, talm]}
