"""Google FLEURS, in its own splits. It names no speakers.

    FOLDER/[data/]LOCALE/{train,dev,test}.tsv, and LOCALE/audio/SPLIT/*.wav or LOCALE/audio/SPLIT.tar.gz

Archives are unpacked beside the manifest. Labels are those of the Common Voice importer: ta_in is ta, and
cmn_hans_cn is zh.CN. --languages names locales, and --splits splits, with commas between.
--clips draws at most so many from each split of each.
"""

import shutil
import tarfile
from collections.abc import Collection, Iterator
from pathlib import Path, PurePosixPath

from phonolid.core.files import read_text
from phonolid.corpus.importers.locales import clip_limit, drawn, locale_folders, locale_label, unquoted
from phonolid.corpus.manifest import Row, parse_split
from phonolid.errors import PhonolidError, raise_faults

# The tables have no header. The gender is the last column of those that have all seven.
_FILE, _TEXT, _ALL_COLUMNS = 1, 2, 7


def import_fleurs(
    folder: str, out: Path, languages: str = "", splits: str = "train,dev,test", clips: str = ""
) -> Iterator[Row]:
    """Yield a row for each recording, with its text and gender.

    Args:
        folder: A locale's folder, or one up to two levels above the locales.
        out: The manifest's folder, into which archives are unpacked.
        languages: The locales to take, with commas between. If empty, all are taken.
        splits: The splits to take, with commas between.
        clips: The most clips to draw from each split of each locale. If empty, all are taken.
    """
    most = clip_limit(clips)
    for locale in locale_folders(folder, "audio", languages):
        for split in splits.split(","):
            path, audio = locale / f"{split}.tsv", locale / "audio" / split
            lines = dict(drawn(list(_read_lines(path).items()), most, locale, split))
            if not audio.is_dir():
                audio = out / locale.name / split
                _unpack(locale / "audio" / f"{split}.tar.gz", {cells[_FILE] for cells in lines.values()}, audio)
            missing = {number: cells[_FILE] for number, cells in lines.items() if not (audio / cells[_FILE]).is_file()}
            raise_faults([f"{path}:{number}: there is no {name}" for number, name in missing.items()])
            for number, cells in lines.items():
                yield Row(
                    origin=f"{path}:{number}",
                    id=f"{locale.name}/{split}/{Path(cells[_FILE]).stem}",
                    path=str(audio / cells[_FILE]),
                    language=locale_label(locale.name),
                    split=parse_split(split),
                    text=unquoted(cells[_TEXT]),
                    gender=cells[-1].strip().lower() if len(cells) >= _ALL_COLUMNS else "",
                )


def _read_lines(path: Path) -> dict[int, list[str]]:
    """The cells of each line of a split's table, by line number."""
    numbered = enumerate(read_text(path).split("\n"), start=1)
    lines = {number: line.split("\t") for number, line in numbered if line.strip()}
    too_short = [number for number, cells in lines.items() if len(cells) <= _TEXT]
    raise_faults([f"{path}:{number}: expected a sentence, a file and a text" for number in too_short])
    return lines


def _unpack(archive: Path, names: Collection[str], folder: Path) -> None:
    """Unpack the named files into the folder, by their bare names, so that nothing is written elsewhere."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with tarfile.open(archive, "r|*") as members:
            for member in members:
                name = PurePosixPath(member.name).name
                if member.isfile() and name in names and (content := members.extractfile(member)):
                    with (folder / name).open("wb") as file:
                        shutil.copyfileobj(content, file)
    except tarfile.TarError as error:
        raise PhonolidError(f"{archive}: is damaged: {error}") from None
