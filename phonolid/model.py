"""A model: a system's fitted parts, in a folder that needs nothing else."""

import os
from typing import IO, Any, Self, cast

from numpy.typing import ArrayLike
from pydantic import ValidationError

from phonolid import storage
from phonolid.answers.answer import Answer
from phonolid.answers.listener import Listener, Options
from phonolid.audio.headerless import parse_raw
from phonolid.audio.inputs import Encoded
from phonolid.audio.recording import Recording
from phonolid.audio.tracks import Samples
from phonolid.errors import PhonolidError
from phonolid.pipeline import Pipeline
from phonolid.text import user_path

Audio = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes] | ArrayLike


class Model(Pipeline):
    """A trained language identifier.

    `held_out_accuracy` is that of the cross-validation or the `dev` rows, from 0 to 1, and `held_out_interval` its
    95 % interval, which the first release did not store. A model that is `no_better_than_chance` is never sure.
    """

    held_out_accuracy: float
    held_out_interval: tuple[float, float] | None = None
    no_better_than_chance: bool = False

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> Self:
        return storage.load(cls, user_path(folder), "model")

    def save(self, folder: str | os.PathLike[str]) -> None:
        storage.save(self, user_path(folder), "model")

    def identify(
        self, audio: Audio, rate: int | None = None, *, raw: str | None = None, **options: Any
    ) -> list[Answer]:
        """An answer for each channel of a file, of a file's bytes, of a file object, or of samples at `rate`.

        `raw`, such as `"mulaw:8000"`, is the format of a file or bytes with no header. The other options are those
        of `phonolid identify`: `languages`, `priors`, `min_confidence`, `max_seconds`, `level`, `channel`, `top`,
        `timeline` and `explain`. Bad audio and bad options raise PhonolidError.
        """
        listener, name = self.listener(**options), _name_of(audio)
        with Recording(_source(audio, rate), parse_raw(raw) if raw else None, name) as recording:
            return listener.answers(recording, name)

    def listener(self, **options: Any) -> Listener:
        try:
            return Listener(self, Options(**options))
        except ValidationError as error:
            raise PhonolidError("\n".join(f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors())) from None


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
        raise PhonolidError("Samples need their rate: identify(samples, 16000)")
    return Samples(cast(ArrayLike, audio), rate)
