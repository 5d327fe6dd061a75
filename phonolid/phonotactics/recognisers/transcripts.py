"""From word or phone transcripts to the phones that a recogniser models."""

import logging
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

from phonolid.core.files import read_text
from phonolid.core.text import composed
from phonolid.corpus.manifest import SILENCE, Row
from phonolid.errors import PhonolidError, raise_faults
from phonolid.phonotactics import espeak

log = logging.getLogger(__name__)


Pronunciation = tuple[str, ...]
# A word is its pronunciations, the usual one first.
Word = tuple[Pronunciation, ...]
Transcript = list[Word]


def read_lexicon(path: Path) -> dict[str, Word]:
    """Each word's pronunciations, from Kaldi's `lexicon.txt` or `lexiconp.txt` or from CMUdict.

    A line has a word and its phones. Words are keyed in folded case.
    """
    lexicon: dict[str, dict[Pronunciation, None]] = defaultdict(dict)
    faults = []
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        if not line.strip() or line.startswith((";;;", "# ")):
            continue
        word, *phones = composed(line.partition(" # ")[0]).split()
        # In `lexiconp.txt`, a probability comes before the phones.
        if phones and re.fullmatch(r"[01][.,]\d+", phones[0]):
            del phones[0]
        if not phones:
            faults.append(f"{path}:{number}: {word!r} has no phones; put blanks between the word and each phone")
        # CMUdict numbers a word's later pronunciations, as in "read(2)".
        headword = re.sub(r"(?<=.)\(\d+\)$", "", word)
        lexicon[_folded(headword)][tuple(phones)] = None
    raise_faults(faults)
    return {word: tuple(pronunciations) for word, pronunciations in lexicon.items()}


def transcribe(rows: Sequence[Row], voice: str | None, lexicon: Path | None) -> list[Transcript]:
    """Each row's transcript: its `text` as a voice or a lexicon pronounces it, or with neither its `phones`."""
    words = read_lexicon(lexicon) if lexicon else None
    if voice:
        espeak.use_voice(voice)
    transcripts, faults = [], []
    for row in rows:
        try:
            transcripts.append(_transcript(row, voice, words))
        except PhonolidError as error:
            faults.append(f"{row.origin}: {error}")
    raise_faults(faults)
    return transcripts


def _transcript(row: Row, voice: str | None, lexicon: dict[str, Word] | None) -> Transcript:
    if lexicon is not None or voice:
        transcript = pronounced(row.text, voice, lexicon)
    elif not row.phones:
        raise PhonolidError("has no phones. For word transcripts, give the recogniser a `voice` or a `lexicon`.")
    else:
        transcript = [((phone,),) for phone in row.phones.split()]
    if not transcript:
        raise PhonolidError("has no words in its text")
    return transcript


def pronounced(text: str, voice: str | None, lexicon: dict[str, Word] | None = None) -> Transcript:
    """A text's words by a lexicon, or where that lacks them by a voice. Raises PhonolidError if neither has one."""
    if lexicon is not None:
        return [word for token in text.split() for word in _look_up(token, lexicon, voice)]
    if not voice:
        raise PhonolidError("eSpeak has no voice for this language")
    return [(phones,) for phones in espeak.pronounce_soundly(text, voice)]


def _look_up(token: str, lexicon: dict[str, Word], voice: str | None) -> Transcript:
    punctuation = "".join(character for character in token if unicodedata.category(character).startswith("P"))
    bare = token.strip(punctuation)
    if word := lexicon.get(_folded(token)) or lexicon.get(_folded(bare)):
        return [word]
    if bare and not voice:
        raise PhonolidError(f"{bare!r} is not in the lexicon")
    return pronounced(bare, voice) if bare else []


def _folded(word: str) -> str:
    return unicodedata.normalize("NFC", word.casefold())


def choose_phones(
    transcripts: Sequence[Transcript], silences: Collection[str], least: int
) -> tuple[list[str], dict[str, int]]:
    """The `common_phones` of these transcripts, counted in the usual pronunciation of each word."""
    counts = Counter(phone for transcript in transcripts for word in transcript for phone in word[0])
    occurring = {phone for transcript in transcripts for word in transcript for form in word for phone in form}
    return common_phones(counts, occurring, silences, least)


def common_phones(
    counts: Counter[str], occurring: Collection[str], silences: Collection[str], least: int
) -> tuple[list[str], dict[str, int]]:
    """The phones to model, silence first, and the number of the model of every phone that occurs.

    A phone that is too rare to train joins the longest common phone that it begins with
    ("kʰ" joins "k"), or else silence.
    """
    common = sorted(phone for phone, count in counts.items() if count >= least and phone not in (SILENCE, *silences))
    if len(common) < 2:
        raise PhonolidError(f"Too little transcribed speech: fewer than two phones occur {least} times.")
    phones = [SILENCE, *common]
    models = {}
    for phone in sorted(occurring):
        stems = [] if phone in (SILENCE, *silences) else [stem for stem in common if phone.startswith(stem)]
        model = max(stems, key=len, default=SILENCE)
        models[phone] = phones.index(model)
        if model != phone:
            log.info("%s (%d times) is modelled as %s", phone, counts[phone], model)
    return phones, models
