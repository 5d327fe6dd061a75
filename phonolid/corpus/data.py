"""Labelled recordings in any of their three forms: a manifest, a Kaldi data directory or a folder of languages."""

import logging
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from phonolid.corpus import columns
from phonolid.corpus.folders import read_folder
from phonolid.corpus.kaldi_import import read_data_directory
from phonolid.corpus.labels import one_spelling
from phonolid.corpus.manifest import Row, open_listing, read_manifest

log = logging.getLogger(__name__)


def read_data(path: Path, channel: int | None = None, commands_into: Path | None = None) -> list[Row]:
    """The rows of a manifest, a Kaldi data directory or a folder of languages, with one spelling of each label.

    `channel` is for the rows that name none. `commands_into` is the folder for the audio of the commands in a
    `wav.scp`, which are refused without one.
    """
    if not path.is_dir():
        rows = read_manifest(path)
    else:
        rows = read_data_directory(path, commands_into) if (path / "wav.scp").exists() else read_folder(path)
    spelling = one_spelling(row.language for row in rows)
    return [
        row.model_copy(
            update={"language": spelling[row.language], "channel": channel if row.channel is None else row.channel}
        )
        for row in rows
    ]


def warn_of_ignored_columns(path: Path) -> None:
    if path.is_file():
        with open_listing(path, labelled=False) as listing:
            ignored = columns.ignored(listing.columns)
        if ignored:
            log.warning("%s: these columns are not used: %s", path, ", ".join(map(repr, ignored)))


@contextmanager
def open_data(path: Path, channel: int | None, allow_commands: bool) -> Iterator[list[Row]]:
    """The rows of `read_data`, with a warning of unused columns. Commands' audio lasts as long as the context."""
    with tempfile.TemporaryDirectory(prefix="phonolid-") if allow_commands else nullcontext() as scratch:
        rows = read_data(path, channel, Path(scratch) if scratch else None)
        warn_of_ignored_columns(path)
        yield rows
