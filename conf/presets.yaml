# The systems that `phonolid train` makes. It reads this and one file of presets/, and no other.

recognisers:
  ipa: {kind: ready}
  # These need no transcripts: they learn from the training speech of the experiment that uses them.
  encoder: {kind: encoder, frames: &base {padding_seconds: 0.3}}
  asm-a: {kind: asm, units: 128}
  asm-b: {kind: asm, units: 96, gaussians: 2, seed: 1}
  asm-c: {kind: asm, units: 160, shortest_frames: 4, seed: 2}
  asm-d: {kind: asm, units: 128, shortest_frames: 6, seed: 3}

systems:
  # The larger encoder is heard only where the smaller one is unsure.
  pretrained: {kind: fusion, systems: [one-encoder, small-embedding, small-background], shortcut: 0.99}
  one-encoder: {kind: fusion, systems: [embedding, background, ipa-bigrams]}
  embedding: {kind: embedding, frames: *base}
  background: {kind: background, frames: *base}
  ipa-bigrams: {kind: bigrams, recognisers: ipa}
  # This takes its place where `--encoder` names another encoder than the universal recogniser's.
  encoder-ppr: {recognisers: encoder}
  small-embedding: {kind: embedding, frames: &small {<<: *base, model: openai/whisper-small}}
  small-background: {kind: background, frames: *small}
  scratch: {kind: fusion, systems: [asm-ppr, sdc, sdc-slow, sdc-fine]}
  asm-ppr: {recognisers: [asm-a, asm-b, asm-c, asm-d]}
  sdc: {kind: supervector}
  sdc-slow: {kind: supervector, ubm: {deltas: {cepstra: 7, reach: 2, shift: 4, blocks: 5}}}
  sdc-fine: {kind: supervector, ubm: {deltas: {cepstra: 13, reach: 1, shift: 3, blocks: 3}}}
