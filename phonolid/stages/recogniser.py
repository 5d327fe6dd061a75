"""Makes a recogniser."""

from pathlib import Path

from phonolid import storage
from phonolid.corpus.segments import read_segments
from phonolid.grammars.export import write_symbols
from phonolid.recognisers.kinds import RecogniserSettings
from phonolid.recognisers.material import Material, Member
from phonolid.recognisers.recogniser import Recogniser
from phonolid.records import Record
from phonolid.stages.features import read_features
from phonolid.stages.job import Job


class RecogniserFile(Record):
    """A recogniser, or one `member` of it."""

    folder: Path
    member: str | None

    def load(self) -> Recogniser:
        whole: Recogniser = storage.load(Recogniser, self.folder, "recogniser")
        return whole.member(self.member) if self.member else whole


class MemberFiles(Record):
    recogniser: Path
    features: tuple[Path, ...]


class TrainRecogniser(Job):
    name: str
    settings: RecogniserSettings
    source: Path
    segments: tuple[Path, ...]
    features: tuple[Path, ...]
    members: tuple[MemberFiles, ...]

    def run(self, out: Path, threads: int) -> None:
        members = [Member(own.recogniser, read_features(*own.features)) for own in self.members]
        segments, features = read_segments(*self.segments), read_features(*self.features)
        recogniser = self.settings.fit(Material(segments, features, out, threads, members, self.source))
        storage.save(recogniser.model_copy(update={"name": self.name}), out, "recogniser")
        write_symbols(out / "phones.txt", recogniser.phones)
