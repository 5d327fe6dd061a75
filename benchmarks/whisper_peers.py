"""Whisper's own language detection. Needs `pip install .[peers]`."""

import tempfile

import numpy as np
import torch
from ctranslate2.converters import TransformersConverter
from faster_whisper import WhisperModel
from transformers import WhisperFeatureExtractor, WhisperForConditionalGeneration

from phonolid.audio.sound import Sound
from phonolid.features.encoder import EncoderSettings

_RATE = 16000

torch.set_num_threads(1)
torch.set_grad_enabled(False)


class Whisper:
    """Whisper in `transformers`, with float weights."""

    def __init__(self, name: str, languages: list[str]) -> None:
        self.name, self.languages = name, languages
        self.features = WhisperFeatureExtractor.from_pretrained(name)
        self.network = WhisperForConditionalGeneration.from_pretrained(name).eval()
        self.tokens = [self.network.generation_config.lang_to_id[f"<|{language}|>"] for language in languages]

    def mel(self, sound: Sound) -> torch.Tensor:
        """The log mel spectrogram, padded to 30 s."""
        return self.features(sound.at(_RATE), sampling_rate=_RATE, return_tensors="pt").input_features

    def detect(self, sound: Sound) -> str:
        start = torch.tensor([[self.network.config.decoder_start_token_id]])
        logits = self.network(self.mel(sound), decoder_input_ids=start, use_cache=False).logits
        return self.languages[int(logits[0, 0, self.tokens].argmax())]

    def check_encoder(self, sound: Sound) -> None:
        """Print the error of our encoder's output against this one's.

        `transformers` takes 30 s and nothing else, so the clip is repeated to that length.
        """
        filled = Sound(np.resize(sound.at(_RATE), 30 * _RATE), _RATE)
        encoder = self.network.model.encoder
        states = encoder(self.mel(filled)).last_hidden_state[0]
        # Ours leaves out the gain and shift of the last layer norm.
        theirs = ((states - encoder.layer_norm.bias) / encoder.layer_norm.weight).numpy()
        for int8 in (False, True):
            ours = EncoderSettings(model=self.name, layers=(-1,), int8=int8).prepare().encode(filled.samples)
            error = np.std(ours - theirs) / np.std(theirs)
            print(
                f"encoder with {'int8' if int8 else 'float'} weights against transformers: relative error {error:.1e}"
            )


class FasterWhisper:
    """The same weights in CTranslate2, as int8. With no `languages` it chooses among all of its own."""

    def __init__(self, name: str, languages: list[str] | None = None) -> None:
        self.languages = languages
        with tempfile.TemporaryDirectory() as folder:
            TransformersConverter(name, copy_files=["tokenizer.json"]).convert(folder, force=True)
            self.network = WhisperModel(folder, "cpu", compute_type="int8", cpu_threads=1)

    def detect(self, sound: Sound) -> str:
        *_, ranked = self.network.detect_language(sound.at(_RATE))
        return next(language for language, _ in ranked if not self.languages or language in self.languages)
