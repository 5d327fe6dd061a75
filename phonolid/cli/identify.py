"""`phonolid identify`: tells the language of recordings."""

import os
import sys
from collections import ChainMap
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import compress
from typing import Any

from phonolid.audio.headerless import RawFormat, parse_raw
from phonolid.audio.recording import Recording
from phonolid.cli.models import STANDARD_INPUT, model_and_audio, open_model
from phonolid.core.parallel import in_processes
from phonolid.core.text import inert_path, inert_text, user_path
from phonolid.corpus.folders import recordings_in
from phonolid.errors import AudioError, cause_of
from phonolid.inference.answer import Answer
from phonolid.inference.identifier import Identifier, Options
from phonolid.inference.model import Model

_LISTED = 3
# A file is decoded in order, so more would only wait.
_MOST_THREADS = 4


def main(arguments: list[str], json: bool, cores: int, top: int | None, raw: str | None, **options: Any) -> int:
    raw_format = parse_raw(raw) if raw else None
    model, audio = model_and_audio(arguments)
    loaded = open_model(model, audio)
    identifier = Identifier(loaded, Options.checked(top=top or (None if json else _LISTED), **options))
    paths = list(_files(audio))
    # Cores that no file takes share the pieces of long ones.
    threads = min(_MOST_THREADS, max(1, cores // len(paths)))
    identify = partial(_identify, identifier, raw_format, threads)
    # Not every way of starting a process passes pipes on, so those are read in this one.
    are_files = [path != STANDARD_INPUT and os.path.isfile(user_path(path)) for path in paths]
    file_answers = in_processes(identify, list(compress(paths, are_files)), cores, if_killed=_killed)
    failed = False
    with closing(file_answers):
        for path, is_file in zip(paths, are_files, strict=True):
            answers = next(file_answers) if is_file else identify(path)
            for answer in answers:
                print(answer.to_json() if json else "\n".join(_lines(answer, len(answers) > 1, loaded)))
                failed |= answer.status == "error"
    return int(failed)


def _identify(identifier: Identifier, raw: RawFormat | None, threads: int, path: str) -> list[Answer]:
    try:
        with _open(path, raw) as recording:
            return identifier.answers(recording, path, threads)
    except Exception as error:  # Whatever goes wrong with one file must not cost the others their answers.
        return _failure(path, cause_of(error, path))


def _killed(path: str) -> list[Answer]:
    return _failure(path, f"{path}: the process that read it was killed, perhaps for lack of memory")


def _failure(path: str, cause: str) -> list[Answer]:
    return [Answer(path=path, channel=None, status="error", error=cause)]


@contextmanager
def _open(path: str, raw: RawFormat | None) -> Iterator[Recording]:
    if path != STANDARD_INPUT:
        with Recording(user_path(path), raw) as recording:
            yield recording
        return
    if not sys.stdin or sys.stdin.isatty():
        raise AudioError("standard input is a terminal, or closed. Pipe audio into it, or name a file.")
    with Recording(sys.stdin.buffer, raw, "standard input") as recording:
        yield recording


def _files(arguments: Sequence[str]) -> Iterator[str]:
    """The arguments, with a folder's recordings in the place of each folder."""
    for argument in arguments:
        is_folder = argument not in ("", STANDARD_INPUT) and os.path.isdir(user_path(argument))
        found = recordings_in(user_path(argument)) if is_folder else []
        yield from (inert_path(str(path)) if str(path) == STANDARD_INPUT else str(path) for path in found)
        if not found:
            # So a folder with no recordings gets its error line too.
            yield argument


def _lines(answer: Answer, name_channel: bool, model: Model) -> Iterator[str]:
    """An answer as text: one line, and then those of its timeline and explanation."""
    name = _printable(answer.path or "")
    name = name if name == STANDARD_INPUT else inert_path(name)
    if answer.track is not None:
        name += f" (track {answer.track}, channel {answer.channel})"
    elif name_channel:
        name += f" (channel {answer.channel})"
    posteriors = ", ".join(f"{language} {posterior:.2f}" for language, posterior in answer.probabilities.items())
    cells = [
        answer.language or answer.status,
        answer.error or posteriors,
        _in_words(answer, model),
        answer.warning or "",
    ]
    yield "\t".join([name, *(inert_text(_printable(cell)) for cell in cells)]).rstrip()
    for span in answer.timeline or ():
        yield f"  {span.start:8.1f} to {span.end:8.1f} s  {span.language}"
    for contribution in answer.explanation or ():
        times = ", ".join(f"{time:.1f} s" for time in contribution.heard_at)
        where = f"at {times}" if times else "faintly throughout"
        yield f"  {contribution.weight:+.3f}  {' '.join(contribution.ngram):14} {contribution.tokenizer}  {where}"


def _in_words(answer: Answer, model: Model) -> str:
    """The English name of an answer's language, or of the closest to an unknown one, as far as the model has names."""
    if answer.closest:
        names = ChainMap(*(background.world.names for background in model.backgrounds.values()))
        return f"closest: {names.get(answer.closest) or model.name_of(answer.closest) or answer.closest}"
    return model.name_of(answer.language or "") or ""


def _printable(text: str) -> str:
    return text if text.isprintable() else repr(text)
