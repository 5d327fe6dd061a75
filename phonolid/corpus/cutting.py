"""From manifest rows to segments: channels, chunks of speech, short cuts and augmented copies."""

import itertools
import logging
import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Annotated

import numpy as np
from pydantic import Field

from phonolid.audio.augmentation import Augmentation
from phonolid.audio.recording import Recording, pieces
from phonolid.audio.sound import FRAMES_PER_SECOND
from phonolid.audio.speech.kinds import AnyDetectorSettings
from phonolid.audio.speech.learned import LearnedDetectorSettings, default_detector
from phonolid.audio.speech.protocol import Detector
from phonolid.core.randomness import seeded
from phonolid.core.records import Ints, Record, one_or_more
from phonolid.corpus.manifest import Row
from phonolid.corpus.segments import Segment, for_each_row
from phonolid.errors import PhonolidError, raise_faults

log = logging.getLogger(__name__)

_LEAST_SPEECH_FRAMES = 10
# A cut is made only where it is clearly shorter than its chunk.
_CHUNK_TO_CUT = 1.3

Cuts = Annotated[tuple[Annotated[float, Field(ge=0.2)], ...], one_or_more]


class Cutting(Record):
    """How training recordings are cut into chunks and short cuts, and augmented."""

    chunk_seconds: float = Field(default=30.0, ge=1, description="The most speech in one training segment.")
    cuts: Cuts = Field(
        default=(1.0, 3.0, 10.0), description="Seconds of speech in the short cuts taken from each chunk."
    )
    copies: Annotated[tuple[Augmentation, ...], one_or_more] = Field(
        default=(), description="Altered copies of each chunk."
    )
    speech: AnyDetectorSettings = Field(
        default=LearnedDetectorSettings(), description="Finds the speech that is shared out."
    )

    def cut(self, whole: Segment, recording: Recording) -> Iterator[Segment]:
        """The chunks of a row's channel, each followed by its short cuts and its augmented copies."""
        numbers = itertools.count(1)
        for start, end in pieces(whole.start, whole.end):
            speech = np.flatnonzero(self.speech.prepare().detect(recording.sound(whole.channel, start, end)))
            if len(speech) < _LEAST_SPEECH_FRAMES:
                continue
            chunks = np.array_split(speech, math.ceil(len(speech) / FRAMES_PER_SECOND / self.chunk_seconds))
            edges = [start, *(start + frames[0] / FRAMES_PER_SECOND for frames in chunks[1:]), end]
            for frames, span in zip(chunks, itertools.pairwise(edges), strict=True):
                chunk = _part(whole, next(numbers), *span)
                yield chunk
                yield from self._cuts_and_copies(chunk, start, frames)

    def _cuts_and_copies(self, chunk: Segment, piece_start: float, speech: Ints) -> Iterator[Segment]:
        untranscribed = chunk.model_copy(update={"text": "", "phones": ""})
        random = seeded(chunk.id)
        for seconds in sorted(set(self.cuts)):
            length = round(seconds * FRAMES_PER_SECOND)
            if len(speech) >= _CHUNK_TO_CUT * length:
                first = random.integers(len(speech) - length)
                start, end = (piece_start + speech[[first, first + length]] / FRAMES_PER_SECOND).tolist()
                yield untranscribed.model_copy(
                    update={"id": f"{chunk.id}-{seconds:g}s", "role": "cut", "start": start, "end": end}
                )
        for augmentation in sorted(set(self.copies)):
            yield untranscribed.model_copy(
                update={"id": f"{chunk.id}-{augmentation}", "role": "copy", "effect": augmentation}
            )


def make_segments(
    rows: Sequence[Row],
    cutting: Cutting | None,
    cores: int = 1,
    test_cuts: Sequence[float] = (),
    channel_detector: Detector | None = None,
) -> list[Segment]:
    """The segments of all the rows. The faults of all files are raised together.

    With no `cutting` every row is kept, in pieces if it is very long, and with a cut of each of the `test_cuts`, in
    seconds of speech. With one, only speech is kept.
    """
    segments, faults = [], []
    work = partial(_segments_of, cutting=cutting, test_cuts=test_cuts, detector=channel_detector or default_detector())
    for outcome in for_each_row(rows, work, cores):
        if outcome.warning:
            log.warning("%s", outcome.warning)
        if isinstance(outcome.result, PhonolidError):
            faults.append(str(outcome.result))
        else:
            segments += outcome.result
    raise_faults(faults)
    return segments


def _segments_of(
    row: Row, recording: Recording, cutting: Cutting | None, test_cuts: Sequence[float], detector: Detector
) -> list[Segment]:
    segments: list[Segment] = []
    for whole in channels_of(row, recording, detector):
        if cutting:
            segments += cutting.cut(whole, recording)
        else:
            segments += (_part(whole, number, *span) for number, span in enumerate(pieces(whole.start, whole.end), 1))
            if test_cuts:
                segments += _test_cuts(whole, recording, test_cuts)
    if not segments:
        log.warning("%s: %s holds no speech and is not trained on", row.origin, row.path)
    return segments


def _test_cuts(whole: Segment, recording: Recording, lengths: Sequence[float]) -> Iterator[Segment]:
    """A cut of each length, from the middle of the first piece that has speech.

    A piece with too little speech stays whole, so that no row goes missing.
    """
    for start, end in pieces(whole.start, whole.end):
        speech = np.flatnonzero(recording.sound(whole.channel, start, end).speech(default_detector()))
        if len(speech):
            break
    for seconds in sorted(set(lengths)):
        name, length, span = f"{whole.id}-{seconds:g}s", round(seconds * FRAMES_PER_SECOND), [start, end]
        if len(speech) > length:
            first = (len(speech) - length) // 2
            span = (start + speech[[first, first + length]] / FRAMES_PER_SECOND).tolist()
        cut = {"id": name, "parent": name, "role": "cut", "duration": seconds, "start": span[0], "end": span[1]}
        yield whole.model_copy(update=cut)


def channels_of(row: Row, recording: Recording, detector: Detector) -> list[Segment]:
    """A segment for the channel that the row names, or else for each channel that has speech of its own."""
    row.stretch.require_within(recording)
    end = recording.reach(row.start, row.end or math.inf)
    channels = recording.choose_channels(row.channel, row.start, end, detector)
    names = [row.id] if len(channels) == 1 else [f"{row.id}-c{channel}" for channel in channels]
    return [
        Segment.model_validate(dict(row) | {"id": name, "parent": name, "channel": channel, "end": end})
        for channel, name in zip(channels, names, strict=True)
    ]


def _part(whole: Segment, number: int, start: float, end: float) -> Segment:
    if (start, end) == (whole.start, whole.end):
        return whole
    part = {"id": f"{whole.id}-{number:03}", "start": float(start), "end": float(end), "text": "", "phones": ""}
    return whole.model_copy(update=part)
