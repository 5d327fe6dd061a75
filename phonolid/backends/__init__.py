"""Back ends: classifier scores and seconds of speech in, a calibrated log-likelihood for each class out."""

from typing import Annotated

from pydantic import Field

from phonolid.backends.gmm import GmmBackend, GmmPairs
from phonolid.backends.logistic import Average, Calibration, Logistic
from phonolid.records import default_kind

BackendSettings = Annotated[Logistic | Average | GmmPairs, Field(discriminator="kind"), default_kind("logistic")]
Backend = Annotated[Calibration | GmmBackend, Field(discriminator="kind")]
