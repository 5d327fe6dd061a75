"""The jobs from corpora to stored statistics."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from phonolid.config.outputs import OUTPUTS
from phonolid.config.schema import Config, Experiment
from phonolid.core.files import digest
from phonolid.errors import PhonolidError
from phonolid.extractors.protocol import ExtractorSettings
from phonolid.features.protocol import FrameChoice, FrameSettings
from phonolid.workflow.job import Job
from phonolid.workflow.jobs.bank import FitBank
from phonolid.workflow.jobs.corpus import MakeCorpus
from phonolid.workflow.jobs.counts import ExtractStatistics
from phonolid.workflow.jobs.extractor import FitExtractor, ParentFiles, SampleFiles
from phonolid.workflow.jobs.features import MakeFeatures
from phonolid.workflow.jobs.folds import MakeFolds
from phonolid.workflow.jobs.kaldi_data import MakeKaldiData
from phonolid.workflow.jobs.recogniser import MemberFiles, RecogniserFile, TrainRecogniser
from phonolid.workflow.jobs.segments import MakeSegments, Use
from phonolid.workflow.jobs.source import PrepareSource
from phonolid.workflow.jobs.ubm import FitUbm

_FITTING_JOBS: dict[str, type[FitExtractor]] = {"bank": FitBank, "ubm": FitUbm}
# Labels go into the names of folders, whose length is limited.
_LONGEST_TRAINING_LABEL = 60


@dataclass(frozen=True)
class ExtractorInput:
    """What an extractor runs on: frames, and perhaps a recogniser for them. `label` begins its folders' names."""

    label: str
    frames: FrameChoice
    recogniser: RecogniserFile | None = None


@dataclass(frozen=True)
class PlannedExtractor:
    """The `folder` in which an extractor will lie, the frames that it reads, and its recogniser's folder."""

    label: str
    frames: FrameChoice
    folder: Path
    memorises: bool
    recogniser: Path | None


class FrontEndPlan:
    """Adds an experiment's jobs, up to stored statistics, to `jobs`.

    Each method adds a job and all that it needs, and returns its output. `corpora` and `kaldi_data` are ordered sets
    of the corpora that have been used so far, and of their Kaldi data directories.
    """

    def __init__(self, config: Config, name: str, jobs: dict[str, Job]) -> None:
        self.config, self.name, self.jobs = config, name, jobs
        train = tuple(map(config.available, config.experiments[name].train))
        self.experiment: Experiment = config.experiments[name].model_copy(update={"train": train})
        self.corpora: dict[str, None] = {}
        self.kaldi_data: dict[Path, None] = {}
        self.training_label = "+".join(self.experiment.train)[:_LONGEST_TRAINING_LABEL]
        self._features: dict[tuple[str, Use, FrameChoice], tuple[Path, ...]] = {}

    def add(self, job: Job, **wildcards: str) -> Path:
        """Add a job, whose output has these wildcards."""
        wildcards["experiment"] = self.name
        output = OUTPUTS[job.step].format(**wildcards)
        self.jobs[output] = job
        return Path(output)

    def shared(self, job: Job, label: str) -> Path:
        """Add a job under a label and a digest, so that equal jobs get one name whichever experiment or system asks."""
        return self.add(job, name=f"{label}-{digest(job.model_dump_json())}")

    def segments(self, name: str, use: Use) -> Path:
        """The segments of a corpus for one use, after its importer if it has one."""
        corpus = self.config.corpora[name]
        self.corpora[name] = None
        if corpus.manifest and corpus.allow_commands:
            corpus = corpus.model_copy(update={"script": "kaldi_commands", "options": {"folder": corpus.manifest}})
        imported = None
        if corpus.script:
            options = {key: self.config.expand(value) for key, value in corpus.options.items()}
            importer = MakeCorpus(script=corpus.script, options=options)
            imported = self.add(importer, name=name)
            importer.refuse_to_overwrite(imported)
        job = MakeSegments(
            data=str(imported / "manifest.tsv") if imported else self.config.expand(corpus.manifest or ""),
            made_by_script=imported,
            channel=corpus.channel,
            collection=corpus.collection,
            languages=corpus.languages,
            use=use,
            cutting=self.experiment.cutting if use == "train" else None,
            test_cuts=self.experiment.test_cuts if use == "test" else (),
        )
        return self.shared(job, f"{name}-{use}")

    def training_segments(self) -> tuple[Path, ...]:
        return tuple(self.segments(corpus, "train") for corpus in self.experiment.train)

    def folds(self) -> Path:
        experiment = self.experiment
        job = MakeFolds(segments=self.training_segments(), count=experiment.folds, untrained=experiment.untrained)
        return self.shared(job, self.training_label)

    def source(self, frames: FrameChoice) -> Path:
        """The folder of a frame source, which is its recogniser's if one trains it."""
        if frames.trained_by:
            return self.recogniser(frames.trained_by)
        settings = cast(FrameSettings, frames).with_folders(self.config.expand)
        return self.shared(PrepareSource(settings=settings), frames.kind)

    def features(self, corpora: Sequence[str], use: Use, frames: FrameChoice) -> tuple[Path, ...]:
        """The shards of these corpora's features, in order."""
        for corpus in corpora:
            if (corpus, use, frames) not in self._features:
                self._features[corpus, use, frames] = self._shards(corpus, use, frames)
        return tuple(shard for corpus in corpora for shard in self._features[corpus, use, frames])

    def recogniser(self, name: str) -> Path:
        if name in self.config.unfit:
            raise PhonolidError(self.config.unfit[name])
        settings = self.config.recognisers[name]
        frames = self.config.training_frames(name)
        corpora, use = self.training_speech(name)
        job = TrainRecogniser(
            name=name,
            settings=settings,
            source=self.source(frames),
            segments=tuple(self.segments(corpus, use) for corpus in corpora),
            features=self.features(corpora, use, frames),
            members=tuple(self._member_files(member, frames) for member in settings.needs().members),
        )
        return self.shared(job, name)

    def recognisers(self, names: Sequence[str]) -> list[ExtractorInput]:
        """These recognisers as inputs of extractors. One that trains its frame source gives one per output layer."""
        inputs = []
        for name in names:
            settings = self.config.recognisers[name]
            folder = self.recogniser(name)
            members = settings.needs().members if settings.trains_frame_source else [None]
            for member in members:
                label = f"{name}-{member}" if member else name
                file = RecogniserFile(folder=folder, member=member)
                inputs.append(ExtractorInput(label, self.config.frames(name), file))
        return inputs

    def extractor(self, settings: ExtractorSettings, source: ExtractorInput) -> PlannedExtractor:
        """An extractor, with whichever of a sample and a parent's statistics its settings ask for."""
        train = self.experiment.train
        sample, parent = None, None
        if settings.sample_minutes:
            sample = SampleFiles(
                segments=self.training_segments(), features=self.features(train, "train", source.frames)
            )
        if parent_settings := settings.parent():
            earlier = self.extractor(parent_settings, source)
            parent = ParentFiles(
                extractor=earlier.folder, counts=self.counts(earlier, train, "train"), folds=self.folds()
            )
        job = _FITTING_JOBS[settings.rule](
            settings=settings, recogniser=source.recogniser, sample=sample, parent=parent
        )
        label = f"{source.label}-{settings.label}"
        folder = self.shared(job, f"{label}-{self.training_label}" if sample else label)
        recogniser = source.recogniser.folder if source.recogniser else None
        return PlannedExtractor(label, source.frames, folder, settings.memorises, recogniser)

    def counts(self, extractor: PlannedExtractor, corpora: Sequence[str], use: Use) -> tuple[Path, ...]:
        """An extractor's statistics of these corpora, by shard."""
        outputs = []
        for corpus in corpora:
            for number, shard in enumerate(self.features([corpus], use, extractor.frames)):
                job = ExtractStatistics(extractor=extractor.folder, features=shard)
                outputs.append(self.shared(job, f"{extractor.label}-{corpus}-{use}-{number}"))
        return tuple(outputs)

    def training_speech(self, recogniser: str) -> tuple[Sequence[str], Use]:
        """The corpora that a recogniser learns from, and the use that they are put to."""
        needs = self.config.recognisers[recogniser].needs()
        if needs.corpora:
            return list(map(self.config.available, needs.corpora)), "transcribed"
        corpora = self.experiment.train if needs.speech else ()
        return corpora, "train"

    def _member_files(self, member: str, frames: FrameChoice) -> MemberFiles:
        """A member recogniser, and the features of its training speech on these frames."""
        corpora, use = self.training_speech(member)
        return MemberFiles(recogniser=self.recogniser(member), features=self.features(corpora, use, frames))

    def _shards(self, corpus: str, use: Use, frames: FrameChoice) -> tuple[Path, ...]:
        """The shards of one corpus's features. The job for their Kaldi data directory is added too."""
        segments = self.segments(corpus, use)
        source = self.source(frames)
        count = self.config.corpora[corpus].shards
        label = f"{corpus}-{use}-{frames.kind}"
        jobs = [MakeFeatures(segments=segments, source=source, shard=shard, shards=count) for shard in range(count)]
        shards = tuple(self.shared(job, f"{label}-{job.shard}") for job in jobs)
        split = "test" if use == "test" else "train"
        listing = MakeKaldiData(
            segments=segments, features=shards, sample_rate=self._audio_rate(frames), default_split=split
        )
        self.kaldi_data[self.shared(listing, label)] = None
        return shards

    def _audio_rate(self, frames: FrameChoice) -> int:
        while frames.trained_by:
            frames = self.config.training_frames(frames.trained_by)
        return cast(FrameSettings, frames).audio_rate
