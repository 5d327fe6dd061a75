"""`phonolid phones`: writes down the phones of recordings."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from phonolid.audio.headerless import parse_raw
from phonolid.audio.recording import Recording
from phonolid.cli.models import STANDARD_INPUT, model_and_audio, open_model
from phonolid.cli.recordings import for_each_recording, line_start, printable, recordings
from phonolid.core.extras import require_recipe
from phonolid.core.files import write_lines
from phonolid.core.text import folded, inert_text
from phonolid.errors import OptionError, raise_faults
from phonolid.inference import ready
from phonolid.inference.annotations import Interval, ctm_lines, one_word, textgrid_lines
from phonolid.inference.transcription import Transcriber, Transcription

_SUFFIXES = {"text": ".txt", "json": ".jsonl", "ctm": ".ctm", "textgrid": ".TextGrid", "lattice": ".lat"}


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
    paths = list(recordings(audio))
    if not out and (format == "lattice" or (format == "textgrid" and len(paths) > 1)):
        raise OptionError(f"--format {format} writes a file for each recording, so name a folder with --out.")
    if out or format == "ctm":
        _require_distinct_names(paths)
    # The ready models share their recogniser, and this one is the smaller download.
    transcriber = Transcriber(open_model(ready.FAST if ready.is_ready(model) else model, audio), tokenizer, channel)
    if out:
        _require_new([out / f"{_name(path)}{_SUFFIXES[format]}" for path in paths])
        out.mkdir(parents=True, exist_ok=True)
    work = transcriber.transcriptions
    if format == "lattice" and out:
        require_recipe("A lattice")
        work = partial(_with_lattices, transcriber, out)
    failed = False
    for channels in for_each_recording(work, _failure, paths, raw_format, cores):
        first = channels[0]
        failed |= bool(first.error)
        if first.error and (out or format not in ("text", "json")):
            print(f"error: {first.error}", file=sys.stderr)
            continue
        if first.warning and format != "json":
            print(f"warning: {printable(first.path or '')}: {first.warning}", file=sys.stderr)
        if not out:
            sys.stdout.writelines(f"{line}\n" for line in _lines(channels, format))
        elif format != "lattice":
            write_lines(out / f"{_name(first.path)}{_SUFFIXES[format]}", _lines(channels, format))
    return int(failed)


def _with_lattices(transcriber: Transcriber, out: Path, recording: Recording, path: str) -> list[Transcription]:
    from phonolid.phonotactics.counting.lattice import write_lattices

    _, bank, grammar = transcriber.tokenizer
    windows = (
        (f"{one_word(_name(path))}-{channel}-{moments[0]:07}", frames)
        for channel in transcriber.channels(recording)
        for frames, moments in transcriber.windows(recording, channel)
    )
    write_lattices(out / f"{_name(path)}{_SUFFIXES['lattice']}", windows, bank.recogniser, grammar, bank.acoustic_scale)
    return [Transcription(path=path, channel=None, warning=recording.warning())]


def _failure(path: str, cause: str) -> list[Transcription]:
    return [Transcription(path=path, channel=None, error=cause)]


def _lines(channels: Sequence[Transcription], format: str) -> Iterator[str]:
    if format == "textgrid":
        names = ["phones"] if len(channels) == 1 else [f"channel {each.channel}" for each in channels]
        yield from textgrid_lines(dict(zip(names, map(_intervals, channels), strict=True)), channels[0].seconds)
        return
    for each in channels:
        if format == "json":
            yield each.to_json()
        elif format == "ctm":
            yield from ctm_lines(_name(each.path), each.channel or 0, _intervals(each))
        else:
            cells = ["error", each.error] if each.error else [" ".join(phone.phone for phone in each.phones)]
            start = line_start(each.path, each.channel if len(channels) > 1 else None)
            yield "\t".join([start, *(inert_text(printable(cell)) for cell in cells)])


def _intervals(transcription: Transcription) -> list[Interval]:
    return [Interval(phone.start, phone.end, phone.phone) for phone in transcription.phones]


def _name(path: str | None) -> str:
    """What a recording is called in a CTM, and in the folder of outputs."""
    return "stdin" if path == STANDARD_INPUT else Path(path or "").stem


def _require_distinct_names(paths: Iterable[str]) -> None:
    by_name = defaultdict(list)
    for path in paths:
        by_name[folded(one_word(_name(path)))].append(path)
    alike = (" and ".join(same[:2]) for same in by_name.values() if len(same) > 1)
    raise_faults([f"{pair} have one name, so their phones would be mixed up. Take them in turn." for pair in alike])


def _require_new(files: Iterable[Path]) -> None:
    # A TextGrid may have been corrected by hand.
    raise_faults([f"{file} exists. Remove it, or choose another --out." for file in files if file.exists()])
