"""The supplemental training calls of LRE 2007 (LDC2009S05).

FOLDER/.../lre07_tr/tha/.../lre07_tr_tha_091_b.sph
"""

import re
from collections.abc import Iterator
from pathlib import Path

from phonolid.corpus.folders import files_below
from phonolid.corpus.importers.discs import by_stem, folder_names
from phonolid.corpus.manifest import Row
from phonolid.errors import raise_faults

LABELS = {
    "arb": "arabic",
    "ben": "bengali",
    "cfr": "chinese.min",
    "rus": "russian",
    "tha": "thai",
    "urd": "hindustani.urdu",
    "wuu": "chinese.wu",
    "yuh": "chinese.cantonese",
}
_SPHERE_HEADER_BYTES = 1024


def import_lre07_train(folder: str) -> Iterator[Row]:
    """Yield a `train` row for each file, which is one side of a call.

    Args:
        folder: The folder that the disc lies below.
    """
    faults = []
    for stem, path in by_stem(files_below(Path(folder)), [".sph", ".flac", ".wav"]).items():
        codes = [name for name in (*folder_names(path, folder), *stem.split("_")) if name in LABELS]
        if len(set(codes)) != 1:
            faults.append(f"{path}: its folder and name must give one of the languages {', '.join(LABELS)}")
            continue
        call, side = re.split(r"(?:[_-]([ab]))?$", stem, maxsplit=1)[:2]
        yield Row(
            origin=str(path),
            id=stem,
            path=str(path),
            language=LABELS[codes[0]],
            call=f"{codes[0]}:{call}",
            speaker=f"{codes[0]}:{stem}",
            split="train",
            channel="ab".index(side) if side and _has_both_sides(path) else None,
        )
    raise_faults(faults)


def _has_both_sides(path: Path) -> bool:
    with path.open("rb") as file:
        return b"channel_count -i 2" in file.read(_SPHERE_HEADER_BYTES)
