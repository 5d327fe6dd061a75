"""Telephone-rate recordings of any length, made by joining, repeating and perturbing real clips."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import soundfile

from phonolid.audio.recording import Recording
from phonolid.audio.sound import Sound
from phonolid.audio.tracks import regrouped
from phonolid.core.files import write_table
from phonolid.core.records import Floats
from phonolid.corpus.cutting import make_segments
from phonolid.corpus.data import read_data
from phonolid.corpus.manifest import Row
from phonolid.corpus.segments import sounds
from phonolid.corpus.table import read_table

SPEECH = Path(__file__).parents[2] / "shared/speech"
RATE = 8000

# A language's speakers are dealt into so many households, and the last is for the test.
_HOUSEHOLDS = 9
_CLIPS_A_HOUSEHOLD = 60
_MOST_CLIPS_DECODED = 500


def shuffled(rows: Sequence[Row]) -> list[Row]:
    """The rows in a fixed random order, for samples. Every nth row could fall in step with a manifest's order."""
    return [rows[number] for number in np.random.default_rng(0).permutation(len(rows))]


def read_clip(path: str | Path) -> Sound:
    """The whole of a recording's first channel."""
    with Recording(Path(path)) as recording:
        return recording.sound(0, 0, recording.seconds)


def write_clips(folder: Path, manifest: Path, count: int, seconds: float) -> list[Path]:
    """Write `count` WAV files of so many seconds from a manifest's speech, and return their paths."""
    paths = [folder / f"{number:06}.wav" for number in range(count)]
    folder.mkdir(parents=True, exist_ok=True)
    decoded = itertools.cycle(_decoded(shuffled(read_data(manifest))[:_MOST_CLIPS_DECODED]))
    for path, samples in zip(paths, regrouped(decoded, round(seconds * RATE)), strict=False):
        soundfile.write(path, samples, RATE)
    return paths


def write_calls(folder: Path, manifest: Path, hours: float, minutes: float) -> Path:
    """A manifest of that many hours of two-channel mu-law calls to train on, and an eighth as many to test."""
    listing = folder / "calls.tsv"
    if listing.exists():
        return listing
    folder.mkdir(parents=True, exist_ok=True)
    by_language = defaultdict(list)
    for row in read_data(manifest):
        by_language[row.language].append(row)
    random = np.random.default_rng(0)
    lines = []
    for language, rows in by_language.items():
        speakers = sorted({row.speaker for row in rows})
        calls = round(60 * hours / minutes / len(by_language))
        shares = [*map(len, np.array_split(range(calls), _HOUSEHOLDS - 1)), max(1, calls // 8)]
        for household, share in enumerate(shares):
            if not share:
                continue
            members = set(speakers[household::_HOUSEHOLDS])
            clips = list(_decoded([row for row in rows if row.speaker in members][:_CLIPS_A_HOUSEHOLD]))
            for number in range(share):
                name = f"{language}-{household}-{number}.wav"
                soundfile.write(folder / name, _call(clips, minutes, random), RATE, "ULAW")
                split = "test" if household == _HOUSEHOLDS - 1 else "train"
                lines.append((name, language, f"{language}-{household}", split))
    write_table(listing, ["path", "language", "speaker", "split"], lines)
    return listing


def _call(clips: Sequence[Floats], minutes: float, random: np.random.Generator) -> Floats:
    """A call, as (samples, 2). The sides take turns, each at a speed and level of its own, over a noisy line."""
    call = 0.002 * (random.random((round(60 * minutes * RATE), 2), np.float32) - 0.5)
    # Taking a clip to be at another rate changes its speed.
    rates = 100 * random.integers(72, 89, 2)
    gains = random.uniform(0.2, 0.7, 2)
    position = 0
    for side in itertools.cycle((0, 1)):
        turn = Sound(clips[int(random.integers(len(clips)))], int(rates[side])).at(RATE)[: len(call) - position]
        call[position : position + len(turn), side] += np.float32(gains[side]) * turn
        position += len(turn)
        if position >= len(call):
            break
    return call


def _decoded(rows: Iterable[Row]) -> Iterator[Floats]:
    return (sound.at(RATE) for row in rows for sound in sounds(make_segments([row], None)))


def non_speech_paths(folder: Path, split: str) -> list[Path]:
    """The recordings of one split of the folder's non-speech.tsv, a table that has no languages."""
    table = read_table(folder / "non-speech.tsv", ["path", "split"])
    rows = [dict(zip(table.columns, cells, strict=True)) for _, cells in table.rows]
    return [folder / row["path"] for row in rows if row["split"] == split]
