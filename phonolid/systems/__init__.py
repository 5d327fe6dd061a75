"""Classifiers, which turn stored statistics into scores `[segment, set, class]`."""

from typing import Annotated

from pydantic import Field

from phonolid.systems.adapted import Adapted, AdaptedSettings
from phonolid.systems.embedding import Embedding, EmbeddingSettings
from phonolid.systems.ivector import Regression, RegressionSettings
from phonolid.systems.lm import Lm, LmSettings
from phonolid.systems.supervector import Supervector, SupervectorSettings
from phonolid.systems.vsm import Vsm, VsmSettings

ClassifierSettings = Annotated[
    VsmSettings | LmSettings | EmbeddingSettings | SupervectorSettings | AdaptedSettings | RegressionSettings,
    Field(discriminator="kind"),
]
Classifier = Annotated[Vsm | Lm | Embedding | Supervector | Adapted | Regression, Field(discriminator="kind")]
