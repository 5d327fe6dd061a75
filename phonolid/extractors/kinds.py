"""The kinds of extractor."""

from pathlib import Path
from typing import Annotated

from phonolid.core import storage
from phonolid.core.kinds import Family
from phonolid.extractors.protocol import Extractor, ExtractorSettings

EXTRACTORS = Family(
    {
        "bank": ("phonolid.extractors.bank", "phonolid.extractors.bank_training"),
        "pooling": "phonolid.extractors.pooling",
        "decoder-step": "phonolid.extractors.decoder_step",
        "ubm": "phonolid.extractors.ubm",
        "duration": "phonolid.extractors.durations",
        "ivector": "phonolid.extractors.ivector",
    }
)

AnyExtractor = Annotated[Extractor, EXTRACTORS]
AnyExtractorSettings = Annotated[ExtractorSettings, EXTRACTORS]


def read_extractor(folder: Path) -> Extractor:
    """The extractor that the recipe saved in a folder."""
    return storage.load(AnyExtractor, folder, "extractor")
