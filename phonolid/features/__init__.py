"""Frame sources: a sound in, the feature frames of its speech out."""
