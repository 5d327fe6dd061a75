"""Mozilla Common Voice, in its own splits.

    FOLDER/LOCALE/{train,dev,test}.tsv, and FOLDER/LOCALE/clips/*.mp3

Labels are those of the FLEURS importer: sv-SE is sv, zh-TW the dialect zh.TW, and zh-HK is Cantonese, yue.
--languages names locales, with commas between, and --clips draws at most so many from each split of each.
"""

import logging
from collections.abc import Iterator
from pathlib import Path

from phonolid.corpus.importers.locales import clip_limit, drawn, locale_folders, locale_label, unquoted
from phonolid.corpus.manifest import SPLITS, Row
from phonolid.corpus.table import read_table

log = logging.getLogger(__name__)


def import_common_voice(folder: str, languages: str = "", clips: str = "") -> Iterator[Row]:
    """Yield a row for each clip of the test, dev and train splits, in that order.

    A clip is left out, with a warning, if its file is missing or its speaker is in an earlier of those splits.

    Args:
        folder: A locale's folder, or one up to two levels above the locales.
        languages: The locales to take, with commas between. If empty, all are taken.
        clips: The most clips to draw from each split of each locale. If empty, all are taken.
    """
    most = clip_limit(clips)
    locales = locale_folders(folder, "clips", languages)
    # Each locale is split by itself, so someone who speaks two may be on both sides.
    held_out: set[str] = set()
    for split in reversed(SPLITS):
        listed = [row for locale in locales for row in _listed(locale, split, most)]
        kept = [row for row in listed if row.speaker not in held_out]
        if len(kept) < len(listed):
            log.warning(
                "%d %s clips are left out: their speakers are held out elsewhere", len(listed) - len(kept), split
            )
        held_out |= {row.speaker for row in kept if row.speaker}
        yield from kept


def _listed(locale: Path, split: str, most: int | None) -> list[Row]:
    """The rows of one split of a locale, or a seeded sample of `most` of them."""
    path = locale / f"{split}.tsv"
    table = read_table(path, ("client_id", "path"))
    present = {clip.stem: clip for clip in (locale / "clips").iterdir()}
    entries = [dict(zip(table.columns, cells, strict=False)) | {"line": str(line)} for line, cells in table.rows]
    found = [entry for entry in entries if Path(entry.get("path", "")).stem in present]
    if len(found) < len(entries):
        log.warning("%s: %d of its %d clips are missing, and left out", path, len(entries) - len(found), len(entries))
    return [
        Row(
            origin=f"{path}:{entry['line']}",
            id=f"{locale.name}/{Path(entry['path']).stem}",
            path=str(present[Path(entry["path"]).stem]),
            language=locale_label(locale.name),
            speaker=entry["client_id"],
            split=SPLITS[split],
            text=unquoted(entry.get("sentence", "")),
            gender=entry.get("gender", ""),
        )
        for entry in drawn(found, most, locale, split)
    ]
