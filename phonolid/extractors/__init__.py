"""Extractors: the frames of a segment in, statistics that add up over pieces of audio out."""
