"""`phonolid phones`: writes down the phones of recordings."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from phonolid.archive.batch import Written, write_all
from phonolid.archive.formats import line_start
from phonolid.archive.outputs import FolderOfFiles, require_distinct_names
from phonolid.archive.sources import Source, Sources, for_each_source
from phonolid.audio.headerless import parse_raw
from phonolid.audio.recording import Recording
from phonolid.cli.models import model_and_audio, open_model
from phonolid.core.extras import require_recipe
from phonolid.core.text import inert_text, printable
from phonolid.errors import OptionError
from phonolid.inference import ready
from phonolid.inference.annotations import Interval, ctm_lines, one_word, textgrid_lines, tiers
from phonolid.inference.transcription import Transcriber, Transcription

_SUFFIXES = {"text": ".txt", "json": ".jsonl", "ctm": ".ctm", "textgrid": ".TextGrid", "lattice": ".lat"}

# The transcriptions of a source's channels, and its lines of output.
_Result = tuple[list[Transcription], list[str]]


def main(
    arguments: list[str],
    format: str,
    out: Path | None,
    tokenizer: str | None,
    channel: int | None,
    raw: str | None,
    cores: int,
) -> int:
    raw_format = parse_raw(raw) if raw else None
    model, audio = model_and_audio(arguments)
    sources = Sources(audio)
    if not out and (format == "lattice" or (format == "textgrid" and sources.rough_count > 1)):
        raise OptionError(f"--format {format} writes a file for each recording, so name a folder with --out.")
    if format == "ctm":
        require_distinct_names(sources, by_part=False)
    # The ready models share their recogniser, and this one is the smaller download.
    transcriber = Transcriber(open_model(ready.FAST if ready.is_ready(model) else model, audio), tokenizer, channel)
    on_recording = partial(_transcribe, transcriber, format)
    if format == "lattice" and out:
        require_recipe("A lattice")
        on_recording = partial(_lattices, transcriber, out)
    shows_errors = not out and format in ("text", "json")

    def work(pending: Iterable[Source]) -> Written:
        for source, ((first, *_), lines) in for_each_source(
            on_recording, partial(_failure, format), pending, raw_format, cores
        ):
            if first.error and not shows_errors:
                print(f"error: {first.error}", file=sys.stderr)
            if first.warning and format != "json":
                print(f"warning: {printable(source.path)}: {first.warning}", file=sys.stderr)
            yield source, lines if shows_errors or not first.error else (), bool(first.error)

    return write_all(sources, work, FolderOfFiles(out, _SUFFIXES[format]) if out else None)


def _transcribe(transcriber: Transcriber, format: str, recording: Recording, source: Source) -> _Result:
    channels = transcriber.transcriptions(recording, source.path, source.part)
    return channels, list(_lines(source, channels, format))


def _lattices(transcriber: Transcriber, out: Path, recording: Recording, source: Source) -> _Result:
    from phonolid.phonotactics.counting.lattice import lattice_lines

    _, bank, grammar = transcriber.tokenizer
    windows = (
        (f"{one_word(source.name)}-{part.channel}-{moments[0]:07}", frames)
        for part in transcriber.channels(recording, source.part)
        for frames, moments in transcriber.windows(recording, part)
    )
    lines = list(lattice_lines(windows, bank.recogniser, grammar, bank.acoustic_scale, out))
    return [Transcription(path=source.path, channel=None, warning=recording.warning())], lines


def _failure(format: str, source: Source, cause: str) -> _Result:
    channels = [Transcription(path=source.path, channel=None, error=cause)]
    return channels, list(_lines(source, channels, format))


def _lines(source: Source, channels: Sequence[Transcription], format: str) -> Iterator[str]:
    by_channel = {
        each.channel or 0: [Interval(phone.start, phone.end, phone.phone) for phone in each.phones] for each in channels
    }
    if format == "textgrid":
        yield from textgrid_lines(tiers("phones", by_channel), channels[0].seconds)
        return
    for each in channels:
        if format == "json":
            yield each.to_json()
        elif format == "ctm":
            yield from ctm_lines(source.name, each.channel or 0, by_channel[each.channel or 0])
        else:
            cells = ["error", each.error] if each.error else [" ".join(phone.phone for phone in each.phones)]
            start = line_start(source, each.channel if len(channels) > 1 else None)
            yield "\t".join([start, *(inert_text(printable(cell)) for cell in cells)])
