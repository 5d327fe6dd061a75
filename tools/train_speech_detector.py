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

# In the order of `KINDS`.
_KIND_SHARES = (0.1, 0.14, 0.05, 0.13, 0.03, 0.08, 0.47)
_VOICES = ("m1", "m2", "m3", "m5", "m7", "f1", "f2", "f4", "klatt", "klatt2", "croak", "steph")
_LABELLER = EnergyDetectorSettings(threshold=0.4, range_db=32, margin_frames=0).prepare()
_LONGEST_PAUSE_FRAMES = 24
_EPOCHS = 11
# After these, the learning rate halves with each epoch.
_FULL_RATE_EPOCHS = 6


def synthetic_speech(random: Generator) -> Floats:
    """A few random words in one of eSpeak's voices."""
    language = random.choice(list(WORDS))
    espeak.use_voice(f"{language}+{random.choice(_VOICES)}")
    text = " ".join(random.choice(WORDS[language].split(), random.integers(3, 12)))
    words_per_minute, pitch, seed = random.integers([120, 25, 1], [210, 75, 999]).tolist()
    return Sound(espeak.speak(text, words_per_minute, pitch, seed), espeak.SAMPLE_RATE).at(RATE)


def other_sound(seconds: float, random: Generator) -> Floats:
    """Non-speech of a random kind."""
    return non_speech(random.choice(list(KINDS), p=_KIND_SHARES), seconds, random)


def utterance(clean: Floats, random: Generator) -> tuple[Floats, Mask]:
    """Speech as it might reach us, with a label for each sample."""
    clean = Sound(clean, round(RATE * random.choice([1, 1, 0.85, 1.15]))).at(RATE)
    reach = _LONGEST_PAUSE_FRAMES // 2
    # Widening and then narrowing closes the short pauses.
    flags = ~widened(~widened(_LABELLER.detect(Sound(clean, RATE)), reach), reach)
    labels = np.repeat(np.pad(flags, (1, 3)), RATE // FRAMES_PER_SECOND)[: len(clean)]
    if random.random() < 0.3 and len(clean) > 2 * RATE:
        length = int(RATE * random.uniform(0.4, 1.6))
        start = random.integers(len(clean) - length)
        cut = slice(start, start + length)
        clean, labels = clean[cut], labels[cut]
    samples = reverberated(clean, random, 0.5) if random.random() < 0.15 else clean
    samples = coloured(samples, random, random.choice([0, 1]))
    samples = 0.05 * samples / (samples.std() + 1e-9)
    seconds = len(samples) / RATE + 0.1
    if random.random() < 0.35:
        samples += non_speech("noise", seconds, random)[: len(samples)] * 10 ** (-random.uniform(2, 25) / 20)
    if random.random() < 0.2:
        samples += other_sound(seconds, random)[: len(samples)] * 10 ** (-random.uniform(8, 25) / 20)
    return samples, labels


def scene(clips: list[Floats], random: Generator) -> tuple[Floats, Mask]:
    """The detector's features and the labels for a sample of the steps of a few sounds in a row."""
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
    features = detector_features((telephone(sound) if random.random() < 0.3 else sound).samples)
    truth = np.concatenate([labels for _, labels in parts])[STEP // 2 :: STEP]
    kept = np.flatnonzero(random.random(len(truth)) < 0.4)
    return features[kept], truth[kept]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifests", type=Path, nargs="+", help="their test rows are left alone")
    parser.add_argument("--scenes", type=int, default=30_000)
    options = parser.parse_args()
    rows = [row for manifest in options.manifests for row in read_manifest(manifest) if row.split != "test"]
    clips = [sound.at(RATE)[: 8 * RATE] for sound in sounds(make_segments(rows, None))]
    random = np.random.default_rng(0)
    scenes = (scene(clips, random) for _ in range(options.scenes))
    features, labels = map(np.concatenate, zip(*scenes, strict=True))
    mean, spread = features.mean(axis=0), features.std(axis=0)
    features -= mean
    features /= spread
    network = MLPClassifier((128, 48), alpha=0.01, batch_size=512, random_state=0, verbose=True)
    for epoch in range(_EPOCHS):
        if epoch >= _FULL_RATE_EPOCHS:
            # scikit-learn has no schedule for Adam.
            network._optimizer.learning_rate_init /= 2
        network.partial_fit(features, labels, classes=[False, True])
    layers = [np.vstack(layer) for layer in zip(network.coefs_, network.intercepts_, strict=True)]
    # The first layer takes over the standardisation.
    layers[0][:-1] /= spread[:, None]
    layers[0][-1] -= mean @ layers[0][:-1]
    np.savez(WEIGHTS, *layers)


if __name__ == "__main__":
    main()
