"""The kinds of recogniser. They differ in how they are made, and all give a `Recogniser`."""

from typing import Annotated

from phonolid.core.kinds import Family
from phonolid.core.records import default_kind
from phonolid.phonotactics.recognisers.protocol import RecogniserSettings

RECOGNISERS = Family(
    {
        "gmm": "phonolid.phonotactics.recognisers.gmm_training",
        "asm": "phonolid.phonotactics.recognisers.asm",
        "encoder": "phonolid.phonotactics.recognisers.asm",
        "merge": "phonolid.phonotactics.recognisers.combined",
        "pooled": "phonolid.phonotactics.recognisers.combined",
        "universal": "phonolid.phonotactics.recognisers.universal",
        "ready": "phonolid.phonotactics.recognisers.shipped",
        "neural": "phonolid.phonotactics.recognisers.neural",
        "kaldi": "phonolid.phonotactics.recognisers.imported",
        "external": "phonolid.phonotactics.recognisers.external",
    }
)

AnyRecogniserSettings = Annotated[RecogniserSettings, RECOGNISERS, default_kind("gmm")]
