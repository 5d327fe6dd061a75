"""The ways to train a recogniser."""

from typing import Annotated

from pydantic import Field

from phonolid.recognisers.asm import AsmTraining, EncoderTraining
from phonolid.recognisers.gmm_training import GmmTraining
from phonolid.records import default_kind

RecogniserSettings = Annotated[
    GmmTraining | AsmTraining | EncoderTraining, Field(discriminator="kind"), default_kind("gmm")
]
