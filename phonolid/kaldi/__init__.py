"""Finding, installing and calling Kaldi, and its file formats."""
