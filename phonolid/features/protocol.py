"""What a frame source and its settings provide."""

from abc import abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Self

from pydantic import Field

from phonolid.audio.sound import Sound
from phonolid.audio.speech.kinds import AnyDetectorSettings
from phonolid.audio.speech.learned import LearnedDetectorSettings
from phonolid.core.kinds import Kind
from phonolid.core.records import Floats, Mask
from phonolid.errors import PhonolidError
from phonolid.features.frame_format import FrameFormat
from phonolid.pretrained.runtime import Checkpoint


class FrameSource(Kind):
    """A frame source, as a model stores it. Its fields hold all that decides its frames."""

    @property
    @abstractmethod
    def frame_format(self) -> FrameFormat:
        """The width and the rate of its frames."""

    @abstractmethod
    def frames(self, sound: Sound, speech: Mask) -> Floats:
        """`[frame, value]` in float32, for the speech alone. `speech` has a flag for every 10 ms; all may be off."""

    def checked_frames(self, sound: Sound, speech: Mask) -> Floats:
        """`frames`, or an error if their width is not that of `frame_format`. Stored frames would be split wrongly."""
        frames, width = self.frames(sound, speech), self.frame_format.width
        if frames.shape[1:] != (width,):
            raise PhonolidError(
                f"The frame source {self.kind} gave the shape {frames.shape}, but its `frame_format` says {width} wide."
            )
        return frames

    def checkpoints(self) -> list[Checkpoint]:
        """The pretrained weights in it, for `phonolid info`."""
        return []


class FrameChoice(Kind):
    """What `frames:` takes: the settings of a frame source, or the name of a recogniser that trains one."""

    @property
    def trained_by(self) -> str | None:
        """The recogniser whose training makes this source, if there is one."""
        return None


class FrameSettings(FrameChoice):
    """The settings of a frame source that needs no training."""

    speech: AnyDetectorSettings = Field(
        default=LearnedDetectorSettings(), description="Finds the speech. Other audio gives no frames."
    )

    @abstractmethod
    def prepare(self) -> FrameSource:
        """The source with these settings. The recipe calls this once, so it may be slow."""

    @property
    def audio_rate(self) -> int:
        """The sample rate in Hz at which it reads audio, and at which Kaldi's data directories offer it."""
        return 8000

    def files(self) -> list[Path]:
        """The files that it reads. When one changes, its features are made again."""
        return []

    def with_folders(self, expand: Callable[[str], str]) -> Self:
        """The same settings, with `expand` applied to those that may name one of the `folders:`."""
        return self
