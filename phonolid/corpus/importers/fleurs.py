"""Google FLEURS, in its own splits. It names no speakers.

    FOLDER/[data/]LOCALE/{train,dev,test}.tsv, and LOCALE/audio/SPLIT/*.wav or LOCALE/audio/SPLIT.tar.gz

Archives are unpacked beside the manifest. Labels are those of the Common Voice importer: ta_in is ta, and
cmn_hans_cn is zh.CN. --languages names locales, and --splits splits, with commas between.
"""

import shutil
import tarfile
from collections.abc import Collection, Iterator
from pathlib import Path, PurePosixPath

from phonolid.core.files import read_text
from phonolid.corpus.importers.locales import locale_folders, locale_label, unquoted
from phonolid.corpus.manifest import Row, parse_split
from phonolid.errors import PhonolidError, raise_faults


def import_fleurs(folder: str, out: Path, languages: str = "", splits: str = "train,dev,test") -> Iterator[Row]:
    for locale in locale_folders(folder, "audio", languages):
        for split in splits.split(","):
            path, audio = locale / f"{split}.tsv", locale / "audio" / split
            lines = {n: line.split("\t") for n, line in enumerate(read_text(path).split("\n"), 1) if line.strip()}
            raise_faults([f"{path}:{n}: expected a sentence, a file and a text" for n in lines if len(lines[n]) < 3])
            if not audio.is_dir():
                audio = out / locale.name / split
                _unpack(locale / "audio" / f"{split}.tar.gz", {cells[1] for cells in lines.values()}, audio)
            raise_faults([f"{path}:{n}: there is no {c[1]}" for n, c in lines.items() if not (audio / c[1]).is_file()])
            for number, cells in lines.items():
                yield Row(
                    origin=f"{path}:{number}",
                    id=f"{locale.name}/{split}/{Path(cells[1]).stem}",
                    path=str(audio / cells[1]),
                    language=locale_label(locale.name),
                    split=parse_split(split),
                    text=unquoted(cells[2]),
                    gender=cells[-1].strip().lower() if len(cells) > 6 else "",
                )


def _unpack(archive: Path, names: Collection[str], folder: Path) -> None:
    """Only the listed files are taken, and by their bare names, so nothing is written elsewhere."""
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
