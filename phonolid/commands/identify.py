"""`phonolid identify`"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from phonolid.answers.answer import Answer
from phonolid.audio.recording import Recording
from phonolid.corpus.folders import recordings_in
from phonolid.errors import PhonolidError
from phonolid.model import Model
from phonolid.parallel import in_processes

_LISTED = 3
# A file is decoded in order, so more would only wait.
_MOST_THREADS = 4


def main(model: Path, audio: list[str], json: bool, cores: int, top: int | None, **options: Any) -> int:
    listener = Model.load(model).listener(top=top or (None if json else _LISTED), **options)
    files = list(_files(audio))
    # Cores that no file takes share the pieces of long ones.
    threads = min(_MOST_THREADS, max(1, cores // len(files)))

    def hear(path: str) -> list[Answer]:
        try:
            with Recording(Path(path)) as recording:
                return listener.answers(recording, path, threads)
        except PhonolidError as error:
            return [Answer(path=path, channel=None, status="error", error=str(error))]

    failed = False
    for answers in in_processes(hear, files, cores):
        for answer in answers:
            print(answer.to_json() if json else "\n".join(_lines(answer, len(answers) > 1)))
            failed |= answer.status == "error"
    return int(failed)


def _files(arguments: Sequence[str]) -> Iterator[str]:
    for argument in arguments:
        # A folder with no recordings is passed on, to get its error line.
        found = recordings_in(Path(argument)) if argument and Path(argument).is_dir() else []
        yield from map(str, found) if found else [argument]


def _lines(answer: Answer, name_channel: bool) -> Iterator[str]:
    name = _printable(answer.path or "") + (f" (channel {answer.channel})" if name_channel else "")
    chances = ", ".join(f"{language} {chance:.2f}" for language, chance in answer.probabilities.items())
    yield f"{name}\t{answer.language or answer.status}\t{_printable(answer.error or chances)}".rstrip()
    for span in answer.timeline or ():
        yield f"  {span.start:8.1f} to {span.end:8.1f} s  {span.language}"
    for clue in answer.explanation or ():
        times = ", ".join(f"{time:.1f} s" for time in clue.heard_at)
        where = f"at {times}" if times else "faintly throughout"
        yield f"  {clue.weight:+.3f}  {' '.join(clue.ngram):14} {clue.tokenizer}  {where}"


def _printable(text: str) -> str:
    return text if text.isprintable() else repr(text)
