"""Both presets on 31 languages, with those that Whisper cannot name and the Chinese dialects shown apart."""

import argparse
import json
import math
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from tabulate import tabulate

from benchmarks.speech import SPEECH
from phonolid.features.encoder import EncoderSettings
from phonolid.pretrained.decoder_graph import language_tokens


def phonolid(*arguments: str | Path) -> str:
    """Run the command, and return what it prints."""
    return subprocess.check_output([sys.executable, "-m", "phonolid", *arguments], text=True)


def evaluate(model: Path, manifest: Path, level: str) -> dict[str, Any]:
    """The findings of `phonolid evaluate`."""
    return json.loads(phonolid("evaluate", model, manifest, "--json", "--level", level))


def accuracy(confusions: dict[str, dict[str, int]], names: list[str]) -> float:
    """The accuracy on the segments of these classes, in per cent."""
    right = sum(confusions[name].get(name, 0) for name in names)
    total = sum(sum(confusions[name].values()) for name in names)
    return 100 * right / total if total else math.nan


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speech", type=Path, default=SPEECH)
    parser.add_argument("--models", type=Path, default=Path("exp/wide-presets"))
    parser.add_argument("--encoder", default=EncoderSettings().model)
    options = parser.parse_args()
    whisper_languages = language_tokens(options.encoder)
    columns: dict[str, list[Any]] = {}
    for preset in ("pretrained", "scratch"):
        model = options.models / preset
        data = options.speech / "wide.tsv"
        encoder = ["--encoder", options.encoder] if preset == "pretrained" else []
        started = time.monotonic()
        phonolid("train", data, "--out", model, "--preset", preset, *encoder)
        minutes = (time.monotonic() - started) / 60
        languages = evaluate(model, data, "language")
        dialects = evaluate(model, data, "dialect")
        fleurs = evaluate(model, options.speech / "wide-fleurs.tsv", "language")
        named = [name for name in languages["recall"] if name in whisper_languages]
        unnamed = [name for name in languages["recall"] if name not in whisper_languages]
        figures = {
            f"Accuracy, all {len(languages['recall'])} languages": languages["accuracy"],
            "EER": languages["eer"],
            f"Accuracy, the {len(named)} that Whisper can name": accuracy(languages["confusions"], named),
            f"Accuracy, the {len(unnamed)} that it cannot ({' '.join(unnamed)})": accuracy(
                languages["confusions"], unnamed
            ),
            **{f"Recall of {name}, at dialect level": rate for name, rate in dialects["recall"].items() if "." in name},
            "Accuracy on wide-fleurs": fleurs["accuracy"],
            "Minutes to train": minutes,
        }
        columns |= {"": list(figures), preset: list(figures.values())}
    print(tabulate(columns, "keys", "github", floatfmt=".1f"))


if __name__ == "__main__":
    main()
