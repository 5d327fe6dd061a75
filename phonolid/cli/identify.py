"""`phonolid identify`: tells the language of recordings."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from phonolid.archive.batch import Written, identify_all, write_all
from phonolid.archive.formats import BY_RECORDING, SUFFIXES, TIMELINES, Formatter
from phonolid.archive.outputs import FolderOfFiles, GrowingFile, require_distinct_names
from phonolid.archive.sources import Source, Sources
from phonolid.audio.headerless import parse_raw
from phonolid.cli.models import model_and_audio, open_model
from phonolid.core.files import digest
from phonolid.core.storage import content_digest
from phonolid.errors import OptionError
from phonolid.inference.identifier import Identifier, Options

_LISTED = 3


def main(
    arguments: list[str], format: str | None, out: Path | None, cores: int, raw: str | None, **options: Any
) -> int:
    raw_format, name = parse_raw(raw) if raw else None, _format_name(format, out)
    model, audio = model_and_audio(arguments)
    sources = Sources(audio)
    into_folder = _is_by_recording(name, out, sources)
    if options["explain"] and name not in ("text", "jsonl"):
        raise OptionError("--explain is written only as text or JSON.")
    options["timeline"] |= name in TIMELINES
    options["top"] = options["top"] or (None if name == "jsonl" else _LISTED)
    loaded = open_model(model, audio)
    identifier = Identifier(loaded, Options.checked(**options))
    formatter = Formatter(
        name, loaded, sources.columns, options["timeline"], out.parent if out and name != "text" else None
    )

    def work(pending: Iterable[Source]) -> Written:
        for source, answers in identify_all(identifier, pending, sources.rough_count, raw_format, cores):
            error = answers[0].error
            # These formats have no place for it.
            if name in TIMELINES and (message := error or answers[0].warning):
                print(f"error: {error}" if error else f"warning: {source.path}: {message}", file=sys.stderr)
            yield source, () if error and name in TIMELINES else formatter.lines(source, answers), bool(error)

    if name == "rttm":
        require_distinct_names(sources, by_part=False)
    if not out:
        sys.stdout.writelines(f"{line}\n" for line in formatter.header())
        return write_all(sources, work, None)
    if into_folder:
        return write_all(sources, work, FolderOfFiles(out, SUFFIXES[name]))
    settings = [name, raw, formatter.header(), identifier.options, loaded.provenance, content_digest(loaded.backend)]
    return write_all(sources, work, GrowingFile(out, digest(repr(settings)), formatter.header()))


def _format_name(given: str | None, out: Path | None) -> str:
    """The format that was asked for, or else that of the file's ending. For any other ending it is a table."""
    if given or not out:
        return {"json": "jsonl", "vtt": "webvtt", None: "text"}.get(given, given or "")
    by_suffix = {suffix.lower(): name for name, suffix in SUFFIXES.items() if name != "audacity"}
    return (by_suffix | {".json": "jsonl"}).get(out.suffix.lower(), "tsv")


def _is_by_recording(name: str, out: Path | None, sources: Sources) -> bool:
    """Whether `out` is a folder for a file of each recording."""
    if name not in BY_RECORDING:
        if out and os.path.isdir(out):
            raise OptionError(f"{out}: is a folder. With --format {name}, --out names a file.")
        return False
    names_a_file = not out or (out.suffix.lower() == SUFFIXES[name].lower() and not os.path.isdir(out))
    if names_a_file and sources.rough_count > 1:
        raise OptionError(f"--format {name} writes a file for each recording, so name a folder with --out.")
    return not names_a_file
