"""Synthesises the toy corpus with eSpeak, as noisy telephone speech.

`languages` has five target languages, one of them in two dialects, and one that is only in the
test. `phones` and `words` are transcribed speech in two other languages, for the recognisers.
No voice is in two of training, test and recogniser speech.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile
from toy_words import WORDS

from phonolid.audio.augmentation import add_noise, telephone
from phonolid.audio.sound import Sound
from phonolid.core.files import write_table
from phonolid.core.randomness import seeded
from phonolid.phonotactics import espeak

TARGETS = {"de": "de", "en.gb": "en", "en.us": "en-us", "es": "es", "it": "it", "nl": "nl"}
OUT_OF_SET = {"pt": "pt"}
TRAINING_VOICES = ("m1", "m2", "m3", "f1", "f2", "Andy", "linda", "klatt")
TEST_VOICES = ("m4", "m6", "f3", "f5", "Michael", "Annie")
RECOGNISER_VOICES = ("m5", "m7", "m8", "f4", "klatt2", "steph", "paul", "belinda", "edward", "Denis")
TRAINING_SECONDS = 40
TEST_SECONDS = (3, 3, 3, 10, 30)
SENTENCES_A_VOICE = 14

# A manifest row, without its path, and its audio.
Entry = tuple[dict[str, str], Sound]


def sentence(language: str, split: str, random: np.random.Generator) -> str:
    """A sentence of random words. A third of the words occurs only in training, and a third only in the test."""
    words = WORDS[language.partition(".")[0]].split()
    left_out = {"train": 0, "test": 1}.get(split)
    allowed = [word for number, word in enumerate(words) if number % 3 != left_out]
    chosen = random.choice(allowed, random.integers(6, 12))
    return " ".join(chosen) + "."


def say(text: str, random: np.random.Generator) -> Sound:
    """The text in the current voice, at a random rate and pitch."""
    rate, pitch, seed = random.integers([145, 35, 1], [200, 65, 2**31]).tolist()
    return Sound(espeak.speak(text, rate, pitch, seed), espeak.SAMPLE_RATE)


def over_the_line(sound: Sound, random: np.random.Generator) -> Sound:
    """The sound with noise at an SNR of 5 to 20 dB, through a telephone channel."""
    return telephone(add_noise(sound, random.uniform(5, 20), random))


def talk(language: str, split: str, seconds: int, random: np.random.Generator) -> Sound:
    """So many seconds of sentences with pauses between, in the current voice and over the telephone."""
    samples = np.zeros(0, np.float32)
    while len(samples) < seconds * espeak.SAMPLE_RATE:
        pause = np.zeros(int(random.uniform(0.1, 0.5) * espeak.SAMPLE_RATE), np.float32)
        samples = np.concatenate([samples, pause, say(sentence(language, split, random), random).samples])
    return over_the_line(Sound(samples[: seconds * espeak.SAMPLE_RATE], espeak.SAMPLE_RATE), random)


def labelled(random: np.random.Generator) -> Iterator[Entry]:
    """The training and test recordings of the part `languages`."""
    for split, languages, voices, lengths in (
        ("train", TARGETS, TRAINING_VOICES, (TRAINING_SECONDS,)),
        ("test", TARGETS | OUT_OF_SET, TEST_VOICES, TEST_SECONDS),
    ):
        for language, base in languages.items():
            for voice in voices:
                espeak.use_voice(f"{base}+{voice}")
                for seconds in lengths:
                    row = {"language": language, "speaker": voice, "split": split, "duration": str(seconds)}
                    yield row, talk(language, split, seconds, random)


def transcribed(language: str, column: str, random: np.random.Generator) -> Iterator[Entry]:
    """Sentences to train a recogniser on, transcribed in the `column` "text" or "phones"."""
    for voice in RECOGNISER_VOICES:
        espeak.use_voice(f"{language}+{voice}")
        for _ in range(SENTENCES_A_VOICE):
            text = sentence(language, "all", random)
            phones = " ".join(phone for word in espeak.pronounce(text) for phone in word)
            row = {"language": language, "speaker": voice, column: text if column == "text" else phones}
            yield row, over_the_line(say(text, random), random)


def write_corpus(folder: Path, part: str, seed: int) -> None:
    """Write the audio and the manifest of one part: `languages`, `phones` or `words`."""
    random = seeded(f"{part} {seed}")
    entries = {
        "languages": labelled(random),
        "phones": transcribed("cs", "phones", random),
        "words": transcribed("fr", "text", random),
    }[part]
    (folder / "audio").mkdir(parents=True)
    rows = []
    for number, (row, sound) in enumerate(entries, start=1):
        rows.append({"path": f"audio/{number:04}.wav", **row})
        soundfile.write(folder / rows[-1]["path"], sound.samples, sound.rate, "PCM_16")
    write_table(folder / "manifest.tsv", list(rows[0]), (list(row.values()) for row in rows))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--part", choices=["languages", "phones", "words"], default="languages")
    parser.add_argument("--seed", type=int, default=0)
    write_corpus(**vars(parser.parse_args()))
