corpora:
  data: {manifest: data.tsv}
recognisers:
  encoder: {units: 32, frames: &encoder {model: encoder}}
  asm-a: {units: 12}
  asm-b: {units: 8}
  asm-c: {units: 16}
  asm-d: {units: 12}
systems:
  embedding: {frames: *encoder}
  sdc: {ubm: {gaussians: 16}}
  sdc-slow: {ubm: {gaussians: 16}}
  sdc-fine: {ubm: {gaussians: 16}}
