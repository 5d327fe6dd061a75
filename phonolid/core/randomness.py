"""Random numbers that are the same in every run."""

import zlib

import numpy as np


def seeded(name: str) -> np.random.Generator:
    """A generator that depends on a name alone, and so not on order, shards or cores."""
    return np.random.default_rng(zlib.crc32(name.encode()))
