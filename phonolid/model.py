"""A model: a system's fitted parts, in a folder that needs nothing else."""

import os
from pathlib import Path
from typing import Any, Self

from numpy.typing import ArrayLike
from pydantic import ValidationError

from phonolid import storage
from phonolid.answers.answer import Answer
from phonolid.answers.listener import Listener, Options
from phonolid.audio.decoders import Samples
from phonolid.audio.recording import Recording
from phonolid.errors import PhonolidError
from phonolid.pipeline import Pipeline


class Model(Pipeline):
    """`held_out_accuracy` is that of the cross-validation or the `dev` rows, from 0 to 1."""

    held_out_accuracy: float

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> Self:
        return storage.load(cls, Path(folder), "model")

    def save(self, folder: Path) -> None:
        storage.save(self, folder, "model")

    def identify(
        self, audio: str | os.PathLike[str] | ArrayLike, rate: int | None = None, **options: Any
    ) -> list[Answer]:
        """An answer for each channel of a file, or of samples at `rate`.

        The options are those of `phonolid identify`: `languages`, `priors`, `min_confidence`, `max_seconds`,
        `level`, `channel`, `top`, `timeline` and `explain`. Bad audio and bad options raise PhonolidError.
        """
        listener = self.listener(**options)
        if isinstance(audio, str | os.PathLike):
            with Recording(Path(audio)) as recording:
                return listener.answers(recording, os.fspath(audio))
        if rate is None:
            raise PhonolidError("Samples need their rate: identify(samples, 16000)")
        return listener.answers(Recording(Samples(audio, rate)), None)

    def listener(self, **options: Any) -> Listener:
        try:
            return Listener(self, Options(**options))
        except ValidationError as error:
            raise PhonolidError("\n".join(f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors())) from None
