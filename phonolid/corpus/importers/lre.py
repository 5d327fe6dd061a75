"""The test and development sets of NIST's evaluations. --sets names one, or several with commas between.

    lid96d1, lid96e1   LDC2006S31   data/SET/test/SECONDS/*.sph, with seg_lang.ndx in each folder
    lid03e1            LDC2006S31   data/SET/test/SECONDS/*.sph, and docs/LID03_KEY.v3
    lid05d1, lid05e1   LDC2008S05   data/SET/test/SECONDS/*.sph, and key.txt or lid05e_key_v2.txt in data/SET
    lid07e1            LDC2009S04   *.sph anywhere. The key is a separate download: give it as --key.

Ids repeat between sets, so each starts with its set. A file holds one side, whatever the key says of channels.

Most of the English in lid96e1 is from outside CallFriend and of no known dialect, though its key calls it general
American. So that label is kept only where the key names the call, as in `0z4k english.am.gen 10 callfriend,9104`.
"""

import fnmatch
from collections.abc import Iterator, Sequence
from pathlib import Path

from phonolid.corpus.folders import files_below
from phonolid.corpus.importers.discs import by_stem, folder_names
from phonolid.corpus.manifest import Row, parse_split
from phonolid.corpus.nist_keys import read_key
from phonolid.errors import PhonolidError, raise_faults

# The layout and the name of each set's key, and what its calls are known to come from.
SETS = {
    "lid96d1": ("lre96", "seg_lang.ndx", "callfriend-devtest"),
    "lid96e1": ("lre96", "seg_lang.ndx", "callfriend-evltest"),
    "lid03e1": ("lre03", "lid03_key*", ""),
    "lid05d1": ("lre05-dev", "key.txt", ""),
    "lid05e1": ("lre05", "lid05e_key*", ""),
    "lid07e1": ("lre07", "l??07*key*.txt", ""),
}


def import_lre(folder: str, sets: str, key: str = "", split: str = "test") -> Iterator[Row]:
    """Yield a row for each segment in the keys of the sets. The keys and the audio must match.

    Args:
        folder: The folder that the disc lies below.
        sets: Names from `SETS`, with commas between.
        key: The path of the key. If empty, it is looked for below the folder.
        split: The split that all the rows get.
    """
    files = files_below(Path(folder))
    for name in sets.split(","):
        if name not in SETS:
            raise PhonolidError(f"{name!r} is not one of the sets {', '.join(SETS)}")
        of_set = [path for path in files if name == "lid07e1" or name in folder_names(path, folder)]
        if not (audio := by_stem(of_set, [".sph"])):
            raise PhonolidError(f"{folder}: holds no .sph files of {name}")
        layout, key_name, collection = SETS[name]
        keys = [Path(key)] if key else _keys(name, of_set)
        if not keys and layout == "lre03":
            # That key lies in `docs`, outside the set's folder.
            keys = _keys(name, files)
        if not keys:
            raise PhonolidError(f"{folder}: holds no key of {name}, which is named like {key_name}")
        layouts = [layout, "lre96-calls"] if layout == "lre96" else [layout]
        listed = [row for path in keys for row in read_key(path, layouts)]
        _require_match(listed, audio)
        for row in listed:
            path = audio[row.id]
            fields = {
                "id": f"{name}:{row.id}",
                "path": str(path),
                "split": parse_split(split),
                "duration": row.duration or _folder_seconds(path),
                "collection": collection or row.collection,
            }
            if name == "lid96e1" and row.language == "english.american.general" and not row.call:
                fields |= {"language": "english.american", "collection": ""}
            yield row.model_copy(update=fields)


def _keys(name: str, files: Sequence[Path]) -> list[Path]:
    """The files of a set's key. That of 1996 has one for each duration; of any other, the last version is taken."""
    layout, key_name, _ = SETS[name]
    found = [path for path in files if fnmatch.fnmatch(path.name.lower(), key_name)]
    return found if layout == "lre96" else found[-1:]


def _require_match(listed: Sequence[Row], audio: dict[str, Path]) -> None:
    ids = {row.id for row in listed}
    raise_faults(
        [f"{row.origin}: there is no {row.id}.sph" for row in listed if row.id not in audio]
        + [f"{path}: is not in the key" for stem, path in audio.items() if stem not in ids]
    )


def _folder_seconds(path: Path) -> float:
    if path.parent.name not in ("3", "10", "30"):
        raise PhonolidError(f"{path}: must lie in a folder named 3, 10 or 30")
    return float(path.parent.name)
