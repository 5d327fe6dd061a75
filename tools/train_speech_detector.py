"""Trains the speech detector on recorded and synthetic speech against synthetic non-speech.

Its labels are model-labelled: the energy detector marks the speech before anything is mixed in.
"""

import argparse
from pathlib import Path

import numpy as np
from numpy.random import Generator
from sklearn.neural_network import MLPClassifier

from local.toy_words import WORDS
from phonolid.audio.augmentation import telephone
from phonolid.audio.sound import FRAMES_PER_SECOND, Sound
from phonolid.audio.speech.energy import EnergyDetectorSettings, widened
from phonolid.audio.speech.features import RATE, STEP, detector_features
from phonolid.audio.speech.learned import WEIGHTS
from phonolid.core.records import Floats, Mask
from phonolid.corpus.cutting import make_segments
from phonolid.corpus.manifest import read_manifest
from phonolid.corpus.segments import sounds
from phonolid.phonotactics import espeak
from tools.non_speech import KINDS, coloured, non_speech, reverberated

_KIND_SHARES = (0.1, 0.14, 0.05, 0.13, 0.03, 0.08, 0.47)
_VOICES = ("m1", "m2", "m3", "m5", "m7", "f1", "f2", "f4", "klatt", "klatt2", "croak", "steph")
_LABELLER = EnergyDetectorSettings(threshold=0.4, range_db=32, margin_frames=0).prepare()
_LONGEST_PAUSE_FRAMES = 24


def synthetic_speech(random: Generator) -> Floats:
    language = random.choice(list(WORDS))
    espeak.use_voice(f"{language}+{random.choice(_VOICES)}")
    text = " ".join(random.choice(WORDS[language].split(), random.integers(3, 12)))
    return Sound(espeak.speak(text, *random.integers([120, 25, 1], [210, 75, 999]).tolist()), espeak.SAMPLE_RATE).at(
        RATE
    )


def other_sound(seconds: float, random: Generator) -> Floats:
    return non_speech(random.choice(list(KINDS), p=_KIND_SHARES), seconds, random)


def utterance(clean: Floats, random: Generator) -> tuple[Floats, Mask]:
    """Speech as it might reach us, with a label for each sample."""
    clean = Sound(clean, round(RATE * random.choice([1, 1, 0.85, 1.15]))).at(RATE)
    reach = _LONGEST_PAUSE_FRAMES // 2
    flags = ~widened(~widened(_LABELLER.detect(Sound(clean, RATE)), reach), reach)
    labels = np.repeat(np.pad(flags, (1, 3)), RATE // FRAMES_PER_SECOND)[: len(clean)]
    if random.random() < 0.3 and len(clean) > 2 * RATE:
        length = int(RATE * random.uniform(0.4, 1.6))
        cut = slice(start := random.integers(len(clean) - length), start + length)
        clean, labels = clean[cut], labels[cut]
    samples = reverberated(clean, random, 0.5) if random.random() < 0.15 else clean
    samples = 0.05 * (samples := coloured(samples, random, random.choice([0, 1]))) / (samples.std() + 1e-9)
    seconds = len(samples) / RATE + 0.1
    if random.random() < 0.35:
        samples += non_speech("noise", seconds, random)[: len(samples)] * 10 ** (-random.uniform(2, 25) / 20)
    if random.random() < 0.2:
        samples += other_sound(seconds, random)[: len(samples)] * 10 ** (-random.uniform(8, 25) / 20)
    return samples, labels


def scene(clips: list[Floats], random: Generator) -> tuple[Floats, Mask]:
    """A few sounds in a row. Returns the cues and the label of some of its steps."""
    parts = []
    for _ in range(random.integers(1, 4)):
        if random.random() < 0.42:
            clean = synthetic_speech(random) if random.random() < 0.15 else clips[random.integers(len(clips))]
            samples, labels = utterance(clean, random)
        else:
            samples = other_sound(random.uniform(0.5, 5), random)
            samples += random.choice([0, 0, 0.01, 0.1, 0.4]) * non_speech("noise", 5, random)[: len(samples)]
            labels = np.zeros(len(samples), bool)
        parts.append((samples * 10 ** random.uniform(-0.6, 0.6), labels))
    sound = Sound(np.concatenate([samples for samples, _ in parts]).astype(np.float32), RATE)
    cues = detector_features((telephone(sound) if random.random() < 0.3 else sound).samples)
    truth = np.concatenate([labels for _, labels in parts])[STEP // 2 :: STEP]
    kept = np.flatnonzero(random.random(len(truth)) < 0.4)
    return cues[kept], truth[kept]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifests", type=Path, nargs="+", help="their test rows are left alone")
    parser.add_argument("--scenes", type=int, default=30_000)
    options = parser.parse_args()
    rows = [row for manifest in options.manifests for row in read_manifest(manifest) if row.split != "test"]
    clips = [sound.at(RATE)[: 8 * RATE] for sound in sounds(make_segments(rows, None))]
    random = np.random.default_rng(0)
    cues, labels = map(np.concatenate, zip(*(scene(clips, random) for _ in range(options.scenes)), strict=True))
    mean, spread = cues.mean(axis=0), cues.std(axis=0)
    cues -= mean
    cues /= spread
    network = MLPClassifier((128, 48), alpha=0.01, batch_size=512, random_state=0, verbose=True)
    for epoch in range(11):
        if epoch >= 6:
            # scikit-learn has no schedule for Adam.
            network._optimizer.learning_rate_init /= 2
        network.partial_fit(cues, labels, classes=[False, True])
    layers = [np.vstack(layer) for layer in zip(network.coefs_, network.intercepts_, strict=True)]
    layers[0][:-1] /= spread[:, None]
    layers[0][-1] -= mean @ layers[0][:-1]
    np.savez(WEIGHTS, *layers)


if __name__ == "__main__":
    main()
