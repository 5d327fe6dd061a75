"""Trains the check that tells recorded non-speech from speech on Whisper base's pooled frames."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.random import Generator
from sklearn.linear_model import LogisticRegression

from benchmarks.speech import SPEECH, non_speech_paths, read_clip, shuffled
from phonolid.audio.augmentation import augment
from phonolid.audio.sound import Sound
from phonolid.audio.speech.energy import EnergyDetectorSettings
from phonolid.audio.speech.learned import default_detector
from phonolid.classifiers.non_speech import FRAMES, WEIGHTS, NonSpeechCheck
from phonolid.core.records import Floats
from phonolid.corpus.manifest import read_manifest
from tools.train_speech_detector import RATE as SYNTHETIC_RATE
from tools.train_speech_detector import at_speed, synthetic_speech

_RATE = FRAMES.audio_rate
_SPEECH_CLIPS, _SYNTHETIC_CLIPS, _TAKES_OF_A_SOUND = 1600, 150, 8
_LEAST_FRAMES = 25
# Sounds unlike those that were learned lie near 0, and even speech under loud music lies far lower.
_LEAST_LOG_ODDS = -1.5


def varied(samples: Floats, random: Generator) -> Sound:
    """A stretch of a clip at another speed, and half of the time through a room, noise or a codec."""
    samples = at_speed(samples, np.exp(random.uniform(-0.25, 0.3)))
    length = int(_RATE * random.choice([1, 1.5, 3, 5]))
    # Some clips are mostly silence, so the stretch is laid over a loud moment.
    loud = random.choice(np.flatnonzero(np.abs(samples) >= 0.3 * np.abs(samples).max()))
    first = max(0, int(loud - random.integers(length)))
    sound = Sound(samples[first : first + length], _RATE)
    return augment(sound, "mixed", random) if random.random() < 0.5 else sound


def speech_examples(speech: list[Floats], other: list[Floats], random: Generator) -> Iterator[Sound]:
    """Speech, of which half has one of the other sounds beneath it, up to as loud as itself."""
    for samples in speech:
        if random.random() < 0.5:
            beneath = np.resize(other[random.integers(len(other))], len(samples))
            gain = 10 ** (-random.uniform(0, 15) / 20) * samples.std() / (beneath.std() + 1e-9)
            samples = samples + np.float32(gain) * beneath
        yield varied(samples, random)


def fit_check(speech: list[Floats], other: list[Floats]) -> NonSpeechCheck:
    """The check, from the samples of clips of speech and of other sounds."""
    random, encoder = np.random.default_rng(0), FRAMES.prepare()
    synthetic = [Sound(synthetic_speech(random), SYNTHETIC_RATE).at(_RATE) for _ in range(_SYNTHETIC_CLIPS)]
    examples = {
        False: speech_examples([*speech, *synthetic], other, random),
        True: (varied(samples, random) for samples in other * _TAKES_OF_A_SOUND),
    }
    # The speech detector has learned these very sounds, so their loud parts stand for what it would let through.
    detectors = {False: default_detector(), True: EnergyDetectorSettings().prepare()}
    vectors, labels = [], []
    for is_other, sounds in examples.items():
        for sound in sounds:
            frames = encoder.frame_format.without_padding(encoder.frames(sound, sound.speech(detectors[is_other])))
            if len(frames) >= _LEAST_FRAMES:
                vectors.append(frames.mean(axis=0))
                labels.append(is_other)
    fitted = LogisticRegression(C=0.1, max_iter=2000).fit(vectors, labels)
    return NonSpeechCheck(weights=fitted.coef_[0].astype(np.float32), bias=fitted.intercept_[0] - _LEAST_LOG_ODDS)


def read_speech(folder: Path) -> list[Floats]:
    rows = shuffled([row for row in read_manifest(folder / "world.tsv") if row.split == "train"])
    return [read_clip(row.path).at(_RATE) for row in rows[:_SPEECH_CLIPS]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speech", type=Path, default=SPEECH, help="has world.tsv and non-speech.tsv")
    folder = parser.parse_args().speech
    other = [read_clip(path).at(_RATE) for path in non_speech_paths(folder, "train")]
    np.savez(WEIGHTS, **dict(fit_check(read_speech(folder), other)))


if __name__ == "__main__":
    main()
