"""Our speech detector beside Silero's and the energy detector: how often each finds speech, in per cent.

Silero's ONNX model is run without PyTorch. Get it with `pip install --no-deps silero-vad`.
"""

import argparse
import importlib.util
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from tabulate import tabulate
from threadpoolctl import threadpool_limits

from benchmarks.speech import SPEECH
from phonolid.audio.augmentation import add_noise, telephone
from phonolid.audio.recording import Recording
from phonolid.audio.sound import FRAMES_PER_SECOND, Sound
from phonolid.audio.speech.energy import EnergyDetectorSettings, runs
from phonolid.audio.speech.learned import default_detector
from phonolid.corpus.cutting import make_segments
from phonolid.corpus.manifest import read_manifest
from phonolid.corpus.segments import sounds
from phonolid.features.encoder import open_session
from tools.non_speech import KINDS, RATE, non_speech


def silero() -> Callable[[Sound], bool]:
    """With its makers' defaults: a probability above 0.5, staying above 0.35, for a quarter of a second."""
    package = importlib.util.find_spec("silero_vad")
    if package is None or package.origin is None:
        raise SystemExit("Silero is missing: pip install --no-deps silero-vad")
    session = open_session((Path(package.origin).parent / "data/silero_vad.onnx").read_bytes())

    def finds_speech(sound: Sound) -> bool:
        samples, state, chances = np.pad(sound.at(16000), (64, 0)), np.zeros((2, 1, 128), np.float32), []
        for start in range(0, len(samples) - 576, 512):
            chance, state = session.run(
                None, {"input": samples[None, start : start + 576], "state": state, "sr": np.array(16000)}
            )
            chances.append(chance.item())
        return any(
            max(chances[first : max(first + 1, end - 7)]) > 0.5 and end - first >= 8
            for first, end in runs(np.array(chances) > 0.35)
        )

    return finds_speech


def loudest_second(sound: Sound) -> Sound:
    first = max(
        0,
        int(
            np.convolve(
                EnergyDetectorSettings(margin_frames=0).prepare().detect(sound), np.ones(FRAMES_PER_SECOND)
            ).argmax()
        )
        - 99,
    )
    return Sound(sound.cut(first, first + FRAMES_PER_SECOND).samples, sound.rate)


def material(manifest: Path, music: Path | None, sounds_of_a_kind: int) -> dict[str, list[Sound]]:
    random = np.random.default_rng(1)
    clips = list(sounds(make_segments([row for row in read_manifest(manifest) if row.split == "test"], None)))
    sets = {
        "speech": clips,
        "speech, 1 s": [loudest_second(clip) for clip in clips],
        "speech, telephone, 5 dB": [telephone(add_noise(clip, 5, random)) for clip in clips],
        **{
            f"{kind}, 40 s": [Sound(non_speech(kind, 40, random), RATE) for _ in range(sounds_of_a_kind)]
            for kind in KINDS
        },
    }
    for path in sorted(music.iterdir()) if music else []:
        with Recording(path) as recording:
            starts = range(0, int(recording.seconds) - 10, 10)
            sets.setdefault("recorded music, 10 s", []).extend(recording.sound(0, s, s + 10) for s in starts)
    return sets


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--manifest", type=Path, default=SPEECH / "cv12.tsv")
    parser.add_argument("--music", type=Path, help="a folder of recorded music without singing")
    parser.add_argument("--sounds", type=int, default=40, help="of each synthetic kind")
    options = parser.parse_args()
    detectors: dict[str, Callable[[Sound], bool]] = {
        "phonolid": lambda sound: bool(default_detector().detect(sound).any()),
        "Silero": silero(),
        "energy": lambda sound: bool(EnergyDetectorSettings().prepare().detect(sound).any()),
    }
    sets = material(options.manifest, options.music, options.sounds)
    audio_seconds = sum(sound.seconds for own in sets.values() for sound in own)
    columns: dict[str, list[object]] = {"audio": [*sets, "times real time"], "clips": [*map(len, sets.values()), ""]}
    for name, finds_speech in detectors.items():
        started = time.process_time()
        shares = [100 * np.mean([finds_speech(Sound(s.samples, s.rate)) for s in own]) for own in sets.values()]
        columns[name] = [*shares, audio_seconds / (time.process_time() - started)]
    print(tabulate(columns, "keys", "github", floatfmt=".1f"))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
