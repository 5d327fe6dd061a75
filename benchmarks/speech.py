"""Telephone-rate recordings of any length, made by joining, repeating and perturbing real clips."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from phonolid.corpus.cutting import make_segments
from phonolid.corpus.data import read_data
from phonolid.corpus.segments import sounds
from phonolid.records import Floats

SPEECH = Path(__file__).parents[2] / "shared/speech"
RATE = 8000


def clips(manifest: Path, seconds: float) -> Iterator[Floats]:
    decoded = (sound.at(RATE) for row in read_data(manifest)[::8] for sound in sounds(make_segments([row], None)))
    return joined(itertools.cycle(decoded), seconds)


def joined(parts: Iterable[Floats], seconds: float) -> Iterator[Floats]:
    """The same audio, in clips of one length."""
    length, waiting, held = round(seconds * RATE), [], 0
    for part in parts:
        waiting.append(part)
        if (held := held + len(part)) >= length:
            *whole, rest = np.split(np.concatenate(waiting), range(length, held + 1, length))
            waiting, held = [rest], len(rest)
            yield from whole
