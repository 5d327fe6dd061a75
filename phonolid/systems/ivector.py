"""The classifier of Kaldi's `lre07` recipe: its logistic regression on i-vectors of one length."""

from typing import ClassVar, Literal

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveFloat

from phonolid.kaldi.archives import parse_vectors, vector_entries
from phonolid.kaldi.programs import run, scratch_folder
from phonolid.records import Array, Floats, Record
from phonolid.storage import write_lines
from phonolid.systems.examples import Examples
from phonolid.vectors.pooling import mean_frames
from phonolid.vectors.statistics import Statistics
from phonolid.vectors.weighting import unit_rows


class RegressionSettings(Record):
    kind: Literal["regression"] = "regression"
    penalty: PositiveFloat = Field(default=0.001, description="Kaldi's `normalizer`.")
    mixtures: NonNegativeInt = Field(default=0, description="Kaldi's `mix-up`: components over all classes.")

    learns_from_cuts: ClassVar[bool] = True

    def fit(self, examples: Examples) -> "Regression":
        with scratch_folder() as folder:
            write_lines(folder / "classes", (f"{number} {label}" for number, label in enumerate(examples.labels)))
            options = f"--max-steps=35 --normalizer={self.penalty} --mix-up={self.mixtures}"
            run(f"logistic-regression-train {options} ark:- ark:classes model", folder, _archive(examples.statistics))
            return Regression(model=np.fromfile(folder / "model", np.uint8), classes=examples.labels.max() + 1)


class Regression(Record):
    kind: Literal["regression"] = "regression"
    model: Array
    classes: int

    sets: ClassVar[int] = 1

    def apply(self, statistics: Statistics) -> Floats:
        with scratch_folder(model=self.model) as folder:
            scores = parse_vectors(run("logistic-regression-eval model ark:- ark,t:-", folder, _archive(statistics)))
        return np.array(list(scores.values())).reshape(-1, 1, self.classes)


def _archive(statistics: Statistics) -> bytes:
    """At the length that `ivector-normalize-length` gives."""
    vectors = mean_frames(statistics)
    return vector_entries(unit_rows(vectors) * vectors.shape[1] ** 0.5)
