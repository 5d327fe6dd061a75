"""A model beside Whisper's own language detection, limited to the same languages: errors, then speed on one core.

It also checks our encoder's output against that of `transformers`. Needs `pip install torch transformers`.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from transformers import WhisperFeatureExtractor, WhisperForConditionalGeneration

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="from `phonolid train`")
    parser.add_argument("--manifest", type=Path, default=Path("../shared/speech/cv12.tsv"))
    parser.add_argument("--whisper", default="openai/whisper-base", help="the size that the model was trained on")
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    rows = [row for row in read_data(options.manifest) if row.split != "train"]
    model = Model.load(options.model)
    whisper = Whisper(options.whisper, sorted(set(map(language_of, model.classes))))
    whisper.check_encoder(read(rows[0].path))
    model.identify(rows[0].path)

    def report(name: str, answers: list[str | None]) -> None:
        errors = np.mean([answer != language_of(row.language) for answer, row in zip(answers, rows, strict=True)])
        print(f"{name}: {100 * errors:.1f} % errors on {len(rows)} clips")

    def ours() -> None:
        report("phonolid", [model.identify(row.path, languages=whisper.languages)[0].language for row in rows])

    def theirs() -> None:
        report(options.whisper, [whisper.detect(row.path) for row in rows])

    side_by_side({"phonolid": ours, "transformers": theirs}, sum(read(row.path).seconds for row in rows), rounds=1)


if __name__ == "__main__":
    main()
