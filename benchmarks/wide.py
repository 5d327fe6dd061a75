"""Both presets on 31 languages, with those that Whisper cannot name and the Chinese dialects shown apart."""

import argparse
import json
import math
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download
from tabulate import tabulate

from benchmarks.speech import SPEECH
from phonolid.features.encoder import EncoderSettings


def phonolid(*arguments: str | Path) -> str:
    return subprocess.check_output([sys.executable, "-m", "phonolid", *arguments], text=True)


def accuracy(confusions: dict[str, dict[str, int]], names: list[str]) -> float:
    right, total = sum(confusions[name].get(name, 0) for name in names), sum(sum(confusions[n].values()) for n in names)
    return 100 * right / total if total else math.nan


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speech", type=Path, default=SPEECH)
    parser.add_argument("--models", type=Path, default=Path("exp/wide-presets"))
    parser.add_argument("--encoder", default=EncoderSettings().model)
    options = parser.parse_args()
    settings = json.loads(Path(hf_hub_download(options.encoder, "generation_config.json")).read_bytes())
    whispers = {token.strip("<|>") for token in settings["lang_to_id"]}
    columns: dict[str, list[Any]] = {}
    for preset in ("pretrained", "scratch"):
        model, data, started = options.models / preset, options.speech / "wide.tsv", time.monotonic()
        phonolid(
            "train",
            data,
            "--out",
            model,
            "--preset",
            preset,
            *(["--encoder", options.encoder] if preset == "pretrained" else []),
        )
        minutes = (time.monotonic() - started) / 60
        languages, dialects, fleurs = (
            json.loads(phonolid("evaluate", model, manifest, "--json", "--level", level))
            for manifest, level in (
                (data, "language"),
                (data, "dialect"),
                (options.speech / "wide-fleurs.tsv", "language"),
            )
        )
        named, unnamed = ([name for name in languages["recall"] if (name in whispers) == can] for can in (True, False))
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
