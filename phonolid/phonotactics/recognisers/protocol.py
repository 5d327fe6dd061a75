"""What the settings of a recogniser provide."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from phonolid.core.kinds import Kind
from phonolid.features.protocol import FrameChoice
from phonolid.phonotactics.recognisers.recogniser import Recogniser
from phonolid.phonotactics.recognisers.training_data import RecogniserData


@dataclass(frozen=True)
class RecogniserNeeds:
    """What a recogniser is made from. The recipe makes these first, and passes them to `fit`."""

    # Its frame source, or None for that of its members.
    frames: FrameChoice | None = None
    # Whether it learns from speech: that of `corpora`, or with none the experiment's training speech.
    speech: bool = False
    corpora: tuple[str, ...] = ()
    # The recognisers that it is made of, whether it reads their alignments, and the kind that their frames must be.
    members: tuple[str, ...] = ()
    member_alignments: bool = False
    member_frames: str | None = None


class RecogniserSettings(Kind):
    """What an entry under `recognisers:` takes."""

    writes_alignments: ClassVar[bool] = False
    # If so, it is scored on the frames of that source, and stands for one recogniser for each of its members.
    trains_frame_source: ClassVar[bool] = False

    @abstractmethod
    def needs(self) -> RecogniserNeeds:
        """What `fit` must be given."""

    @abstractmethod
    def fit(self, data: RecogniserData) -> Recogniser:
        """Train, combine or import the recogniser."""
