"""The timeline on spliced clips with turns of 3 to 15 s: the share of the speech that gets its own language."""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.speech import SPEECH, read_clip
from phonolid import Model
from phonolid.audio.sound import FRAMES_PER_SECOND, Sound
from phonolid.core.records import Floats
from phonolid.corpus.labels import language_of
from phonolid.corpus.manifest import Row, read_manifest

_RATE, _TURNS = 16000, 5
_STEP = _RATE // FRAMES_PER_SECOND


def turns(model: Model, rows: Sequence[Row], random: np.random.Generator) -> Iterator[tuple[str, Floats]]:
    """Turns that go back and forth between two languages. Each joins clips, without the silence around them."""
    by_language = defaultdict(list)
    for row in rows:
        by_language[language_of(row.language)].append(row)
    pair = random.choice(sorted(by_language), 2, replace=False).tolist()
    for turn in range(_TURNS):
        language, wanted = pair[turn % 2], round(random.uniform(3, 15) * FRAMES_PER_SECOND) * _STEP
        samples: Floats = np.zeros(0, np.float32)
        while len(samples) < wanted:
            clip = read_clip(by_language[language][random.integers(len(by_language[language]))].path)
            if len(spoken := np.flatnonzero(model.speech(clip))):
                trimmed = clip.at(_RATE)[spoken[0] * _STEP : spoken[-1] * _STEP]
                samples = np.append(samples, 0.05 * trimmed / trimmed.std())
        yield language, samples[:wanted]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--manifest", type=Path, default=SPEECH / "cv12.tsv")
    parser.add_argument("--split", default="test")
    parser.add_argument("--model", default="ready")
    parser.add_argument("--recordings", type=int, default=20)
    parser.add_argument("--among-all", action="store_true", help="do not limit the model to the manifest's languages")
    options = parser.parse_args()
    model, random = Model.load(options.model), np.random.default_rng(0)
    rows = [row for row in read_manifest(options.manifest) if row.split in (None, options.split)]
    languages = [] if options.among_all else sorted({language_of(row.language) for row in rows})
    right = heard = 0
    for _ in range(options.recordings):
        spoken, parts = zip(*turns(model, rows, random), strict=True)
        sound = Sound(np.concatenate(parts), _RATE)
        truth = np.repeat(spoken, [len(part) // _STEP for part in parts])
        found = np.full(len(truth), "", object)
        for span in model.identify(sound.samples, _RATE, timeline=True, languages=languages)[0].timeline or ():
            found[round(span.start * FRAMES_PER_SECOND) : round(span.end * FRAMES_PER_SECOND)] = span.language
        speech = model.speech(sound)
        right, heard = right + int(np.sum((found == truth) & speech)), heard + int(speech.sum())
    print(f"Rightly labelled: {100 * right / heard:.1f} % of {heard / FRAMES_PER_SECOND:.0f} s of speech")


if __name__ == "__main__":
    main()
