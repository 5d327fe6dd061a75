"""The OGI Multilanguage corpus, in either edition.

    LDC2006S35   speech/LANGUAGE/91/GEcall-912-G.story-bt.wav, and labels/.../*.ptlola, on one disc or several
    LDC94S17     calls/LANGUAGE/12/fa123stb.wav, and seglola/.../*.seg

--labels phones takes the recordings that have a .ptlola file, cut at their pauses, with their phones.
--labels broad does the same with the broad classes of the .seg files, which are all that LDC94S17 is
known to have. --labels none takes every recording whole. --language keeps one, such as `english`.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from phonolid.core.files import read_text
from phonolid.corpus.folders import files_below
from phonolid.corpus.importers.discs import by_stem
from phonolid.corpus.manifest import SILENCE, Row
from phonolid.errors import PhonolidError, raise_faults

LANGUAGES = {
    "en": "english",
    "fa": "farsi",
    "fr": "french",
    "ge": "german",
    "hi": "hindi",
    "ja": "japanese",
    "ko": "korean",
    "ma": "mandarin",
    "sp": "spanish",
    "ta": "tamil",
    "vi": "vietnamese",
}
_SUFFIXES = {"phones": ".ptlola", "broad": ".seg", "none": ""}
# Training from a flat start fails on a whole story.
_USUAL_SECONDS, _MOST_SECONDS = 3.0, 12.0
_LONGEST_GAP_SECONDS = 0.1


class Label(NamedTuple):
    """A phone, with its times in seconds."""

    start: float
    end: float
    phone: str


def import_ogi(folder: str, labels: str = "phones", language: str = "") -> Iterator[Row]:
    """Yield a row for each phrase of the labelled recordings, with its phones, or else one for each whole recording.

    Args:
        folder: The folder that the discs lie below.
        labels: "phones" for the .ptlola files, "broad" for the .seg files, or "none" for whole recordings.
        language: The one language to take, such as "english". If empty, all are taken.
    """
    if labels not in _SUFFIXES or language not in ("", *LANGUAGES.values()):
        raise PhonolidError(f"`labels` is one of {', '.join(_SUFFIXES)}; `language` of {', '.join(LANGUAGES.values())}")
    files = files_below(Path(folder))
    audio = by_stem(files, [".wav", ".sph"])
    chosen = audio if labels == "none" else by_stem(files, [_SUFFIXES[labels]])
    names = {stem: re.match(rf"({'|'.join(LANGUAGES)})\D*(\d+)", stem) for stem in chosen}
    raise_faults([f"{chosen[stem]}: its name starts with no language and call" for stem in names if not names[stem]])
    calls = {stem: name for stem, name in names.items() if name and language in ("", LANGUAGES[name[1]])}
    if labels == "phones" and not calls:
        of_language = f" of {language}" if language else ""
        raise PhonolidError(
            f"{folder}: holds no .ptlola files{of_language}. LDC2006S35 has them. "
            "LDC94S17 has only broad classes, which the option `labels: broad` takes."
        )
    raise_faults([f"{chosen[stem]}: there is no audio of that name" for stem in calls if stem not in audio])
    for stem, name in calls.items():
        speaker = f"ogi-{name[1]}{int(name[2])}"
        whole = Row(origin=stem, id=stem, path=str(audio[stem]), language=LANGUAGES[name[1]], speaker=speaker)
        if labels == "none":
            yield whole
            continue
        for number, phrase in enumerate(phrases(read_labels(chosen[stem])), start=1):
            phones = " ".join(label.phone for label in phrase)
            yield whole.model_copy(
                update={"id": f"{stem}-{number:03}", "start": phrase[0].start, "end": phrase[-1].end, "phones": phones}
            )


def read_labels(path: Path) -> list[Label]:
    """The labels in a .ptlola or .seg file.

    Diacritics, which follow `_`, are dropped. Labels that start with a dot are no phones, and become silence.
    """
    frame_seconds, labels = None, []
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        if header := re.fullmatch(r"\s*MillisecondsPerFrame:?\s*(\d+\.?\d*)\s*", line, re.IGNORECASE):
            frame_seconds = float(header[1]) / 1000
        elif row := re.match(r"\s*(\d+\.?\d*)\s+(\d+\.?\d*)\s+(\S+)", line):
            start, end, symbol = float(row[1]), float(row[2]), row[3]
            if not frame_seconds:
                raise PhonolidError(f"{path}:{number}: no line above gives MillisecondsPerFrame")
            if end < start:
                raise PhonolidError(f"{path}:{number}: ends before it starts")
            phone = SILENCE if symbol.startswith(".") else symbol.partition("_")[0] or symbol
            labels.append(Label(round(start * frame_seconds, 4), round(end * frame_seconds, 4), phone))
        elif labels and line.strip():
            raise PhonolidError(f"{path}:{number}: expected a start, an end and a label")
    if not labels:
        raise PhonolidError(f"{path}:1: holds no labels")
    return labels


def phrases(labels: Sequence[Label]) -> Iterator[list[Label]]:
    """The labels in runs of a few seconds, none of which starts with silence.

    They end at pauses, and at gaps in the labels, where nothing is known of what was said.
    """
    phrase: list[Label] = []
    for label, following in zip(labels, [*labels[1:], None], strict=True):
        if phrase or label.phone != SILENCE:
            phrase.append(label)
        pause = not following or following.phone == SILENCE
        gap = not following or following.start > label.end + _LONGEST_GAP_SECONDS
        seconds = phrase[-1].end - phrase[0].start if phrase else 0
        if gap or seconds > (_USUAL_SECONDS if pause else _MOST_SECONDS):
            if seconds > 0:
                yield phrase
            phrase = []
