"""Trains the speech detector on speech against non-speech, both recorded and synthetic.

Its labels are model-labelled: the energy detector marks the speech before anything is mixed in.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator
from scipy.signal import fftconvolve
from sklearn.neural_network import MLPClassifier

from benchmarks.speech import SPEECH, non_speech_paths, read_clip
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
_RECORDED_SHARE = 0.45
# The highest stands in for children's voices, which a crying baby must not drag over to non-speech.
_SPEECH_SPEEDS = (1, 1, 1, 0.85, 1.15, 1.35)
_SOUND_SPEED_RANGE = (0.6, 1.6)
_LABELLER = EnergyDetectorSettings(threshold=0.4, range_db=32, margin_frames=0).prepare()
_LONGEST_PAUSE_FRAMES = 24
_EPOCHS = 11
# After these, the learning rate halves with each epoch.
_FULL_RATE_EPOCHS = 6


def synthetic_speech(random: Generator) -> Floats:
    """A few random words in one of eSpeak's voices."""
    language = str(random.choice(np.array(list(WORDS))))
    espeak.use_voice(f"{language}+{random.choice(_VOICES)}")
    text = " ".join(random.choice(WORDS[language].split(), random.integers(3, 12)))
    words_per_minute, pitch, seed = random.integers([120, 25, 1], [210, 75, 999]).tolist()
    return Sound(espeak.speak(text, words_per_minute, pitch, seed), espeak.SAMPLE_RATE).at(RATE)


@dataclass(frozen=True)
class Recordings:
    """The samples at RATE of recorded `speech`, of `non_speech`, and of the impulse responses of `rooms`."""

    speech: list[Floats]
    non_speech: list[Floats]
    rooms: list[Floats]


def pick(clips: list[Floats], random: Generator) -> Floats:
    return clips[random.integers(len(clips))]


def at_speed(samples: Floats, speed: float) -> Floats:
    return Sound(samples, round(RATE * speed)).at(RATE)


def levelled(samples: Floats) -> Floats:
    return 0.05 * samples / (samples.std() + 1e-9)


def perhaps_in_a_room(samples: Floats, rooms: list[Floats], random: Generator) -> Floats:
    """The samples as they are, or with synthetic reverberation, or at a random distance in a measured room."""
    draw = random.random()
    if draw < 0.12:
        return reverberated(samples, random, 0.5)
    if draw < 0.27:
        response = pick(rooms, random)
        response = response[np.abs(response).argmax() :]
        distant = fftconvolve(samples, response)[: len(samples)]
        return levelled(samples) + random.uniform(0.2, 2) * levelled(distant)
    return samples


def recorded_sound(recordings: Recordings, seconds: float, random: Generator) -> Floats:
    """A stretch of recorded non-speech. There are few clips, so each is varied in speed, colour and room."""
    samples = at_speed(pick(recordings.non_speech, random), np.exp(random.uniform(*np.log(_SOUND_SPEED_RANGE))))
    # Some clips are mostly silence, so the stretch is laid over a loud moment.
    loud = random.choice(np.flatnonzero(np.abs(samples) >= 0.3 * np.abs(samples).max()))
    length = int(seconds * RATE)
    samples = np.resize(np.roll(samples, random.integers(length) - loud), length)
    return levelled(
        coloured(perhaps_in_a_room(samples, recordings.rooms, random), random, float(random.choice([0, 1])))
    )


def other_sound(recordings: Recordings, seconds: float, random: Generator) -> Floats:
    """Non-speech of a random kind."""
    if random.random() < _RECORDED_SHARE:
        return recorded_sound(recordings, seconds, random)
    return non_speech(str(random.choice(np.array(list(KINDS)), p=_KIND_SHARES)), seconds, random)


def utterance(clean: Floats, recordings: Recordings, random: Generator) -> tuple[Floats, Mask]:
    """Speech as it might reach us, with a label for each sample."""
    clean = at_speed(clean, random.choice(_SPEECH_SPEEDS))
    reach = _LONGEST_PAUSE_FRAMES // 2
    # Widening and then narrowing closes the short pauses.
    flags = ~widened(~widened(_LABELLER.detect(Sound(clean, RATE)), reach), reach)
    labels = np.repeat(np.pad(flags, (1, 3)), RATE // FRAMES_PER_SECOND)[: len(clean)]
    if random.random() < 0.3 and len(clean) > 2 * RATE:
        length = int(RATE * random.uniform(0.4, 1.6))
        start = random.integers(len(clean) - length)
        cut = slice(start, start + length)
        clean, labels = clean[cut], labels[cut]
    samples = levelled(
        coloured(perhaps_in_a_room(clean, recordings.rooms, random), random, float(random.choice([0, 1])))
    )
    seconds = len(samples) / RATE + 0.1
    if random.random() < 0.35:
        samples += non_speech("noise", seconds, random)[: len(samples)] * 10 ** (-random.uniform(2, 25) / 20)
    if random.random() < 0.3:
        samples += other_sound(recordings, seconds, random)[: len(samples)] * 10 ** (-random.uniform(6, 25) / 20)
    return samples, labels


def scene(recordings: Recordings, random: Generator) -> tuple[Floats, Mask]:
    """The detector's features and the labels for a sample of the steps of a few sounds in a row."""
    parts = []
    for _ in range(random.integers(1, 4)):
        if random.random() < 0.42:
            clean = synthetic_speech(random) if random.random() < 0.15 else pick(recordings.speech, random)
            samples, labels = utterance(clean, recordings, random)
        else:
            samples = other_sound(recordings, random.uniform(0.5, 5), random)
            samples += random.choice([0, 0, 0.01, 0.1, 0.4]) * non_speech("noise", 5, random)[: len(samples)]
            labels = np.zeros(len(samples), bool)
        parts.append((samples * 10 ** random.uniform(-0.6, 0.6), labels))
    sound = Sound(np.concatenate([samples for samples, _ in parts]).astype(np.float32), RATE)
    features = detector_features((telephone(sound) if random.random() < 0.3 else sound).samples)
    truth = np.concatenate([labels for _, labels in parts])[STEP // 2 :: STEP]
    kept = np.flatnonzero(random.random(len(truth)) < 0.4)
    return features[kept], truth[kept]


def read_recordings(folder: Path) -> Recordings:
    """All that is for training in a folder with world.tsv, non-speech.tsv and rooms/."""
    rows = [row for row in read_manifest(folder / "world.tsv") if row.split == "train"]
    return Recordings(
        speech=[sound.at(RATE)[: 8 * RATE].copy() for sound in sounds(make_segments(rows, None))],
        non_speech=[read_clip(path).at(RATE) for path in non_speech_paths(folder, "train")],
        rooms=[read_clip(path).at(RATE) for path in sorted(folder.glob("rooms/*.flac"))],
    )


def fit_layers(recordings: Recordings, count: int) -> list[Floats]:
    """The network's matrices, each with its biases as its last row, from so many scenes."""
    random = np.random.default_rng(0)
    scenes = (scene(recordings, random) for _ in range(count))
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
    return layers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speech", type=Path, default=SPEECH, help="has world.tsv, non-speech.tsv and rooms/")
    parser.add_argument("--scenes", type=int, default=30_000)
    options = parser.parse_args()
    np.savez(WEIGHTS, *fit_layers(read_recordings(options.speech), options.scenes))


if __name__ == "__main__":
    main()
