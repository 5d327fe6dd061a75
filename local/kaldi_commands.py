"""A Kaldi data directory whose wav.scp holds commands. They are run, and their audio is kept beside the manifest."""

from pathlib import Path

from phonolid.corpus.importers.script import run_as_script
from phonolid.corpus.kaldi_import import read_data_directory
from phonolid.corpus.manifest import Row


def import_with_commands(folder: str, out: Path) -> list[Row]:
    """A row for each utterance, after the commands in `wav.scp` have been run.

    Args:
        folder: The Kaldi data directory.
        out: The manifest's folder, in whose subfolder `audio` the commands' output is kept.
    """
    return read_data_directory(Path(folder), out / "audio")


if __name__ == "__main__":
    run_as_script(import_with_commands)
