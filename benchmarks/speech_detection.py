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
from phonolid.pretrained.runtime import open_session
from tools.non_speech import KINDS, RATE, non_speech

# Silero reads steps of 512 samples, each with the 64 before it. Eight steps are a quarter of a second.
_SILERO_RATE = 16000
_SILERO_STEP = 512
_SILERO_CONTEXT = 64
_SILERO_LEAST_STEPS = 8


def silero() -> Callable[[Sound], bool]:
    """A function that tells whether Silero finds speech in a sound.

    It has its makers' defaults: a probability above 0.5, staying above 0.35, for a quarter of a second.
    """
    package = importlib.util.find_spec("silero_vad")
    if package is None or package.origin is None:
        raise SystemExit("Silero is missing: pip install --no-deps silero-vad")
    session = open_session((Path(package.origin).parent / "data/silero_vad.onnx").read_bytes())

    def finds_speech(sound: Sound) -> bool:
        samples = np.pad(sound.at(_SILERO_RATE), (_SILERO_CONTEXT, 0))
        window = _SILERO_CONTEXT + _SILERO_STEP
        state = np.zeros((2, 1, 128), np.float32)
        posteriors = []
        for start in range(0, len(samples) - window, _SILERO_STEP):
            inputs = {"input": samples[None, start : start + window], "state": state, "sr": np.array(_SILERO_RATE)}
            posterior, state = session.run(None, inputs)
            posteriors.append(posterior.item())
        return any(
            end - first >= _SILERO_LEAST_STEPS and max(posteriors[first : end - _SILERO_LEAST_STEPS + 1]) > 0.5
            for first, end in runs(np.array(posteriors) > 0.35)
        )

    return finds_speech


def loudest_second(sound: Sound) -> Sound:
    """The second of a sound in which the energy detector marks the most frames."""
    is_loud = EnergyDetectorSettings(margin_frames=0).prepare().detect(sound)
    last = int(np.convolve(is_loud, np.ones(FRAMES_PER_SECOND)).argmax())
    first = max(0, last - FRAMES_PER_SECOND + 1)
    return Sound(sound.cut(first, first + FRAMES_PER_SECOND).samples, sound.rate)


def sound_sets(manifest: Path, music: Path | None, sounds_of_a_kind: int) -> dict[str, list[Sound]]:
    """The sounds to run the detectors on, by their row of the table."""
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
    if music:
        for path in sorted(music.iterdir()):
            with Recording(path) as recording:
                starts = range(0, int(recording.seconds) - 10, 10)
                excerpts = [recording.sound(0, start, start + 10) for start in starts]
            sets.setdefault("recorded music, 10 s", []).extend(excerpts)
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
    sets = sound_sets(options.manifest, options.music, options.sounds)
    audio_seconds = sum(clip.seconds for clips in sets.values() for clip in clips)
    columns: dict[str, list[object]] = {"audio": [*sets, "times real time"], "clips": [*map(len, sets.values()), ""]}
    for name, finds_speech in detectors.items():
        started = time.process_time()
        shares = []
        for clips in sets.values():
            # A new `Sound` has nothing cached by an earlier detector.
            shares.append(100 * np.mean([finds_speech(Sound(clip.samples, clip.rate)) for clip in clips]))
        columns[name] = [*shares, audio_seconds / (time.process_time() - started)]
    print(tabulate(columns, "keys", "github", floatfmt=".1f"))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
