"""Writes a miniature of each corpus in its true layout, and a config.yaml that runs the NIST recipes on them.

The speech is eSpeak reading numbers, and a near voice stands in for a dialect that it lacks. Results on it show
that the chain works, and nothing else. Run Snakemake in FOLDER afterwards.
"""

import argparse
import itertools
import tarfile
from collections.abc import Iterator
from pathlib import Path

import miniature_keys
import numpy as np
import soundfile
import yaml

from phonolid.audio.augmentation import add_noise, telephone
from phonolid.audio.sound import Sound
from phonolid.core.files import write_lines
from phonolid.core.randomness import seeded
from phonolid.core.records import Floats
from phonolid.corpus.importers import callfriend, lre07_train, ogi
from phonolid.corpus.labels import within
from phonolid.phonotactics import espeak

RATE = 8000
VOICES = {
    "arabic": "ar", "bengali": "bn", "chinese.cantonese": "yue", "chinese.mandarin": "cmn", "chinese.min": "hak",
    "chinese.wu": "shn", "english": "en-us", "english.american.south": "en-029", "english.indian": "en-gb-scotland",
    "farsi": "fa", "french": "fr", "german": "de", "hindi": "hi", "hindustani": "hi", "hindustani.urdu": "ur",
    "indonesian": "id", "japanese": "ja", "korean": "ko", "mandarin": "cmn", "russian": "ru", "spanish": "es",
    "spanish.caribbean": "es-419", "tamil": "ta", "thai": "th", "vietnamese": "vi",
}  # fmt: skip
SPEAKERS = ("m1", "f1", "m2", "f2", "m3", "f3", "m4", "f4", "m5", "f5", "m6", "m7")
LABELLED = ("en", "ge", "hi", "ja", "ma", "sp")
# The true seconds of each nominal duration. Thirty are ten here.
SECONDS = {3: 3, 10: 5, 30: 10}
PAUSE_MS = 300


class Studio:
    """Synthesises telephone speech into a folder. One generator serves all, so the order of the calls matters."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.random, self.numbers = folder, seeded("miniature"), itertools.count(4000)

    def phrases(self, language: str) -> Iterator[tuple[Floats, list[str]]]:
        """One new speaker's phrases without end, each as samples and its phones."""
        voice = f"{VOICES[within(language, VOICES) or language]}+{self.random.choice(SPEAKERS)}"
        rate, pitch = self.random.integers([150, 35], [200, 65]).tolist()
        while True:
            espeak.use_voice(voice)
            text = str(self.random.integers(11, 9999))
            sound = Sound(espeak.speak(text, rate, pitch, 1), espeak.SAMPLE_RATE)
            yield sound.at(RATE), [phone for word in espeak.pronounce(text) for phone in word]

    def talk(self, language: str, seconds: float) -> Floats:
        """So many seconds of a new speaker, over the telephone."""
        samples, phrases = np.zeros(0, np.float32), self.phrases(language)
        while len(samples) < seconds * RATE:
            samples = np.concatenate([samples, np.zeros(RATE // 5, np.float32), next(phrases)[0]])
        return self.over_the_line(samples[: round(seconds * RATE)])

    def over_the_line(self, samples: Floats) -> Floats:
        """The samples with noise at an SNR of 15 to 30 dB, through a telephone channel."""
        return telephone(add_noise(Sound(samples, RATE), self.random.uniform(15, 30), self.random)).samples

    def path(self, name: str) -> Path:
        """The path of a file in the folder, with its parent folders made."""
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        return self.folder / name

    def sphere(self, name: str, *channels: Floats, coding: str = "ULAW") -> None:
        """Write the channels as a NIST SPHERE file."""
        soundfile.write(self.path(name), np.column_stack(channels), RATE, coding, format="NIST")


def write_callfriend(studio: Studio) -> None:
    """Write four calls of each variety of CallFriend."""
    for number, (prefix, language) in callfriend.VARIETIES.items():
        for portion in ("train", "train", "devtest", "evltest"):
            name = f"LDC96S{number}/data/{portion}/{prefix}_{next(studio.numbers)}.sph"
            sides = (studio.talk(language, 1 if portion == "evltest" else 14) for _ in "ab")
            # Some discs have their names in capitals.
            studio.sphere(f"callfriend/{name.upper() if prefix == 'ta' else name}", *sides)


def write_supplement(studio: Studio) -> None:
    """Write four sides for each language of the supplemental training data of LRE 2007."""
    for code, language in lre07_train.LABELS.items():
        for call, side in zip(range(1, 5), "abab", strict=True):
            name = f"LDC2009S05/data/lre07_tr/{code}/lre07_tr_{code}_{call:03}_{side}.sph"
            studio.sphere(name, studio.talk(language, 14))


def write_tests(studio: Studio) -> None:
    """Write the audio and the key of each of NIST's test sets.

    The first segment of each set is silent, as some that recognisers rejected may be.
    """
    for test in miniature_keys.TESTS:
        keys: dict[str, list[str]] = {}
        entries = itertools.product(test.labels.items(), range(test.calls), SECONDS)
        for number, ((label, language), call, nominal) in enumerate(entries):
            fields = {
                "n": number,
                "label": label,
                "seconds": nominal,
                "call": number // len(SECONDS),
                "side": "AB"[call % 2],
            }
            gain = 0 if number == 0 else 1
            samples = studio.talk(language, SECONDS[nominal]) * gain
            studio.sphere(test.audio.format(**fields), samples)
            keys.setdefault(test.key.format(**fields), list(test.comments)).append(test.line.format(**fields))
        for name, lines in keys.items():
            write_lines(studio.path(name), (f"{line}\r" for line in lines))


def write_ogi(studio: Studio) -> None:
    """Write the same stories in both editions of OGI: with phones, and with broad classes."""
    for code in LABELLED:
        language = ogi.LANGUAGES[code]
        for speaker in range(11, 17):
            parts, rows, start = [], [], 0
            for samples, phones in itertools.islice(studio.phrases(language), 8):
                onset, milliseconds = start + PAUSE_MS, 1000 * len(samples) // RATE
                edges = np.linspace(onset, onset + milliseconds, len(phones) + 1).astype(int)
                rows.append(f"{start} {edges[0]} .pau")
                rows += map("{} {} {}".format, edges[:-1], edges[1:], map(_worldbet, phones), strict=True)
                parts += [np.zeros(PAUSE_MS * RATE // 1000), samples[: (edges[-1] - edges[0]) * RATE // 1000]]
                start = edges[-1]
            audio = studio.over_the_line(np.concatenate(parts))
            header = ["MillisecondsPerFrame: 1.000000", "END OF HEADER"]
            name = f"{language}/1/{code.upper()}call-{speaker}-G.story-bt"
            soundfile.write(studio.path(f"LDC2006S35/cd0{1 + speaker % 2}/speech/{name}.wav"), audio, RATE, "PCM_16")
            write_lines(studio.path(f"LDC2006S35/cd01/labels/{name}.ptlola"), header + rows)
            name = f"{language}/01/{code}{speaker:03}stb"
            studio.sphere(f"LDC94S17/calls/{name}.wav", audio, coding="PCM_16")
            write_lines(studio.path(f"LDC94S17/seglola/{name}.seg"), [*header, *map(_broad, rows)])


def _broad(row: str) -> str:
    """A line of labels with a broad class in place of its phone. A pause stays as it is."""
    if "." in row:
        return row
    times = row.rpartition(" ")[0]
    return f"{times} {'VOC' if row[-1] in 'aeiou' else 'CON'}"


def _worldbet(phone: str) -> str:
    """An IPA phone in ASCII. These are not Worldbet's true symbols, but they are as awkward."""

    def in_ascii(letter: str) -> str:
        return letter if letter.isascii() else "&@^>:"[ord(letter) % 5] + chr(ord("A") + ord(letter) % 26)

    return "".join(map(in_ascii, phone))


def write_open_corpora(studio: Studio) -> None:
    """Write the same clips of two languages as Common Voice and as FLEURS."""
    for locale, code, language in (("de", "de_de", "german"), ("zh-TW", "cmn_hans_cn", "mandarin")):
        for split in ("train", "dev", "test"):
            clips, lines = [f"{next(studio.numbers)}" for _ in range(3)], ["client_id\tpath\tsentence\tgender"]
            archive = studio.path(f"fleurs/data/{code}/audio/{split}.tar.gz")
            with tarfile.open(archive, "w:gz") as packed:
                for clip in clips:
                    samples, wav = studio.talk(language, 4), archive.with_name(f"{clip}.wav")
                    soundfile.write(studio.path(f"cv-corpus/{locale}/clips/{clip}.mp3"), samples, RATE)
                    lines.append(f'speaker{clip}\t{clip}.mp3\tHe said: "one\t')
                    soundfile.write(wav, samples, RATE, "FLOAT")
                    packed.add(wav, f"{split}/{wav.name}")
                    wav.unlink()
            write_lines(studio.path(f"cv-corpus/{locale}/{split}.tsv"), lines)
            rows = (f"1\t{clip}.wav\tOne.\tone\to n e |\t32000\tMALE" for clip in clips)
            write_lines(studio.path(f"fleurs/data/{code}/{split}.tsv"), rows)


def write_config(folder: Path) -> None:
    """Write a config.yaml with the corpora's folders, and with sizes that so little speech can bear."""
    folders = {
        "callfriend": "callfriend",
        "ogi": "LDC2006S35",
        "lre03": "LDC2006S31",
        "lre05": "LDC2008S05",
        "lre07": "LDC2009S04",
        "lre07_key": "lre07_key.txt",
        "lre07_train": "LDC2009S05",
    }
    corpora = ("callfriend", "lre07-train", "lre05-train", "lre96", "lre03", "lre05", "lre07", "ogi")
    small = {"gaussians": 2, "iterations": 7, "least_phone_count": 4}
    recognisers = {f"{family}-{code}": small for family in ("ogi", "paper") for code in LABELLED} | {
        "ogi-neural": {"layers": 1, "width": 128, "bottleneck": 32},
        "paper-pooled": {"least_phone_count": 10, "iterations": 3, "gaussians": 2, "minutes": 5},
        "paper-asm": {"units": 110, "gaussians": 1, "minutes": 10},
    }
    config: dict[str, object] = {
        "folders": folders,
        "corpora": {name: {"shards": 1} for name in corpora},
        "recognisers": recognisers,
    }
    config["systems"] = {name: {"grammars": {"size": 12}} for name in ("exact-topt", "paper-topt", "paper-five-of")}
    (folder / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new or empty folder")
    folder = parser.parse_args().folder
    if folder.exists() and any(folder.iterdir()):
        parser.error(f"{folder} is not empty")
    studio = Studio(folder)
    for write in (write_callfriend, write_supplement, write_tests, write_ogi, write_open_corpora):
        write(studio)
    write_config(folder)
