"""Extractors: frames in, statistics out."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from phonolid import storage
from phonolid.tokenizers.bank import Bank
from phonolid.vectors.durations import Durations
from phonolid.vectors.ivector import Ivectors
from phonolid.vectors.pooling import Pooling
from phonolid.vectors.supervector import Ubm

Extractor = Annotated[Bank | Pooling | Ubm | Durations | Ivectors, Field(discriminator="kind")]


def read_extractor(folder: Path | None) -> Extractor:
    """Pooling has nothing to fit, and so no folder."""
    return storage.load(Extractor, folder, "extractor") if folder else Pooling()


def read_bank(folder: Path) -> Bank:
    return storage.load(Bank, folder, "extractor")
