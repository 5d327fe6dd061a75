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


class Label(NamedTuple):
    start: float
    end: float
    phone: str


def import_ogi(folder: str, labels: str = "phones", language: str = "") -> Iterator[Row]:
    if labels not in _SUFFIXES or language not in ("", *LANGUAGES.values()):
        raise PhonolidError(f"`labels` is one of {', '.join(_SUFFIXES)}; `language` of {', '.join(LANGUAGES.values())}")
    files = files_below(Path(folder))
    audio = by_stem(files, [".wav", ".sph"])
    chosen = audio if labels == "none" else by_stem(files, [_SUFFIXES[labels]])
    names = {stem: re.match(rf"({'|'.join(LANGUAGES)})\D*(\d+)", stem) for stem in chosen}
    raise_faults([f"{chosen[stem]}: its name starts with no language and call" for stem in names if not names[stem]])
    calls = {stem: name for stem, name in names.items() if name and language in ("", LANGUAGES[name[1]])}
    if labels == "phones" and not calls:
        raise PhonolidError(
            f"{folder}: holds no .ptlola files{language and ' of '}{language}. LDC2006S35 has them. "
            "LDC94S17 has only broad classes, which the option `labels: broad` takes."
        )
    raise_faults([f"{chosen[stem]}: there is no audio of that name" for stem in calls if stem not in audio])
    for stem, name in calls.items():
        speaker = f"ogi-{name[1]}{int(name[2])}"
        whole = Row(origin=stem, id=stem, path=str(audio[stem]), language=LANGUAGES[name[1]], speaker=speaker)
        if labels == "none":
            yield whole
            continue
        for number, own in enumerate(phrases(read_labels(chosen[stem])), start=1):
            phones = " ".join(label.phone for label in own)
            yield whole.model_copy(
                update={"id": f"{stem}-{number:03}", "start": own[0].start, "end": own[-1].end, "phones": phones}
            )


def read_labels(path: Path) -> list[Label]:
    """Diacritics, which follow `_`, are dropped. Labels that start with a dot are no phones."""
    seconds, labels = None, []
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        if header := re.fullmatch(r"\s*MillisecondsPerFrame:?\s*(\d+\.?\d*)\s*", line, re.IGNORECASE):
            seconds = float(header[1]) / 1000
        elif row := re.match(r"\s*(\d+\.?\d*)\s+(\d+\.?\d*)\s+(\S+)", line):
            if not seconds or float(row[2]) < float(row[1]):
                problem = "ends before it starts" if seconds else "no line above gives MillisecondsPerFrame"
                raise PhonolidError(f"{path}:{number}: {problem}")
            phone = SILENCE if row[3][0] == "." else row[3].partition("_")[0] or row[3]
            labels.append(Label(round(float(row[1]) * seconds, 4), round(float(row[2]) * seconds, 4), phone))
        elif labels and line.strip():
            raise PhonolidError(f"{path}:{number}: expected a start, an end and a label")
    if not labels:
        raise PhonolidError(f"{path}:1: holds no labels")
    return labels


def phrases(labels: Sequence[Label]) -> Iterator[list[Label]]:
    """They end at pauses, and at gaps in the labels, where nothing is known of what was said."""
    own: list[Label] = []
    for label, following in zip(labels, [*labels[1:], None], strict=True):
        own += [label] if own or label.phone != SILENCE else []
        pause = not following or following.phone == SILENCE
        seconds = own[-1].end - own[0].start if own else 0
        if not following or following.start > label.end + 0.1 or seconds > (_USUAL_SECONDS if pause else _MOST_SECONDS):
            if seconds > 0:
                yield own
            own = []
