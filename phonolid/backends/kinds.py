"""The kinds of back end, and of the settings that fit one."""

from typing import Annotated

from phonolid.backends.protocol import Backend
from phonolid.core.kinds import Family

BACKENDS = Family(
    {
        "calibration": "phonolid.backends.calibration",
        "gmm": "phonolid.backends.gmm",
        "stacked": "phonolid.backends.stacked",
        "with-text": "phonolid.backends.with_text",
    }
)
BACKEND_SETTINGS = Family(
    {
        "logistic": "phonolid.backends.logistic",
        "average": "phonolid.backends.logistic",
        "cautious": "phonolid.backends.logistic",
        "gmm": "phonolid.backends.gmm_training",
    }
)

AnyBackend = Annotated[Backend, BACKENDS]
