"""Everything that can be found wrong with labelled recordings before any training."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from tabulate import tabulate

from phonolid.audio.recording import Recording, pieces
from phonolid.audio.sound import FRAMES_PER_SECOND
from phonolid.audio.speech.learned import default_detector
from phonolid.core.text import folded
from phonolid.corpus.cutting import channels_of
from phonolid.corpus.folds import find_groups, overlaps
from phonolid.corpus.manifest import Row
from phonolid.corpus.segments import for_each_row
from phonolid.errors import PhonolidError

LEAST_TRAINING_SECONDS = 10
_ADVISED_MINUTES = 2


@dataclass
class Scan:
    """What reading one row's audio showed. `seconds` are summed over its channels, and `digest` is of its samples."""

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
class Validation:
    """The scan of each row, and the messages about them. Faults stop training; warnings do not."""

    scans: list[Scan]
    faults: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)

    def as_text(self) -> str:
        """The summary as a table, and then a line for each warning and fault."""
        header = ["language", "split", "recordings", "minutes", "speakers"]
        lines = [tabulate(self.summary(), header, floatfmt=".1f", disable_numparse=[0]), ""]
        lines += [f"warning: {message}" for message in self.warnings]
        lines += [f"skipped: {message}" for message in self.skipped]
        return "\n".join([*lines, *(f"fault: {message}" for message in self.faults)])

    def summary(self) -> list[tuple[str, str, int, float, int | str]]:
        """A line for each language and split: those two, and its recordings, minutes and speakers ("?" if unknown)."""
        parts = defaultdict(list)
        for scan in self.scans:
            parts[scan.row.language, scan.row.split or "all"].append(scan)
        lines: list[tuple[str, str, int, float, int | str]] = []
        for (language, split), scans in sorted(parts.items()):
            minutes = sum(scan.seconds for scan in scans) / 60
            speakers = {folded(scan.row.speaker) for scan in scans} - {""}
            lines.append((language, split, len(scans), minutes, len(speakers) or "?"))
        return lines


def validate(
    rows: Sequence[Row], cores: int, scan_test_rows: bool = True, one_language: bool = False, skip_faulty: bool = False
) -> Validation:
    """Read the rows' audio, and find unreadable, silent and duplicate rows, overlapping splits and too little data.

    With `one_language`, that is enough, as it is for adding to a model. With `skip_faulty`, a row that cannot be read
    or is a duplicate is no fault: it is `skipped`, and has no scan.
    """
    report = Validation([])
    wanted = [row for row in rows if scan_test_rows or row.split != "test"]
    for row, result, warning in for_each_row(wanted, _scan, cores):
        report.scans.append(Scan(row, fault=str(result)) if isinstance(result, PhonolidError) else result)
        if warning:
            report.warnings.append(warning)
    first: dict[bytes, Scan] = {}
    for scan in report.scans:
        place = scan.row.place
        if scan.has_speech and (earlier := first.setdefault(scan.digest, scan)) is not scan:
            scan.fault = f"{place}: is a duplicate of {earlier.row.origin}"
        if scan.fault:
            (report.skipped if skip_faulty else report.faults).append(scan.fault)
        elif not scan.has_speech:
            report.warnings.append(f"{place}: holds no speech")
        if scan.channels > 1:
            report.warnings.append(
                f"{place}: {scan.channels} different channels share the label {scan.row.language!r}. "
                "If only one is in that language, choose it with --channel or a channel column."
            )
    if skip_faulty:
        report.scans = [scan for scan in report.scans if not scan.fault]
    split = {name: [row for row in rows if row.split == name] for name in ("train", "dev", "test")}
    report.faults += overlaps(split["train"], split["dev"], "dev")
    report.faults += overlaps(split["train"] + split["dev"], split["test"], "test")
    _check_amounts(report, one_language)
    return report


def _scan(row: Row, recording: Recording) -> Scan:
    scan, samples = Scan(row), hashlib.blake2b()
    for whole in channels_of(row, recording, default_detector()):
        scan.channels += 1
        scan.seconds += whole.end - whole.start
        for piece in pieces(whole.start, whole.end):
            sound = recording.sound(whole.channel, *piece)
            samples.update(sound.samples.tobytes())
            scan.speech_seconds += np.count_nonzero(sound.speech(default_detector())) / FRAMES_PER_SECOND
    scan.digest = samples.digest()
    return scan


def _check_amounts(report: Validation, one_language: bool) -> None:
    training = [scan for scan in report.scans if scan.row.split != "test"]
    if not training:
        return
    groups = find_groups([scan.row for scan in training])
    languages = defaultdict(list)
    for scan, group in zip(training, groups, strict=True):
        languages[scan.row.language].append((scan, group))
    if len(languages) < 2 and not one_language:
        report.faults.append(f"{training[0].row.origin}: training needs two languages or more")
    for language, members in languages.items():
        first_scan, _ = members[0]
        place = f"{first_scan.row.origin}: {language!r}"
        seconds = np.sum([scan.seconds for scan, _ in members if scan.has_speech and scan.row.split != "dev"])
        if seconds < LEAST_TRAINING_SECONDS:
            report.faults.append(
                f"{place} has too little data: {seconds:.0f} s to train on, of {LEAST_TRAINING_SECONDS} needed"
            )
        elif len({group for scan, group in members if scan.has_speech}) < 2:
            report.faults.append(f"{place} has too little data: one speaker or recording, of two needed to calibrate")
        elif seconds < 60 * _ADVISED_MINUTES:
            report.warnings.append(
                f"{place} has little data: {seconds:.0f} s, where {_ADVISED_MINUTES} minutes or more are advised"
            )
