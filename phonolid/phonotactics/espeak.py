"""eSpeak NG, for pronunciations and for the speech of the toy corpus. Not thread-safe."""

import ctypes
import re
import unicodedata
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

import langcodes
import numpy as np

from phonolid.core.extras import require_recipe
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
_FOREIGN_WORDS = re.compile(r"\([^)]*\)[^(]*(\([^)]*\)|$)")
# For the languages whose usual code is not the name of the best voice.
_VOICES = {"en": "en-us", "no": "nb", "zh": "cmn"}
_BROKEN_VOICES = {"he": "drops Hebrew vowels", "my": "crashes on Burmese", "th": "garbles Thai"}
_Callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.POINTER(ctypes.c_short), ctypes.c_int, ctypes.c_void_p)


@cache
def _library() -> ctypes.CDLL:
    require_recipe("Pronouncing text")
    import espeakng_loader

    library = ctypes.CDLL(espeakng_loader.get_library_path())
    library.espeak_Initialize(_SYNCHRONOUS, 0, espeakng_loader.get_data_path().encode(), 0)
    library.espeak_TextToPhonemes.restype = ctypes.c_char_p
    return library


# Choosing a voice reads its files, which takes longer than to pronounce a sentence.
@lru_cache(maxsize=1)
def use_voice(voice: str) -> None:
    """Choose the voice, such as `en-us` or `de+f2`, for the calls that follow."""
    if _library().espeak_SetVoiceByName(voice.encode()):
        use_voice.cache_clear()
        raise PhonolidError(f"eSpeak has no voice {voice!r}. Voices have names like en-us, de and cmn.")


def voice_of(language: str) -> str | None:
    """The voice for a language's ISO 639 code or for a voice's own name, or None if eSpeak has none."""
    voice = _VOICES.get(language.lower(), language.lower())
    # eSpeak would take a path, or a variant such as `+f2`, for a voice too.
    if re.fullmatch(r"[a-z]{2,3}(-[a-z0-9]+)*", voice):
        with suppress(PhonolidError):
            use_voice(voice)
            return voice
    return None


def pronounce(text: str) -> list[tuple[str, ...]]:
    """The IPA phones of each word. eSpeak finds the words, so scripts without spaces work."""
    return _words(_phonetic(text))


def pronounce_soundly(text: str, voice: str) -> list[tuple[str, ...]]:
    """The same with this voice. Raises PhonolidError where eSpeak would say something else than the text."""
    language = re.split("[-+]", voice.lower())[0]
    if language in _BROKEN_VOICES:
        raise PhonolidError(f"eSpeak {_BROKEN_VOICES[language]}")
    use_voice(voice)
    others = "".join(character if _is_in_another_script(character) else " " for character in text).split()
    # A voice names the letters that it cannot read, as in "Chinese letter". Most switch to English for that.
    if others and (_is_written_in_latin(language) or "(" in _phonetic(" ".join(others))):
        unread = next((word for word in others if "(" in _phonetic(word)), others[0])
        raise PhonolidError(f"eSpeak's voice {voice} cannot read {unread[:20]!r}, and would spell it out")
    phonetic = _phonetic(text)
    words = _words(phonetic)
    if len(words) > 2 and 2 * len(_words(_FOREIGN_WORDS.sub(" ", phonetic))) < len(words):
        raise PhonolidError(f"eSpeak's voice {voice} takes most of the text for another language")
    return words


@cache
def _is_written_in_latin(language: str) -> bool:
    # The CLDR takes a language that it lacks for one in the Latin script, and it has all those of two letters.
    return len(language) == 2 and langcodes.get(language).maximize().script == "Latn"


def _is_in_another_script(character: str) -> bool:
    """Whether it is a letter, or a mark on one, of a script other than the Latin."""
    is_written = unicodedata.category(character) in ("Lu", "Ll", "Lo", "Mn", "Mc")
    return is_written and not unicodedata.name(character, "").startswith(("LATIN", "COMBINING", "MASC", "FEMI"))


def _phonetic(text: str) -> str:
    # In a text of capitals, "IT" and "US" would be spelt out.
    buffer = ctypes.create_string_buffer((text.lower() if text.isupper() else text).replace("\0", " ").encode())
    rest = ctypes.c_void_p(ctypes.addressof(buffer))
    clauses = []
    while rest.value:
        clause = _library().espeak_TextToPhonemes(ctypes.byref(rest), _UTF8, _IPA_WITH_SEPARATOR)
        clauses.append((clause or b"").decode(errors="ignore"))
    return " ".join(clauses)


def _words(phonetic: str) -> list[tuple[str, ...]]:
    words = _THIRD_TONE.sub("", _NOT_PHONETIC.sub("", phonetic)).split()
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
