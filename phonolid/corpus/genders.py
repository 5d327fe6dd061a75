"""Each segment's gender: the manifest's, or else an estimate from the pitch of its row."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phonolid.audio.speech.learned import default_detector
from phonolid.corpus.segments import Segment, by_parent, sounds
from phonolid.features.pitch import voiced_pitches

_LOWEST_FEMALE_HZ = 165
_FEMALE_BY_INITIAL = {"f": True, "w": True, "m": False}


class Gender(NamedTuple):
    """A speaker's gender, and whether it was `estimated` from pitch rather than given."""

    female: bool
    estimated: bool


def find_genders(segments: Sequence[Segment]) -> list[Gender]:
    """The gender of each segment.

    Copies at other speeds have other pitches, so a row is judged once, by its first chunk.
    """
    rows = by_parent(segments)
    given = [_FEMALE_BY_INITIAL.get(of_row[0].gender[:1].lower()) for of_row in rows]
    first_chunks = sounds(of_row[0] for of_row, female in zip(rows, given, strict=True) if female is None)
    genders = []
    for of_row, female in zip(rows, given, strict=True):
        if female is None:
            sound = next(first_chunks)
            pitches = voiced_pitches(sound, sound.speech(default_detector()))
            mostly_high = bool(2 * np.sum(pitches > _LOWEST_FEMALE_HZ) > len(pitches))
            genders += [Gender(mostly_high, estimated=True)] * len(of_row)
        else:
            genders += [Gender(female, estimated=False)] * len(of_row)
    return genders
