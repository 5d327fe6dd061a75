"""The classifier of Kaldi's `lre07` recipe: its logistic regression on i-vectors of one length."""

from typing import ClassVar, Literal

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveFloat

from phonolid.classifiers.protocol import Classifier, ClassifierSettings, TrainingSet
from phonolid.core.files import write_lines
from phonolid.core.records import Array, Floats
from phonolid.core.statistics import Statistics, mean_frames, unit_rows
from phonolid.kaldi.archives import parse_vectors, vector_entries
from phonolid.kaldi.programs import run, scratch_folder


class RegressionSettings(ClassifierSettings):
    """The settings of Kaldi's logistic regression."""

    kind: Literal["regression"] = "regression"
    penalty: PositiveFloat = Field(default=0.001, description="Kaldi's `normalizer`.")
    mixtures: NonNegativeInt = Field(default=0, description="Kaldi's `mix-up`: components over all classes.")

    learns_from_cuts: ClassVar[bool] = True

    def fit(self, training: TrainingSet) -> Regression:
        with scratch_folder() as folder:
            write_lines(folder / "classes", (f"{number} {label}" for number, label in enumerate(training.labels)))
            options = f"--max-steps=35 --normalizer={self.penalty} --mix-up={self.mixtures}"
            run(f"logistic-regression-train {options} ark:- ark:classes model", folder, _archive(training.statistics))
            return Regression(model=np.fromfile(folder / "model", np.uint8), classes=training.labels.max() + 1)


class Regression(Classifier):
    """A logistic regression, held as the bytes of Kaldi's file and run by Kaldi's program."""

    kind: Literal["regression"] = "regression"
    model: Array
    classes: int

    def apply(self, statistics: Statistics) -> Floats:
        with scratch_folder(model=self.model) as folder:
            scores = parse_vectors(run("logistic-regression-eval model ark:- ark,t:-", folder, _archive(statistics)))
        return np.array(list(scores.values())).reshape(-1, 1, self.classes)


def _archive(statistics: Statistics) -> bytes:
    """A Kaldi archive of the segments' i-vectors, at the length that `ivector-normalize-length` gives."""
    vectors = mean_frames(statistics)
    return vector_entries(unit_rows(vectors) * vectors.shape[1] ** 0.5)
