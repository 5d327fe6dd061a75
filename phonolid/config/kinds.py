"""The kinds of system."""

from typing import Annotated

from phonolid.config.system_protocol import SystemSettings
from phonolid.core.kinds import Family
from phonolid.core.records import default_kind

SYSTEMS = Family(
    {
        "vsm": "phonolid.config.systems",
        "lm": "phonolid.config.systems",
        "bigrams": "phonolid.config.systems",
        "duration": "phonolid.config.systems",
        "embedding": "phonolid.config.systems",
        "decoder": "phonolid.config.systems",
        "background": "phonolid.config.systems",
        "supervector": "phonolid.config.systems",
        "acoustic": "phonolid.config.systems",
        "pitch": "phonolid.config.systems",
        "ivector": "phonolid.config.systems",
        "fusion": "phonolid.config.systems",
    }
)

AnySystemSettings = Annotated[SystemSettings, SYSTEMS, default_kind("vsm")]
