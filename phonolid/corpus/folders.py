"""Folders of recordings, and a folder with one subfolder of them for each language."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from phonolid.audio.headerless import BY_EXTENSION
from phonolid.core.text import folded
from phonolid.corpus.manifest import Row
from phonolid.errors import PhonolidError, raise_faults

# Anything else is taken for audio unless it holds text, so that a recording with an odd ending is not passed over.
_NOT_AUDIO = {
    ".ark", ".asd", ".bmp", ".cfg", ".csv", ".ctm", ".cue", ".db", ".doc", ".docx", ".eaf", ".gif", ".html", ".ini",
    ".jpeg", ".jpg", ".json", ".jsonl", ".lab", ".log", ".m3u", ".m3u8", ".md", ".npy", ".npz", ".ods", ".odt",
    ".parquet", ".pdf", ".phn", ".pk", ".pkf", ".png", ".py", ".reapeaks", ".rttm", ".srt", ".stm", ".textgrid", ".tif",
    ".tiff", ".tsv", ".txt", ".vtt", ".webp", ".wrd", ".xls", ".xlsx", ".xml", ".yaml",
}  # fmt: skip
# Text under one of these endings is a recording gone wrong, such as a server's error page.
_AUDIO = {
    ".3gp", ".aac", ".ac3", ".aif", ".aiff", ".amr", ".au", ".avi", ".caf", ".flac", ".m4a", ".m4b", ".mka", ".mkv",
    ".mov", ".mp2", ".mp3", ".mp4", ".nist", ".oga", ".ogg", ".opus", ".pcm", ".raw", ".sph", ".w64", ".wav", ".webm",
    ".wma", ".wmv", *BY_EXTENSION,
}  # fmt: skip
WORK_FOLDER = "phonolid-work"
_NOTES = {"readme", "license", "licence"}
_SPLITS = {"train", "dev", "test"}
_GENDERS = {"f", "m", "female", "male", "women", "men"}
_BYTES_SNIFFED = 1024


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", WORK_FOLDER)


def _holds_a_model(folder: Path) -> bool:
    """Whether a model lies below it: `train . --out model` and `--out models/first` put one among the languages."""
    return any(folder.rglob("model.npz")) or any(folder.rglob(WORK_FOLDER))


def _is_audio(path: Path) -> bool:
    if _is_hidden(path.name) or path.suffix.lower() in _NOT_AUDIO or path.name.lower() in _NOTES:
        return False
    # What cannot be looked at is kept, to get its error when it is read.
    with suppress(OSError):
        # Reading a pipe that nobody writes to would never end.
        if path.is_fifo() or path.is_socket():
            return False
        return path.suffix.lower() in _AUDIO or not _holds_text(path)
    return True


def _holds_text(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(_BYTES_SNIFFED)
    # A read may end inside a character.
    return bool(start) and not re.search("[\0-\x08\x0e-\x1a\ufffd]", start.decode(errors="replace")[:-1])


def _refuse(error: OSError) -> None:
    raise PhonolidError(f"{error.filename}: cannot be listed: {error.strerror}")


def files_below(folder: Path, if_unreadable: Callable[[OSError], None] = _refuse) -> list[Path]:
    """All the files below a folder, sorted. Links to folders are followed, and hidden files are passed over."""
    found, visited = [], set()
    for parent, folders, files in os.walk(folder, onerror=if_unreadable, followlinks=True):
        visited.add(os.path.realpath(parent))
        folders[:] = [
            name for name in folders if not _is_hidden(name) and os.path.realpath(Path(parent, name)) not in visited
        ]
        found += [Path(parent, name) for name in files if not _is_hidden(name)]
    return sorted(found)


def recordings_in(folder: Path) -> list[Path]:
    """The audio files below a folder, sorted.

    A subfolder that cannot be listed is among them, so that it gets an error as a bad file does.
    """
    unreadable: list[Path] = []
    files = files_below(folder, lambda error: unreadable.append(Path(error.filename)))
    return sorted([*filter(_is_audio, files), *unreadable])


def _subfolder(path: Path, folder: Path) -> str:
    """The name of the folder's subfolder that the file lies below, or "" if it lies in the folder itself."""
    parts = path.relative_to(folder).parts
    return parts[0] if len(parts) > 1 else ""


def read_folder(folder: Path) -> list[Row]:
    """The rows of a folder of `LANGUAGE/FILE`, or of `LANGUAGE/SPEAKER/FILE` where a language has several subfolders.

    Subfolders that are all named after genders give the gender instead of the speaker.
    """
    rows, faults = [], []
    for entry in sorted(folder.iterdir()):
        if entry.is_file() and _is_audio(entry):
            faults.append(f"{entry}: lies in no language's subfolder")
        if not entry.is_dir() or _is_hidden(entry.name) or os.path.exists(entry / "model.npz"):
            continue
        subfolder_of = {path: _subfolder(path, entry) for path in recordings_in(entry)}
        subfolders = set(map(folded, subfolder_of.values()))
        if not subfolder_of and not _holds_a_model(entry):
            faults.append(f"{entry}: holds no recordings")
        if _SPLITS & {folded(entry.name), *subfolders}:
            faults.append(f"{entry}: folders do not carry splits. Give the folder of one split, or write a manifest.")
        column = "gender" if subfolders <= _GENDERS else "speaker"
        for path, subfolder in subfolder_of.items():
            name = str(path.relative_to(folder))
            if re.search("[\0-\x1f\ud800-\udfff]", name):
                faults.append(f"{str(path)!a}: its name holds a control character or is not UTF-8; rename it")
                continue
            row = Row(origin=str(path), id=name, path=str(path), language=entry.name)
            rows.append(row.model_copy(update={column: subfolder}) if len(subfolders) > 1 else row)
    raise_faults(faults)
    if not rows:
        raise PhonolidError(f"{folder}: has no subfolders. Put each language's recordings into one of its own.")
    return rows
