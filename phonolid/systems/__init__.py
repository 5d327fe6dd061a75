"""Classifiers, which turn stored statistics into scores."""

from typing import Annotated

from pydantic import Field

from phonolid.systems.embedding import Embedding, EmbeddingSettings
from phonolid.systems.supervector import Supervector, SupervectorSettings
from phonolid.systems.vsm import Vsm, VsmSettings

ClassifierSettings = Annotated[VsmSettings | EmbeddingSettings | SupervectorSettings, Field(discriminator="kind")]
Classifier = Annotated[Vsm | Embedding | Supervector, Field(discriminator="kind")]
