"""Writes small models of the presets and the other methods into tests/stored/format-N, with clips and scores.

Run it once for each new format, and never change a released one's folder. The encoder is untrained, to be small.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import soundfile
from safetensors.numpy import save_file

from phonolid import Model
from phonolid.config.loading import RECIPE
from phonolid.corpus.data import read_data
from phonolid.corpus.manifest import write_manifest
from phonolid.inference.model_format import FORMAT
from phonolid.workflow.snakemake_command import snakemake

FOLDER = RECIPE / f"tests/stored/format-{FORMAT}"

_METHODS = RECIPE / "tests/stored/methods.yaml"
_LANGUAGES = ("de", "en.us", "it")
_WIDTH, _LAYERS, _BANDS, _HEARD_BANDS, _POSITIONS = 32, 4, 80, 46, 500
_SETTINGS = """\
corpora:
  data: {manifest: data.tsv}
recognisers:
  encoder: {units: 32, frames: &encoder {model: encoder}}
  asm-a: {units: 12}
  asm-b: {units: 8}
  asm-c: {units: 16}
  asm-d: {units: 12}
systems:
  pretrained: {systems: [embedding, encoder-ppr], shortcut: null}
  embedding: {frames: *encoder}
  sdc: {ubm: {gaussians: 16}}
  sdc-slow: {ubm: {gaussians: 16}}
  sdc-fine: {ubm: {gaussians: 16}}
"""


def write_encoder(folder: Path) -> None:
    square = (_WIDTH, _WIDTH)
    shapes: dict[str, tuple[int, ...]] = {"embed_positions": (_POSITIONS, _WIDTH)}
    shapes |= {"conv1": (_WIDTH, _BANDS, 3), "conv2": (*square, 3)}
    for layer in range(_LAYERS):
        parts = ("fc1", "fc2", *(f"self_attn.{part}_proj" for part in ("q", "k", "v", "out")))
        shapes |= {f"layers.{layer}.{part}": square for part in parts}
        shapes |= {f"layers.{layer}.{part}_layer_norm": (_WIDTH,) for part in ("self_attn", "final")}
    random, weights = np.random.default_rng(0), {}
    for name, shape in shapes.items():
        weights[f"encoder.{name}.weight"] = random.normal(len(shape) == 1, 0.1, shape).astype(np.float32)
        weights[f"encoder.{name}.bias"] = random.normal(0, 0.05, _WIDTH).astype(np.float32)
    # Untrained frames tell languages apart only if they follow the shape of the telephone band, here as its cepstra.
    cosines = np.cos(np.pi * np.outer(1 + np.arange(_WIDTH) // 2, np.arange(_HEARD_BANDS) + 0.5) / _HEARD_BANDS)
    cosines[::2] *= -1
    weights["encoder.conv1.weight"][:] = np.pad(cosines, ((0, 0), (10, _BANDS - 10 - _HEARD_BANDS)))[:, :, None]
    folder.mkdir()
    save_file(weights, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps({"encoder_layers": _LAYERS, "encoder_attention_heads": 2}))


def store_model(work: Path, target: str, layers: Sequence[Path], folder: Path) -> dict[str, dict[str, float]]:
    """Have the recipe make a model, copy it to `folder`, and return its probabilities for the clips beside that."""
    subprocess.run(snakemake([target], "--configfile", *layers, "--quiet", "all"), cwd=work, check=True)
    model = Model.load(shutil.copytree(work / target, folder, ignore=shutil.ignore_patterns(".*")))
    return {clip.name: model.identify(clip)[0].probabilities for clip in sorted(folder.parent.glob("*.wav"))}


def main() -> None:
    if FOLDER.exists():
        sys.exit(f"{FOLDER} exists, and must stay as it is.")
    with tempfile.TemporaryDirectory() as scratch:
        work, stored = Path(scratch), Path(scratch, "stored")
        stored.mkdir()
        subprocess.run([sys.executable, RECIPE / "local/toy.py", work / "toy"], check=True)
        rows = [row for row in read_data(work / "toy/manifest.tsv") if row.language in _LANGUAGES]
        write_manifest(work / "data.tsv", rows)
        write_encoder(work / "encoder")
        (stored / "config.yaml").write_text(_SETTINGS)
        for language, row in {row.language: row for row in rows if row.duration == 3}.items():
            soundfile.write(stored / f"{language}.wav", *soundfile.read(row.path), "ULAW")
        expected = {
            preset: store_model(
                work,
                f"exp/model/{preset}/model",
                [RECIPE / f"presets/{preset}.yaml", stored / "config.yaml"],
                stored / preset,
            )
            for preset in ("pretrained", "scratch")
        }
        (stored / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")
        of_methods = store_model(work, "exp/stored/methods/model", [_METHODS], stored / "methods")
        (stored / "methods/expected.json").write_text(json.dumps({"methods": of_methods}, indent=1) + "\n")
        shutil.copytree(stored, FOLDER)


if __name__ == "__main__":
    main()
