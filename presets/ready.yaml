# Builds the ready models: snakemake --configfile presets/ready.yaml --cores 32 world
# Set `fleurs` and `common_voice` under `folders:` in config.yaml. See docs/ready.md.

corpora:
  fleurs: {script: fleurs, options: {folder: $fleurs}, shards: 64}
  common-voice: {script: common_voice, options: {folder: $common_voice}, shards: 64}

recognisers:
  universal:
    kind: universal
    corpus: [fleurs, common-voice]
    frames: &base {model: openai/whisper-base, padding_seconds: 0.3}

systems:
  # Each size has a back end of its own, so that it can serve a trained model as its background.
  ready: {kind: fusion, systems: [ready-fast, small], fuses: backends, shortcut: 0.9}
  # The training speech is all native, and at the weight that it gives the n-grams they mistake accents for languages.
  ready-fast: {kind: fusion, systems: [base, base-bigrams], fuses: backends, backend: cautious}
  base: {kind: fusion, systems: [base-frames, base-decoder]}
  base-bigrams: {kind: bigrams, recognisers: universal}
  small: {kind: fusion, systems: [small-frames, small-decoder]}
  base-frames: {kind: embedding, rank: 256, frames: *base}
  base-decoder: {kind: decoder, rank: 256, frames: *base}
  small-frames: {kind: embedding, rank: 256, frames: &small {<<: *base, model: openai/whisper-small}}
  small-decoder: {kind: decoder, rank: 256, frames: *small}

experiments:
  world:
    train: [fleurs, common-voice]
    tests: common-voice
    systems: [ready-fast, ready]
    cutting: {chunk_seconds: 10, cuts: [1, 3], copies: mixed}
    # A classifier learns its collections' microphones, so it is calibrated on a collection that it has not heard.
    folds: corpora
    # Those of Whisper's languages that FLEURS lacks.
    untrained: [ba, bo, br, eu, fo, haw, ht, la, mg, nn, sa, si, sq, su, tk, tt, yi]
    speaker_prior: 0.5
