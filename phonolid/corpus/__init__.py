"""Manifests, segments, folds and Kaldi data directories."""
