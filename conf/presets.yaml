# The systems that `phonolid train` makes. It reads this and one file of presets/, and no other.

# These need no transcripts: they learn from the training speech of the experiment that uses them.
recognisers:
  encoder: {kind: encoder}
  asm-a: {kind: asm, units: 128}
  asm-b: {kind: asm, units: 96, gaussians: 2, seed: 1}
  asm-c: {kind: asm, units: 160, shortest_frames: 4, seed: 2}
  asm-d: {kind: asm, units: 128, shortest_frames: 6, seed: 3}

systems:
  pretrained: {kind: fusion, systems: [embedding, encoder-ppr]}
  embedding: {kind: embedding}
  encoder-ppr: {recognisers: encoder}
  scratch: {kind: fusion, systems: [asm-ppr, sdc, sdc-slow, sdc-fine]}
  asm-ppr: {recognisers: [asm-a, asm-b, asm-c, asm-d]}
  sdc: {kind: supervector}
  sdc-slow: {kind: supervector, ubm: {deltas: {cepstra: 7, reach: 2, shift: 4, blocks: 5}}}
  sdc-fine: {kind: supervector, ubm: {deltas: {cepstra: 13, reach: 1, shift: 3, blocks: 3}}}
