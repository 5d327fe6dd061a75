"""eSpeak NG, for pronunciations and for the speech of the toy corpus. Not thread-safe."""

import ctypes
import re
from functools import cache
from typing import Any

import espeakng_loader
import numpy as np

from phonolid.core.records import Floats
from phonolid.errors import PhonolidError

SAMPLE_RATE = 22050

_SYNCHRONOUS = 2
_UTF8 = 1
_IPA_WITH_SEPARATOR = 2 | ord("_") << 8
_RATE, _PITCH = 1, 3
_FULL_SCALE = 32768
# Switches of language such as "(en)", then stress, tone and syllable marks.
_NOT_PHONETIC = re.compile(r"\([^)]*\)|[ˈˌ\d.\-?]")
# In IPA output, eSpeak spells the third tone as the vowel that "3" otherwise stands for.
_THIRD_TONE = re.compile(r"(?<=[^\s_])ɜ")
_Callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.POINTER(ctypes.c_short), ctypes.c_int, ctypes.c_void_p)


@cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL(espeakng_loader.get_library_path())
    library.espeak_Initialize(_SYNCHRONOUS, 0, espeakng_loader.get_data_path().encode(), 0)
    library.espeak_TextToPhonemes.restype = ctypes.c_char_p
    return library


def use_voice(voice: str) -> None:
    """Choose the voice, such as `en-us` or `de+f2`, for the calls that follow."""
    if _library().espeak_SetVoiceByName(voice.encode()):
        raise PhonolidError(f"eSpeak has no voice {voice!r}. Voices have names like en-us, de and cmn.")


def pronounce(text: str) -> list[tuple[str, ...]]:
    """The IPA phones of each word. eSpeak finds the words, so scripts without spaces work."""
    # In a text of capitals, "IT" and "US" would be spelt out.
    buffer = ctypes.create_string_buffer((text.lower() if text.isupper() else text).encode())
    rest = ctypes.c_void_p(ctypes.addressof(buffer))
    words: list[str] = []
    while rest.value:
        clause = _library().espeak_TextToPhonemes(ctypes.byref(rest), _UTF8, _IPA_WITH_SEPARATOR)
        words += _THIRD_TONE.sub("", _NOT_PHONETIC.sub("", (clause or b"").decode(errors="ignore"))).split()
    pronunciations = (tuple(phone for phone in word.split("_") if phone) for word in words)
    return [phones for phones in pronunciations if phones]


def speak(text: str, words_per_minute: int, pitch: int, seed: int) -> Floats:
    """The text as synthetic speech, in samples from -1 to 1 at `SAMPLE_RATE`."""
    library = _library()
    blocks = []

    @_Callback
    def collect(samples: Any, count: int, _: Any) -> int:
        if count:
            blocks.append(np.ctypeslib.as_array(samples, (count,)) / np.float32(_FULL_SCALE))
        return 0

    library.espeak_SetSynthCallback(collect)
    library.espeak_ng_SetRandSeed(ctypes.c_long(seed))
    library.espeak_SetParameter(_RATE, words_per_minute, 0)
    library.espeak_SetParameter(_PITCH, pitch, 0)
    encoded = text.encode()
    library.espeak_Synth(encoded, ctypes.c_size_t(len(encoded) + 1), 0, 1, 0, _UTF8, None, None)
    return np.concatenate(blocks)
