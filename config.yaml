# Your settings. docs/configuration.md describes them all. Paths are relative to where you run.
# This file is laid over those in conf/, which define a system for each method, the toy demo, the NIST recipes and the
# papers' systems. To change any of their settings, name it here, as in `experiments: {lre07: {folds: 3}}`.

# Where your corpora lie. docs/nist.md says what each is, and which recipe needs which.
folders:
  callfriend:
  ogi:
  lre03:
  lre05:
  lre07:
  lre07_key:
  lre07_train:
  ohsu:
  ogi22:
  # These two are free downloads, for the experiments public-fleurs and public-common-voice.
  fleurs:
  common_voice:

# Three of the systems in conf/methods.yaml, with their main settings at the defaults. Edit one, and run again.
systems:
  ppr:
    grammars: "null"
    counts: exact
    count_order: 2
    svm: {cost: 1}
    backend: logistic
  topt:
    grammars: {kind: topt, size: 20, tokenizers: 5, ranking: margin}
  talm:
    grammars: {kind: talm, grammar_order: 1}
