"""The i-vector extractor of Kaldi's `lre07` recipe, trained and run by Kaldi's programs."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from phonolid.core.records import Array, Floats
from phonolid.core.statistics import Statistics
from phonolid.extractors.protocol import Extractor, ExtractorData, ExtractorSettings
from phonolid.features.frame_format import FrameFormat
from phonolid.kaldi.archives import batches, matrix_entry, parse_vectors
from phonolid.kaldi.programs import run, scratch_folder

_BATCH_FRAMES = 300_000


class IvectorSettings(ExtractorSettings):
    """The settings of the background model and of the i-vector extractor."""

    kind: Literal["ivector"] = "ivector"
    gaussians: int = Field(default=128, ge=2, le=2048, description="Of the background model. The recipe has 2048.")
    dimensions: int = Field(default=100, ge=2, le=800, description="Of an i-vector. The recipe has 600.")
    iterations: PositiveInt = Field(default=5, description="Of the extractor's training.")
    minutes: PositiveFloat = Field(default=300, description="A random sample is trained on if there is more.")

    @property
    def sample_minutes(self) -> float:
        return self.minutes

    def fit(self, data: ExtractorData) -> Ivectors:
        with scratch_folder() as folder:
            _write_deltas(folder, data.sample)
            sizes = f"--num-gauss={self.gaussians} --num-gauss-init={self.gaussians // 2}"
            run(f"gmm-global-init-from-feats --num-threads=1 --num-iters=20 {sizes} ark:sdc ubm", folder)
            run("gmm-global-to-fgmm ubm full", folder)
            run(f"ivector-extractor-init --ivector-dim={self.dimensions} --use-weights=true full extractor", folder)
            _write_posteriors(folder)
            for _ in range(self.iterations):
                options = "--num-samples-for-weights=3 --compute-auxf=false"
                run(f"ivector-extractor-acc-stats {options} extractor ark:sdc ark:post acc", folder)
                run("ivector-extractor-est extractor acc extractor", folder)
            ubm, extractor = (np.fromfile(folder / name, np.uint8) for name in ("ubm", "extractor"))
        return Ivectors(dimensions=self.dimensions, ubm=ubm, extractor=extractor)


class Ivectors(Extractor):
    """An i-vector extractor, held as the bytes of Kaldi's two files.

    A row has the number of frames, then the i-vector times that. So a long recording has the mean of its pieces.
    """

    kind: Literal["ivector"] = "ivector"
    dimensions: int
    ubm: Array
    extractor: Array

    def apply(self, features: Iterable[Floats], frame_format: FrameFormat) -> Statistics:
        rows = []
        with scratch_folder(ubm=self.ubm, extractor=self.extractor) as folder:
            for batch in batches(features, _BATCH_FRAMES):
                ivectors = self._extract(folder, batch) if any(map(len, batch)) else {}
                for number, frames in enumerate(batch):
                    ivector = ivectors[number] if len(frames) else [0] * self.dimensions
                    rows.append(len(frames) * np.append(1, ivector))
        return Statistics.of_sums(rows, (1, self.dimensions), frame_format.rate)

    def _extract(self, folder: Path, batch: list[Floats]) -> dict[int, Floats]:
        _write_deltas(folder, batch)
        _write_posteriors(folder)
        return parse_vectors(
            run("ivector-extract --compute-objf-change=false extractor ark:sdc ark:post ark,t:-", folder)
        )


def _write_deltas(folder: Path, features: Iterable[Floats]) -> None:
    entries = (matrix_entry(str(number), frames) for number, frames in enumerate(features) if len(frames))
    run("add-deltas-sdc --truncate=7 ark:- ark:sdc", folder, b"".join(entries))


def _write_posteriors(folder: Path) -> None:
    run("gmm-global-get-post --n=20 --min-post=0.025 ubm ark:sdc ark:post", folder)
