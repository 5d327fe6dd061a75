"""The ways to make a recogniser."""

from typing import Annotated

from pydantic import Field

from phonolid.recognisers.asm import AsmTraining, EncoderTraining
from phonolid.recognisers.external import ExternalRecogniser
from phonolid.recognisers.gmm_training import GmmTraining
from phonolid.recognisers.imported import KaldiModel
from phonolid.recognisers.neural import NeuralTraining
from phonolid.recognisers.universal import Merge, PooledTraining
from phonolid.records import default_kind

# These learn from the alignments of `gmm` recognisers.
OnAlignments = PooledTraining | NeuralTraining
# These are made of other recognisers, which they name in `of`.
Derived = Merge | OnAlignments
# These learn from the speech of a `corpus`.
Listening = GmmTraining | AsmTraining | PooledTraining

RecogniserSettings = Annotated[
    GmmTraining | AsmTraining | EncoderTraining | Derived | KaldiModel | ExternalRecogniser,
    Field(discriminator="kind"),
    default_kind("gmm"),
]
