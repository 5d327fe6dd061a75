"""What the rules `bank` and `ubm` share: fitting an extractor on whatever its settings ask for."""

from collections.abc import Iterable
from itertools import compress
from pathlib import Path

from phonolid.core import storage
from phonolid.core.files import stamps_digest
from phonolid.core.records import Floats, Record
from phonolid.core.statistics import Statistics, read_shards
from phonolid.corpus.segments import read_segments, training_sample
from phonolid.extractors.kinds import AnyExtractorSettings, read_extractor
from phonolid.extractors.protocol import Extractor, ExtractorData, ParentStatistics
from phonolid.workflow.job import Job
from phonolid.workflow.jobs.features import read_features
from phonolid.workflow.jobs.folds import read_folds
from phonolid.workflow.jobs.recogniser import RecogniserFile


class SampleFiles(Record):
    """The training segments and their features, to draw a sample from."""

    segments: tuple[Path, ...]
    features: tuple[Path, ...]

    def draw(self, minutes: float) -> Iterable[Floats]:
        """The frames of each segment in a sample of about so many minutes."""
        return compress(read_features(*self.features), training_sample(read_segments(*self.segments), minutes, seed=0))


class ParentFiles(Record):
    """An earlier extractor, and its statistics of the training segments."""

    extractor: Path
    counts: tuple[Path, ...]
    folds: Path

    def load(self, memorises: bool) -> ParentStatistics:
        """The statistics of the chunks and copies that will not be held out from an extractor fitted on them."""
        folds = read_folds(self.folds)
        held_out = folds.rounds(memorises=True)[0] if memorises else folds.dev
        rows = ~held_out & (folds.roles != "cut")
        statistics = Statistics.stacked(read_shards([self.counts], rows))
        return ParentStatistics(read_extractor(self.extractor), statistics, folds.labels[rows], folds.classes)


class FitExtractor(Job):
    """A job that fits an extractor. Each input is None unless its settings ask for it."""

    settings: AnyExtractorSettings
    recogniser: RecogniserFile | None
    sample: SampleFiles | None
    parent: ParentFiles | None

    def fingerprint(self) -> str:
        return stamps_digest(self.settings.files())

    def fit_and_save(self, out: Path) -> Extractor:
        data = ExtractorData(
            sample=self.sample.draw(self.settings.sample_minutes) if self.sample else (),
            recogniser=self.recogniser.load() if self.recogniser else None,
            parent=self.parent.load(self.settings.memorises) if self.parent else None,
        )
        extractor = self.settings.fit(data)
        storage.save(extractor, out, "extractor")
        return extractor
