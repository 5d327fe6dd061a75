"""CallFriend (LDC96S46 to LDC96S60), with a row for each side of each call.

    FOLDER/LDC96S59/.../train/ta_4104.sph     also devtest and evltest, in any letter case

The catalogue number in a folder's name gives the dialect. `devtest` becomes `dev`. `evltest` is left
out unless --evltest names a split for it, since LRE 1996 was cut from it.
"""

import logging
import re
from collections.abc import Iterator
from pathlib import Path

from phonolid.corpus.folders import files_below
from phonolid.corpus.importers.discs import folder_names
from phonolid.corpus.manifest import Row, parse_split
from phonolid.corpus.nist_keys import callfriend_call
from phonolid.errors import PhonolidError, raise_faults

log = logging.getLogger(__name__)

# By catalogue number: the prefix of its files, and its label.
VARIETIES = {
    "46": ("en", "english.american.general"),
    "47": ("en", "english.american.south"),
    "48": ("fr", "french"),
    "49": ("ar", "arabic.egyptian"),
    "50": ("fa", "farsi"),
    "51": ("ge", "german"),
    "52": ("hi", "hindustani.hindi"),
    "53": ("ja", "japanese"),
    "54": ("ko", "korean"),
    "55": ("ma", "chinese.mandarin.mainland"),
    "56": ("ma", "chinese.mandarin.taiwan"),
    "57": ("sp", "spanish.caribbean"),
    "58": ("sp", "spanish.noncaribbean"),
    "59": ("ta", "tamil"),
    "60": ("vi", "vietnamese"),
}
_PORTIONS = {"train": "train", "devtest": "devtest", "evltest": "evltest", "evaltest": "evltest"}


def import_callfriend(folder: str, evltest: str = "") -> Iterator[Row]:
    """Yield a row for each side of each call, and warn of the catalogue numbers that are missing.

    Args:
        folder: The folder that the discs lie below.
        evltest: The split for the `evltest` calls. If empty, they are left out.
    """
    splits = {"train": "train", "devtest": "dev", "evltest": evltest}
    faults, found = [], set()
    for path in files_below(Path(folder)):
        if path.suffix.lower() not in (".sph", ".flac", ".wav"):
            continue
        try:
            variety, portion, number = _place(path, folder_names(path, folder))
        except PhonolidError as error:
            faults.append(f"{path}: {error}")
            continue
        found.add(variety)
        if not splits[portion]:
            continue
        language = VARIETIES[variety][1]
        call = callfriend_call(language, number)
        for channel, side in enumerate("ab"):
            yield Row(
                origin=str(path),
                id=f"{call}-{side}",
                path=str(path),
                language=language,
                channel=channel,
                call=call,
                speaker=f"{call}-{side}",
                split=parse_split(splits[portion]),
                collection=f"callfriend-{portion}",
            )
    raise_faults(faults)
    if found and (missing := sorted(set(VARIETIES) - found)):
        log.warning("%s lacks %s", folder, ", ".join(f"LDC96S{number}" for number in missing))


def _place(path: Path, folders: list[str]) -> tuple[str, str, str]:
    """A call's catalogue number, portion and number, from its name and those of the folders above it."""
    if not (name := re.fullmatch(r"([a-z]{2})_(\d+)", path.stem.lower())):
        raise PhonolidError("is not named as a call is, such as ta_4104.sph")
    fitting = [number for number, (prefix, _) in VARIETIES.items() if prefix == name[1]]
    named = [number for folder in folders for number in re.findall(r"96s(\d\d)", folder) if number in VARIETIES]
    # The innermost folder that has a catalogue number decides.
    varieties = [number for number in fitting if not named or number == named[-1]]
    if len(varieties) != 1:
        wanted = " or ".join(f"LDC96S{number}" for number in fitting)
        raise PhonolidError(
            f"must lie below a folder named {wanted}" if fitting else f"no language has the prefix {name[1]}"
        )
    portions = [_PORTIONS[folder] for folder in folders if folder in _PORTIONS]
    if not portions:
        raise PhonolidError("must lie below a folder named train, devtest or evltest")
    return varieties[0], portions[-1], name[2]
