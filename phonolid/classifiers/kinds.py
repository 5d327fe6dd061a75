"""The kinds of classifier."""

from typing import Annotated

from phonolid.classifiers.protocol import Classifier, ClassifierSettings
from phonolid.core.kinds import Family

CLASSIFIERS = Family(
    {
        "vsm": ("phonolid.classifiers.vsm", "phonolid.classifiers.vsm_training"),
        "lm": ("phonolid.classifiers.lm", "phonolid.classifiers.lm_training"),
        "bigrams": "phonolid.classifiers.bigrams",
        "embedding": "phonolid.classifiers.embedding",
        "decoder": "phonolid.classifiers.decoder",
        "background": "phonolid.classifiers.background",
        "supervector": "phonolid.classifiers.supervector",
        "adapted": "phonolid.classifiers.adapted",
        "regression": "phonolid.classifiers.regression",
    }
)

AnyClassifier = Annotated[Classifier, CLASSIFIERS]
AnyClassifierSettings = Annotated[ClassifierSettings, CLASSIFIERS]
