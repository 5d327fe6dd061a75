"""The phones that a model's recognisers hear, with their times."""

import itertools
import json
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from phonolid.audio.recording import Part, Recording
from phonolid.audio.sound import FRAMES_PER_SECOND, Sound
from phonolid.core.records import Floats, Ints, Record
from phonolid.core.text import folded
from phonolid.core.topology import STATES
from phonolid.corpus.manifest import SILENCE
from phonolid.errors import OptionError
from phonolid.extractors.bank import Bank
from phonolid.inference.pipeline import Pipeline
from phonolid.phonotactics.counting.best import align, phone_starts
from phonolid.phonotactics.grammars.grammar import Grammar


class Phone(Record):
    """A phone, with its times in seconds from the start of the recording."""

    phone: str
    start: float
    end: float


class Transcription(Record):
    """The phones of one channel of a recording.

    Attributes:
        path: The recording's path or name, or None if it has none.
        channel: The channel, counted from 0. It is None if there is an `error`.
        phones: In order, without silence.
        seconds: The end of what was heard, which is that of the recording unless a stretch was named.
        error: Why the audio could not be read. `Model.phones` raises instead.
        warning: What was lost from the audio, if any was.
    """

    path: str | None
    channel: int | None
    phones: tuple[Phone, ...] = ()
    seconds: float = 0.0
    error: str | None = None
    warning: str | None = None

    def to_json(self) -> str:
        """The line that `phones --json` prints. `error` and `warning` are left out if None."""
        return json.dumps(self.model_dump(exclude={name for name in ("error", "warning") if not getattr(self, name)}))


class Tokenizer(NamedTuple):
    """A grammar for the recogniser of a bank, which reads the front end with that number."""

    front_end: int
    bank: Bank
    grammar: Grammar


def tokenizers(pipeline: Pipeline) -> dict[str, Tokenizer]:
    """All tokenizers by name: `RECOGNISER` for each one's free loop, and `RECOGNISER/GRAMMAR` for the others."""
    named: dict[str, Tokenizer] = {}
    for branch in pipeline.branches:
        for front_end, bank in zip(branch.front_ends, branch.extractors, strict=True):
            if not isinstance(bank, Bank):
                continue
            loop = Grammar.loop("null", range(len(bank.recogniser.phones)))
            named.setdefault(bank.recogniser.name, Tokenizer(front_end, bank, loop))
            for grammar in (each for each in bank.grammars if not each.same_as(loop)):
                # A TOPT and a TALM may both be named after one language.
                stem = f"{bank.recogniser.name}/{grammar.name}"
                names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
                name = next(name for name in names if name not in named or named[name].grammar.same_as(grammar))
                named[name] = Tokenizer(front_end, bank, grammar)
    return named


class Transcriber:
    """Decodes with one of a pipeline's tokenizers, by default its first recogniser's free loop."""

    def __init__(self, pipeline: Pipeline, tokenizer: str | None, channel: int | None) -> None:
        self._pipeline, self._channel = pipeline, channel
        self.tokenizer = _find(tokenizers(pipeline), tokenizer)

    def transcriptions(self, recording: Recording, path: str | None, part: Part | None = None) -> list[Transcription]:
        """One for the channel that was asked for, or for each that has speech of its own."""
        part = part or Part()
        found = {
            each.channel: tuple(phone for window in self.windows(recording, each) for phone in self._phones(*window))
            for each in self.channels(recording, part)
        }
        seconds, warning = round(recording.reach(part.start, part.end), 3), recording.warning()
        return [
            Transcription(path=path, channel=channel, phones=phones, seconds=seconds, warning=warning)
            for channel, phones in found.items()
        ]

    def channels(self, recording: Recording, part: Part) -> list[Part]:
        return part.by_channel(recording, self._channel, self._pipeline.channel_detector)

    def windows(self, recording: Recording, part: Part) -> Iterator[tuple[Floats, Ints]]:
        """The frames of each window of speech, with its moments, which count steps of 10 ms from the start."""
        front_end, bank, _ = self.tokenizer
        frame_format = self._pipeline.front_ends[front_end].source.frame_format
        for start, end in recording.spans(part.start, part.end):
            sound = recording.sound(part.channel or 0, start, end)
            frames = self._speech_frames(sound)
            moments = round(start * FRAMES_PER_SECOND) + np.flatnonzero(self._pipeline.speech(sound, front_end))
            if len(frames) >= STATES:
                count = math.ceil(len(frames) / frame_format.rate / bank.window_seconds)
                yield from zip(np.array_split(frames, count), np.array_split(moments, count), strict=True)

    def _speech_frames(self, sound: Sound) -> Floats:
        """The frames without any padding, or none if the pipeline finds that they are not of speech."""
        pipeline, front_end = self._pipeline, self.tokenizer.front_end
        frames, frame_format = pipeline.frames(front_end, sound), pipeline.front_ends[front_end].source.frame_format
        first = pipeline.branches[0]
        is_checked = pipeline.non_speech and first.front_ends[0] == front_end
        if is_checked and pipeline.speech_seconds(first.extractors[0].apply([frames], frame_format))[0] == 0:
            return frame_format.no_frames()
        return frame_format.without_padding(frames)

    def _phones(self, frames: Floats, moments: Ints) -> Iterator[Phone]:
        _, bank, grammar = self.tokenizer
        score, search = bank.recogniser.decoder(grammar)
        states = align(score(frames), search, search.grammars[0])
        firsts = phone_starts(states)
        spans = np.split(moments, firsts[1:] * len(moments) // len(states))
        for state, span in zip(states[firsts], spans, strict=True):
            symbol = bank.recogniser.symbol(grammar.phones[state // STATES])
            # Pauses were cut out, and a phone that lies across a cut keeps its longer side.
            run = max(np.split(span, np.flatnonzero(np.diff(span) > 1) + 1), key=len)
            if symbol != SILENCE and len(run):
                yield Phone(phone=symbol, start=run[0] / FRAMES_PER_SECOND, end=(run[-1] + 1) / FRAMES_PER_SECOND)


def _find(named: dict[str, Tokenizer], wanted: str | None) -> Tokenizer:
    """The tokenizer of a name, whose recogniser may be left out where that is clear."""
    if not named:
        raise OptionError("This model has no phone recogniser. The ready models have one.")
    if wanted is None:
        return next(iter(named.values()))
    whole = [name for name in named if folded(name) == folded(wanted)]
    matches = whole or [name for name in named if folded(name.partition("/")[2]) == folded(wanted)]
    if len(matches) != 1:
        raise OptionError(f"{wanted!r} is not one of this model's tokenizers: {', '.join(matches or named)}.")
    return named[matches[0]]
