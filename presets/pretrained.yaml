# What `phonolid train` runs by default. It is laid over conf/presets.yaml, and `train` supplies the corpus `data`.

experiments:
  model:
    train: data
    systems: pretrained
    cutting: {chunk_seconds: 10, cuts: [1, 3], copies: mixed}
