"""Detectors of speech. Each gives a flag for every 10 ms."""

from typing import Annotated

from pydantic import Field

from phonolid.audio.speech.energy import EnergyDetector
from phonolid.audio.speech.learned import LearnedDetector
from phonolid.records import default_kind

Detector = Annotated[LearnedDetector | EnergyDetector, Field(discriminator="kind"), default_kind("learned")]
