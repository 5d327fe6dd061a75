"""Everything that can be found wrong with labelled recordings before any training."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from phonolid.audio.recording import Recording, pieces
from phonolid.audio.sound import FRAMES_PER_SECOND
from phonolid.audio.speech import LearnedDetector
from phonolid.corpus.cutting import channels_of
from phonolid.corpus.folds import find_groups, overlaps
from phonolid.corpus.manifest import Row
from phonolid.corpus.segments import for_each_row
from phonolid.errors import PhonolidError
from phonolid.text import folded

LEAST_SECONDS = 10
_ADVISED_MINUTES = 2


@dataclass
class Heard:
    """What listening to one row showed."""

    row: Row
    fault: str = ""
    seconds: float = 0.0
    channels: int = 0
    speech_seconds: float = 0.0
    digest: bytes = b""

    @property
    def has_speech(self) -> bool:
        return self.speech_seconds > 0


@dataclass
class Report:
    """Faults stop training; warnings do not."""

    heard: list[Heard]
    faults: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def summary(self) -> list[tuple[str, str, int, float, int | str]]:
        """Language, split, recordings, minutes and speakers."""
        parts = defaultdict(list)
        for heard in self.heard:
            parts[heard.row.language, heard.row.split or "all"].append(heard)
        return [
            (
                language,
                split,
                len(own),
                sum(h.seconds for h in own) / 60,
                len({folded(h.row.speaker) for h in own} - {""}) or "?",
            )
            for (language, split), own in sorted(parts.items())
        ]


def validate(rows: Sequence[Row], cores: int, hear_test_rows: bool = True) -> Report:
    report = Report([])
    wanted = [row for row in rows if hear_test_rows or row.split != "test"]
    for row, result, warning in for_each_row(wanted, _listen, cores):
        report.heard.append(Heard(row, fault=str(result)) if isinstance(result, PhonolidError) else result)
        report.warnings += [warning] if warning else []
    first: dict[bytes, Heard] = {}
    for heard in report.heard:
        place = heard.row.place
        if heard.fault:
            report.faults.append(heard.fault)
        elif not heard.has_speech:
            report.warnings.append(f"{place}: holds no speech")
        elif (earlier := first.setdefault(heard.digest, heard)) is not heard:
            report.faults.append(f"{place}: is a duplicate of {earlier.row.origin}")
        if heard.channels > 1:
            report.warnings.append(
                f"{place}: {heard.channels} different channels share the label {heard.row.language!r}. "
                "If only one is in that language, choose it with --channel or a channel column."
            )
    split = {name: [row for row in rows if row.split == name] for name in ("train", "dev", "test")}
    report.faults += overlaps(split["train"], split["dev"], "dev") + overlaps(
        split["train"] + split["dev"], split["test"], "test"
    )
    _check_amounts(report)
    return report


def _listen(row: Row, recording: Recording) -> Heard:
    heard, samples = Heard(row), hashlib.blake2b()
    for whole in channels_of(row, recording):
        heard.channels += 1
        heard.seconds += whole.end - whole.start
        for piece in pieces(whole.start, whole.end):
            sound = recording.sound(whole.channel, *piece)
            samples.update(sound.samples.tobytes())
            heard.speech_seconds += np.count_nonzero(sound.speech(LearnedDetector())) / FRAMES_PER_SECOND
    heard.digest = samples.digest()
    return heard


def _check_amounts(report: Report) -> None:
    training = [heard for heard in report.heard if heard.row.split != "test"]
    if not training:
        return
    groups = find_groups([heard.row for heard in training])
    languages = defaultdict(list)
    for heard, group in zip(training, groups, strict=True):
        languages[heard.row.language].append((heard, group))
    if len(languages) < 2:
        report.faults.append(f"{training[0].row.origin}: training needs two languages or more")
    for language, own in languages.items():
        place = f"{own[0][0].row.origin}: {language!r}"
        seconds = np.sum([heard.seconds for heard, _ in own if heard.has_speech and heard.row.split != "dev"])
        if seconds < LEAST_SECONDS:
            report.faults.append(f"{place} has too little data: {seconds:.0f} s to train on, of {LEAST_SECONDS} needed")
        elif len({group for heard, group in own if heard.has_speech}) < 2:
            report.faults.append(f"{place} has too little data: one speaker or recording, of two needed to calibrate")
        elif seconds < 60 * _ADVISED_MINUTES:
            report.warnings.append(
                f"{place} has little data: {seconds:.0f} s, where {_ADVISED_MINUTES} minutes or more are advised"
            )
