"""A model beside Whisper's own language detection, limited to the same languages: errors, then speed on one core.

It also checks our encoder's output against that of `transformers`. Needs `pip install .[peers]`.
"""

import argparse
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.speech import SPEECH, read_clip, shuffled
from benchmarks.timing import side_by_side
from phonolid import Model
from phonolid.audio.sound import Sound
from phonolid.corpus.data import read_data
from phonolid.corpus.labels import language_of


def peer_detectors(name: str, languages: list[str], clip: Sound) -> dict[str, Callable[[str], str | None]]:
    """Each peer's function from a path to a language. Our encoder is first checked on `clip`."""
    from benchmarks.whisper_peers import FasterWhisper, Whisper

    whisper, faster = Whisper(name, languages), FasterWhisper(name, languages)
    whisper.check_encoder(clip)
    return {
        "transformers": lambda path: whisper.detect(read_clip(path)),
        "faster-whisper, int8": lambda path: faster.detect(read_clip(path)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "model", type=Path, nargs="?", default=Path("exp/pretrained"), help="trained if it is not there"
    )
    parser.add_argument("--manifest", type=Path, default=SPEECH / "cv12.tsv")
    parser.add_argument("--whisper", default="openai/whisper-base", help="the size that the model was trained on")
    parser.add_argument("--clips", type=int, metavar="N", help="use so many, for a quick run")
    parser.add_argument("--alone", action="store_true", help="leave out the peers, which need PyTorch")
    options = parser.parse_args()
    if not (options.model / "model.json").exists():
        train = ["train", options.manifest, "--out", options.model, "--encoder", options.whisper]
        subprocess.run([sys.executable, "-m", "phonolid", *train], stdout=sys.stderr, check=True)
    rows = shuffled([row for row in read_data(options.manifest) if row.split != "train"])[: options.clips]
    model = Model.load(options.model)
    languages = sorted(set(map(language_of, model.classes)))
    model.identify(rows[0].path)

    def report(name: str, detect: Callable[[str], str | None]) -> None:
        errors = np.mean([detect(row.path) != language_of(row.language) for row in rows])
        print(f"{name}: {100 * errors:.1f} % errors on {len(rows)} clips")

    detectors: dict[str, Callable[[str], str | None]] = {
        "phonolid": lambda path: model.identify(path, languages=languages)[0].language
    }
    if not options.alone:
        detectors |= peer_detectors(options.whisper, languages, read_clip(rows[0].path))
    contenders = {name: partial(report, name, detect) for name, detect in detectors.items()}
    side_by_side(contenders, sum(read_clip(row.path).seconds for row in rows), rounds=1)


if __name__ == "__main__":
    main()
