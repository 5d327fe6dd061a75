# The experiments behind docs/phones.md. This is laid over presets/ready.yaml and benchmarks/world.yaml.

corpora:
  cv12: {manifest: $speech/cv12.tsv}
  world: {script: benchmarks/by_source.py, options: {folder: $speech, manifest: world.tsv, source: common-voice}}

systems:
  universal: {recognisers: universal}
  universal-bigrams: {kind: bigrams, recognisers: universal}
  universal-topt: {recognisers: universal, grammars: &topt {kind: topt, size: 40}}
  universal-talm: {recognisers: universal, grammars: talm}
  universal-random: {recognisers: universal, grammars: {kind: random, size: 40}}
  universal-effect: {recognisers: universal, grammars: {<<: *topt, ranking: effect}}
  phonotactics: {kind: fusion, systems: [universal, universal-bigrams, universal-topt, universal-talm]}
  # Merits would need the counts of all 115 candidates, so these are chosen by their distances alone.
  world-topt: {recognisers: universal, grammars: {<<: *topt, choice: hamming}}
  unseen: {recognisers: unseen}
  unseen-bigrams: {kind: bigrams, recognisers: unseen}

experiments:
  cv12-phones: &cv12
    train: cv12
    tests: cv12
    cutting: {chunk_seconds: 10, cuts: [1, 3]}
    test_cuts: [1, 3]
    systems: [phonotactics, universal, universal-bigrams, universal-topt, universal-effect, universal-random,
              universal-talm, unseen, unseen-bigrams]
  cv12-copies:
    <<: *cv12
    cutting: {chunk_seconds: 10, cuts: [1, 3], copies: mixed}
    systems: phonotactics
  world-phones:
    train: [fleurs, common-voice]
    tests: world
    cutting: {chunk_seconds: 10, cuts: [1, 3]}
    folds: 2
    systems: [universal, world-topt, universal-random]
