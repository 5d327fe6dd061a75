"""A model: a system's fitted parts, in a folder that needs nothing else."""

import math
import os
from collections.abc import Mapping, Sequence
from typing import IO, Any, Self, cast

import numpy as np
from numpy.typing import ArrayLike

from phonolid.audio.headerless import parse_raw
from phonolid.audio.inputs import Encoded
from phonolid.audio.recording import Recording
from phonolid.audio.tracks import Samples
from phonolid.core.records import Floats
from phonolid.core.text import user_path
from phonolid.corpus.fingerprints import Fingerprints
from phonolid.errors import OptionError
from phonolid.inference.answer import Answer
from phonolid.inference.identifier import Identifier, Options
from phonolid.inference.levels import Level
from phonolid.inference.model_format import read_model, write_model
from phonolid.inference.pipeline import Pipeline
from phonolid.inference.provenance import Provenance
from phonolid.inference.ready import is_ready, read_ready
from phonolid.inference.stream import Stream
from phonolid.inference.transcription import Transcriber, Transcription

Audio = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes] | ArrayLike


class Model(Pipeline):
    """A trained language identifier.

    >>> model = Model.load("model")
    >>> model.identify("call.wav")[0].language
    'de'

    Attributes:
        classes: Its labels.
        names: The English names of its languages, if they are known to be the world's, as in the ready model.
        held_out_accuracy: Its accuracy in cross-validation or on the `dev` rows, from 0 to 1. Text gives none.
        held_out_interval: Its 95 % interval, which models of format 1 lack.
        held_out_recalls: The same accuracy for each language that had held-out speech, at the default level.
        no_better_than_chance: Whether it failed to beat guessing. If so, its probabilities are kept nearly equal.
        provenance: When, how and on how much it was trained.
        training_fingerprints: Hashes of its training recordings and speakers, which models of format 1 lack.
    """

    held_out_accuracy: float | None
    held_out_interval: tuple[float, float] | None
    held_out_recalls: dict[str, float] = {}
    no_better_than_chance: bool
    provenance: Provenance
    training_fingerprints: Fingerprints | None

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> Self:
        """Read the model in a folder, of this release or an earlier one. Raises ModelError if that fails.

        "ready" and "ready-fast" are the shipped models, whose first use downloads Whisper's weights.
        """
        if is_ready(folder):
            return read_ready(cls, str(folder))
        return read_model(cls, user_path(folder))

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write `model.json` and `model.npz` into a folder, in the current format. Its other files are left alone."""
        write_model(self, user_path(folder))

    def identify(
        self,
        audio: Audio,
        rate: int | None = None,
        *,
        raw: str | None = None,
        channel: int | None = None,
        languages: str | Sequence[str] = (),
        priors: Mapping[str, float] | None = None,
        min_confidence: float = 0,
        max_seconds: float | None = None,
        level: Level | None = None,
        top: int | None = None,
        timeline: bool = False,
        explain: bool = False,
    ) -> list[Answer]:
        """Tell the language of a recording, with an answer for each channel that has speech of its own.

        >>> [(answer.channel, answer.language) for answer in model.identify("call.wav", languages=["de", "es"])]
        [(0, 'de'), (1, 'es')]

        Args:
            audio: A path, a file's bytes, a binary file object, or samples: floats with full scale at 1, or integer
                PCM, with any channels on either axis.
            rate: The sample rate in Hz, for samples alone.
            raw: The format of a file or bytes with no header, such as "mulaw:8000".
            channel: The one channel to answer for, counted from 0.
            languages: The answer is among these, so no speech is `unknown` for its fit. With "other" among them,
                speech in any of the model's other languages is `unknown`.
            priors: Prior probabilities. The languages that are not named share what is left.
            min_confidence: Below this top probability, the status is `unknown`.
            max_seconds: Answer from the first so many seconds of speech; at least 1.
            level: "language" pools dialects, and "dialect" does not. Default: "dialect" if there is one language.
            top: How many languages `probabilities` lists. Default: all.
            timeline: Also find where the language changes.
            explain: Also list the n-grams that weighed most against the runner-up, and say how much all of them did.

        Raises:
            AudioError: The audio is missing or cannot be read.
            OptionError: An option cannot be used with this model.
        """
        options = Options.checked(
            channel=channel,
            languages=languages,
            priors=priors or {},
            min_confidence=min_confidence,
            max_seconds=max_seconds,
            level=level,
            top=top,
            timeline=timeline,
            explain=explain,
        )
        identifier, name = Identifier(self, options), _name_of(audio)
        with Recording(_source(audio, rate), parse_raw(raw) if raw else None, name) as recording:
            return identifier.answers(recording, name)

    def stream(self, rate: int, *, error_rate: float = 0.02, **options: Any) -> Stream:
        """Begin to listen to live audio. Each block that is pushed gives the answers so far.

        >>> stream = model.stream(8000, languages=["de", "es"])
        >>> for block in blocks:
        ...     if (answer := stream.push(block)[0]).sure:
        ...         break

        Args:
            rate: The sample rate in Hz.
            error_rate: The most calls, as a share, in which an answer that is `sure` may be wrong.
            options: `channel`, `languages`, `priors`, `min_confidence`, `level` and `top`, as for `identify`.

        Raises:
            AudioError: The rate cannot be used.
            OptionError: An option cannot be used with this model.
        """
        if whole_only := sorted({"max_seconds", "timeline", "explain"} & set(options)):
            raise OptionError(f"{', '.join(whole_only)}: a stream has no such option")
        return Stream(Identifier(self, Options.checked(**options)), rate, error_rate)

    def embed(
        self, audio: Audio, rate: int | None = None, *, raw: str | None = None, channel: int | None = None
    ) -> Floats:
        """Describe a recording by vectors `[channel, value]`, which lie close together for one language.

        >>> vectors = numpy.vstack([model.embed(path, channel=0) for path in paths])

        The channels are those that `identify` answers for. Each vector has unit length, or with no speech is zero.

        Args:
            audio: As for `identify`, and so are `rate`, `raw` and `channel`.

        Raises:
            AudioError: The audio is missing or cannot be read.
        """
        channel = Options.checked(channel=channel).channel
        with Recording(_source(audio, rate), parse_raw(raw) if raw else None, _name_of(audio)) as recording:
            channels = recording.choose_channels(channel, 0, math.inf, self.channel_detector)
            by_channel = ((recording.sound(each, *span) for span in recording.spans(0, math.inf)) for each in channels)
            return np.vstack([self.vector(pieces) for pieces in by_channel])

    def phones(
        self,
        audio: Audio,
        rate: int | None = None,
        *,
        raw: str | None = None,
        channel: int | None = None,
        tokenizer: str | None = None,
    ) -> list[Transcription]:
        """Write down the phones of a recording, for each channel that has speech of its own.

        >>> [phone.phone for phone in model.phones("hello.wav")[0].phones]
        ['h', 'ə', 'l', 'oʊ']

        Args:
            audio: As for `identify`, and so are `rate`, `raw` and `channel`.
            tokenizer: One of those that `phonolid info` lists. Default: the first recogniser, with all its phones.

        Raises:
            AudioError: The audio is missing or cannot be read.
            OptionError: The model has no recogniser, or no such tokenizer.
        """
        transcriber, name = Transcriber(self, tokenizer, Options.checked(channel=channel).channel), _name_of(audio)
        with Recording(_source(audio, rate), parse_raw(raw) if raw else None, name) as recording:
            return transcriber.transcriptions(recording, name)


def _name_of(audio: Audio) -> str | None:
    if isinstance(audio, str | os.PathLike):
        return os.fspath(audio)
    name = getattr(audio, "name", None) if hasattr(audio, "read") else None
    return name if isinstance(name, str) else None


def _source(audio: Audio, rate: int | None) -> Encoded | Samples:
    if isinstance(audio, str | os.PathLike):
        return user_path(audio)
    if isinstance(audio, bytes | bytearray) or hasattr(audio, "read") or (isinstance(audio, memoryview) and not rate):
        return cast(Encoded, audio)
    if rate is None:
        raise OptionError("Samples need their rate: identify(samples, 16000)")
    return Samples(cast(ArrayLike, audio), rate)
