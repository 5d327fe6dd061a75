"""Each segment's gender: the manifest's, or else an estimate from the pitch of its row."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phonolid.audio.speech.learned import default_detector
from phonolid.corpus.segments import Segment, by_parent, sounds
from phonolid.features.pitch import voiced_pitches

_LOWEST_FEMALE_HZ = 165


class Gender(NamedTuple):
    female: bool
    estimated: bool


def find_genders(segments: Sequence[Segment]) -> list[Gender]:
    """Copies at other speeds have other pitches, so a row is judged once, by its first chunk."""
    rows = by_parent(segments)
    given = [{"f": True, "w": True, "m": False}.get(own[0].gender[:1].lower()) for own in rows]
    heard = sounds(own[0] for own, female in zip(rows, given, strict=True) if female is None)
    found = []
    for own, female in zip(rows, given, strict=True):
        if female is None:
            sound = next(heard)
            pitches = voiced_pitches(sound, sound.speech(default_detector()))
            found += [Gender(bool(2 * np.sum(pitches > _LOWEST_FEMALE_HZ) > len(pitches)), True)] * len(own)
        else:
            found += [Gender(female, False)] * len(own)
    return found
