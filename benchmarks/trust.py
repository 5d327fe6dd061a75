"""How a model's answers hold up: its calibration, and what channels, formats, levels and music do to them.

`answered` is the share with a language or `unknown`. `accuracy` and `confidence`, the mean top
probability, are over those. `same` is the share whose likeliest language is that of the plain clip.
"""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import soundfile
from tabulate import tabulate
from threadpoolctl import threadpool_limits

from benchmarks.speech import SPEECH
from phonolid import Model
from phonolid.audio.sound import Sound
from phonolid.core.parallel import in_processes
from phonolid.core.randomness import seeded
from phonolid.corpus.cutting import make_segments
from phonolid.corpus.data import read_data
from phonolid.corpus.labels import language_of
from phonolid.corpus.segments import sounds
from phonolid.inference.answer import Answer
from tools.non_speech import KINDS, RATE, non_speech


def conditions(model: Model) -> dict[str, Callable[[Sound], Answer]]:
    """For each condition by name, a function that changes a clip in that way and identifies it."""

    def direct(change: Callable[[Sound], Sound]) -> Callable[[Sound], Answer]:
        def identify(sound: Sound) -> Answer:
            changed = change(sound)
            return model.identify(changed.samples, changed.rate)[0]

        return identify

    def saved(suffix: str, rate: int, subtype: str, gain: float = 1) -> Callable[[Sound], Answer]:
        def identify(sound: Sound) -> Answer:
            with tempfile.NamedTemporaryFile(suffix=suffix) as file:
                soundfile.write(file.name, np.clip(gain * sound.at(rate), -1, 1), rate, subtype)
                return model.identify(file.name)[0]

        return identify

    def middle_second(sound: Sound) -> Sound:
        start = max(0, (len(sound.samples) - sound.rate) // 2)
        return Sound(sound.samples[start : start + sound.rate], sound.rate)

    def after_other_sound(sound: Sound) -> Sound:
        random = seeded(str(len(sound.samples)))
        before = Sound(non_speech(str(random.choice(np.array(list(KINDS)))), 40, random), RATE).at(sound.rate)
        return Sound(np.concatenate([before, sound.samples]), sound.rate)

    return {
        "whole clip": direct(lambda sound: sound),
        "middle second": direct(middle_second),
        "8 kHz mu-law": saved(".wav", 8000, "ULAW"),
        "48 kHz MP3": saved(".mp3", 48000, "MPEG_LAYER_III"),
        "30 dB quieter, 16 bits": saved(".flac", 16000, "PCM_16", 10**-1.5),
        "after 40 s of non-speech": direct(after_other_sound),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="from `phonolid train`")
    parser.add_argument("--manifest", type=Path, default=SPEECH / "cv12.tsv")
    parser.add_argument("--cores", type=int, default=2)
    options = parser.parse_args()
    segments = make_segments([row for row in read_data(options.manifest) if row.split != "train"], None)
    clips = list(sounds(segments))
    truth = np.array([language_of(segment.language) for segment in segments])
    table = []
    plain = None
    for name, identify in conditions(Model.load(options.model)).items():
        answers = list(in_processes(identify, clips, options.cores))
        tops = [next(iter(answer.probabilities.items()), ("", 0.0)) for answer in answers]
        likeliest, confidence = (np.array(column) for column in zip(*tops, strict=True))
        if plain is None:
            plain = likeliest
        answered = likeliest != ""
        unknown = np.array([answer.status == "unknown" for answer in answers])
        shares = (answered, (likeliest == truth)[answered], confidence[answered], unknown, likeliest == plain)
        table.append([name, *(100 * share.mean() for share in shares)])
    print(tabulate(table, ["per cent", "answered", "accuracy", "confidence", "unknown", "same"], "github", ".1f"))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
