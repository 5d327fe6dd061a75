# Experiments on real speech that need only a public download. Set its folder in config.yaml, and see docs/recipe.md.

catalogue:
  fleurs: the download of Google FLEURS
  common_voice: a release of Mozilla Common Voice, with a subfolder for each locale

# Some hundred clips from each split of each language keep a run to hours. `clips: ""` takes all.
corpora:
  public-fleurs: {script: fleurs, options: {folder: $fleurs, clips: "100"}, shards: 32}
  public-common-voice: {script: common_voice, options: {folder: $common_voice, clips: "200"}, shards: 32}

experiments:
  public-fleurs: &public
    train: public-fleurs
    tests: public-fleurs
    cutting: {chunk_seconds: 10, cuts: [1, 3]}
    test_cuts: 3
    systems: [ipa, ipa-topt, embedding, ipa-fusion]
    baselines: {ipa: ipa-topt, embedding: ipa-fusion}
  public-common-voice: {<<: *public, train: public-common-voice, tests: public-common-voice}
