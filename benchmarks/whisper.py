"""A model beside Whisper's own language detection, limited to the same languages: errors, then speed on one core.

It also checks our encoder's output against that of `transformers`. Needs `pip install .[peers]`.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
from ctranslate2.converters import TransformersConverter
from faster_whisper import WhisperModel
from transformers import WhisperFeatureExtractor, WhisperForConditionalGeneration

from benchmarks.speech import SPEECH
from benchmarks.timing import side_by_side
from phonolid import Model
from phonolid.audio.encoder import EncoderSettings
from phonolid.audio.recording import Recording
from phonolid.audio.sound import Sound
from phonolid.corpus.data import read_data
from phonolid.corpus.labels import language_of

_RATE = 16000


def read(path: str) -> Sound:
    with Recording(Path(path)) as recording:
        return recording.sound(0, 0, recording.seconds)


class Whisper:
    def __init__(self, name: str, languages: list[str]) -> None:
        self.name, self.languages = name, languages
        self.features = WhisperFeatureExtractor.from_pretrained(name)
        self.network = WhisperForConditionalGeneration.from_pretrained(name).eval()
        self.tokens = [self.network.generation_config.lang_to_id[f"<|{language}|>"] for language in languages]

    def mel(self, sound: Sound) -> torch.Tensor:
        return self.features(sound.at(_RATE), sampling_rate=_RATE, return_tensors="pt").input_features

    def detect(self, path: str) -> str:
        start = torch.tensor([[self.network.config.decoder_start_token_id]])
        logits = self.network(self.mel(read(path)), decoder_input_ids=start, use_cache=False).logits
        return self.languages[int(logits[0, 0, self.tokens].argmax())]

    def check_encoder(self, sound: Sound) -> None:
        """`transformers` takes 30 s and nothing else, so the clip is repeated to that length."""
        filled = Sound(np.resize(sound.at(_RATE), 30 * _RATE), _RATE)
        encoder = self.network.model.encoder
        theirs = (
            (encoder(self.mel(filled)).last_hidden_state[0] - encoder.layer_norm.bias) / encoder.layer_norm.weight
        ).numpy()
        for int8 in (False, True):
            ours = EncoderSettings(model=self.name, layers=(-1,), int8=int8).prepare().encode(filled.samples)
            error = np.std(ours - theirs) / np.std(theirs)
            print(
                f"encoder with {'int8' if int8 else 'float'} weights against transformers: relative error {error:.1e}"
            )


class FasterWhisper:
    """The same weights in CTranslate2, as int8."""

    def __init__(self, name: str, languages: list[str]) -> None:
        self.languages = languages
        with tempfile.TemporaryDirectory() as folder:
            TransformersConverter(name, copy_files=["tokenizer.json"]).convert(folder, force=True)
            self.network = WhisperModel(folder, "cpu", compute_type="int8", cpu_threads=1)

    def detect(self, path: str) -> str:
        *_, ranked = self.network.detect_language(read(path).at(_RATE))
        return next(language for language, _ in ranked if language in self.languages)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "model", type=Path, nargs="?", default=Path("exp/pretrained"), help="trained if it is not there"
    )
    parser.add_argument("--manifest", type=Path, default=SPEECH / "cv12.tsv")
    parser.add_argument("--whisper", default="openai/whisper-base", help="the size that the model was trained on")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="use every Nth clip, for a quick run")
    options = parser.parse_args()
    if not (options.model / "model.json").exists():
        train = ["train", options.manifest, "--out", options.model, "--encoder", options.whisper]
        subprocess.run([sys.executable, "-m", "phonolid", *train], stdout=sys.stderr, check=True)
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    rows = [row for row in read_data(options.manifest) if row.split != "train"][:: options.every]
    model = Model.load(options.model)
    whisper = Whisper(options.whisper, sorted(set(map(language_of, model.classes))))
    faster = FasterWhisper(options.whisper, whisper.languages)
    whisper.check_encoder(read(rows[0].path))
    model.identify(rows[0].path)

    def report(name: str, detect: Callable[[str], str | None]) -> None:
        errors = np.mean([detect(row.path) != language_of(row.language) for row in rows])
        print(f"{name}: {100 * errors:.1f} % errors on {len(rows)} clips")

    detectors = {
        "phonolid": lambda path: model.identify(path, languages=whisper.languages)[0].language,
        "transformers": whisper.detect,
        "faster-whisper, int8": faster.detect,
    }
    contenders = {name: partial(report, name, detect) for name, detect in detectors.items()}
    side_by_side(contenders, sum(read(row.path).seconds for row in rows), rounds=1)


if __name__ == "__main__":
    main()
