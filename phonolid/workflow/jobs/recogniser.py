"""Makes a recogniser."""

from pathlib import Path
from typing import ClassVar

from phonolid.core import storage
from phonolid.core.records import Record
from phonolid.corpus.segments import read_segments
from phonolid.phonotactics.grammars.export import write_symbols
from phonolid.phonotactics.recognisers.kinds import AnyRecogniserSettings
from phonolid.phonotactics.recognisers.recogniser import Recogniser
from phonolid.phonotactics.recognisers.training_data import Member, RecogniserData
from phonolid.workflow.job import Job
from phonolid.workflow.jobs.features import SpeechFrames


class RecogniserFile(Record):
    """A recogniser, or one `member` of it."""

    folder: Path
    member: str | None

    def load(self) -> Recogniser:
        whole: Recogniser = storage.load(Recogniser, self.folder, "recogniser")
        return whole.member(self.member) if self.member else whole


class MemberFiles(Record):
    """A recogniser that another is made of, and the features of its training speech."""

    recogniser: Path
    features: tuple[Path, ...]


class TrainRecogniser(Job):
    name: str
    settings: AnyRecogniserSettings
    source: Path
    segments: tuple[Path, ...]
    features: tuple[Path, ...]
    members: tuple[MemberFiles, ...]
    most_threads: ClassVar[int] = 8

    @classmethod
    def threads(cls, cores: int) -> int:
        # A quarter of the cores, so that several train at once.
        return min(cls.most_threads, max(1, cores // 4))

    def run(self, out: Path, threads: int) -> None:
        members = [Member(member.recogniser, SpeechFrames(member.features)) for member in self.members]
        segments, features = read_segments(*self.segments), SpeechFrames(self.features)
        recogniser = self.settings.fit(RecogniserData(segments, features, out, threads, members, self.source))
        storage.save(recogniser.replaced(name=self.name), out, "recogniser")
        write_symbols(out / "phones.txt", recogniser.phones)
