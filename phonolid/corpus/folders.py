"""A folder with one subfolder of recordings for each language."""

import os
from pathlib import Path

from phonolid.corpus.manifest import Row
from phonolid.errors import PhonolidError, raise_faults

# Anything else is taken for audio, so that a recording with an odd ending is reported and not passed over.
_NOT_AUDIO = {
    ".cfg", ".csv", ".db", ".doc", ".docx", ".eaf", ".html", ".ini", ".jpeg", ".jpg", ".json", ".jsonl", ".lab", ".log",
    ".md", ".pdf", ".phn", ".png", ".py", ".srt", ".textgrid", ".tsv", ".txt", ".vtt", ".wrd", ".xlsx", ".xml", ".yaml",
}  # fmt: skip
WORK_FOLDER = "phonolid-work"
_NOTES = {"readme", "license", "licence"}
_SPLITS = {"train", "dev", "test"}


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


def _is_model(folder: Path) -> bool:
    """`train . --out model` puts one among the languages."""
    return (folder / "model.npz").exists() or (folder / WORK_FOLDER).exists()


def _is_audio(path: Path) -> bool:
    return not (_is_hidden(path.name) or path.suffix.lower() in _NOT_AUDIO or path.name.lower() in _NOTES)


def files_below(folder: Path) -> list[Path]:
    """Links to folders are followed, and hidden files are passed over."""
    found, visited = [], set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        visited.add(os.path.realpath(parent))
        folders[:] = [
            name for name in folders if not _is_hidden(name) and os.path.realpath(Path(parent, name)) not in visited
        ]
        found += [Path(parent, name) for name in files if not _is_hidden(name)]
    return sorted(found)


def recordings_in(folder: Path) -> list[Path]:
    return list(filter(_is_audio, files_below(folder)))


def read_folder(folder: Path) -> list[Row]:
    """`LANGUAGE/FILE`, or `LANGUAGE/SPEAKER/FILE` where a language has several subfolders."""
    rows, faults = [], []
    for entry in sorted(folder.iterdir()):
        if entry.is_file() and _is_audio(entry):
            faults.append(f"{entry}: lies in no language's subfolder")
        if not entry.is_dir() or _is_hidden(entry.name) or _is_model(entry):
            continue
        places = {path: path.relative_to(entry).parts[:-1][:1] for path in recordings_in(entry)}
        subfolders = set(places.values())
        if not places:
            faults.append(f"{entry}: holds no recordings")
        if _SPLITS & {name.lower() for place in ((entry.name,), *subfolders) for name in place}:
            faults.append(f"{entry}: folders do not carry splits. Give the folder of one split, or write a manifest.")
        for path, place in places.items():
            speaker = place[0] if place and len(subfolders) > 1 else ""
            name = str(path.relative_to(folder))
            if not name.isprintable():
                faults.append(f"{str(path)!a}: its name holds a control character or is not UTF-8; rename it")
                continue
            rows.append(Row(origin=str(path), id=name, path=str(path), language=entry.name, speaker=speaker))
    raise_faults(faults)
    if not rows:
        raise PhonolidError(f"{folder}: has no subfolders. Put each language's recordings into one of its own.")
    return rows
