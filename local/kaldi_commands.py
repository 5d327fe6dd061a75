"""A Kaldi data directory whose wav.scp holds commands. They are run, and their audio is kept beside the manifest."""

from pathlib import Path

import importing

from phonolid.corpus.kaldi_import import read_data_directory
from phonolid.corpus.manifest import Row


def rows(out: Path, folder: str) -> list[Row]:
    return read_data_directory(Path(folder), out / "audio")


if __name__ == "__main__":
    importing.main(rows)
