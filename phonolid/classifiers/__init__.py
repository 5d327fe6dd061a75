"""Classifiers: the statistics of segments in, scores `[segment, stream, class]` out."""
