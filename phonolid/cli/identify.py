"""`phonolid identify`: tells the language of recordings."""

from collections import ChainMap
from collections.abc import Iterator
from functools import partial
from typing import Any

from phonolid.audio.headerless import parse_raw
from phonolid.cli.models import model_and_audio, open_model
from phonolid.cli.recordings import for_each_recording, line_start, printable, recordings
from phonolid.core.text import inert_text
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
    paths = list(recordings(audio))
    # Cores that no file takes share the pieces of long ones.
    identify = partial(identifier.answers, threads=min(_MOST_THREADS, max(1, cores // len(paths))))
    failed = False
    for answers in for_each_recording(identify, _failure, paths, raw_format, cores):
        for answer in answers:
            print(answer.to_json() if json else "\n".join(_lines(answer, len(answers) > 1, loaded)))
            failed |= answer.status == "error"
    return int(failed)


def _failure(path: str, cause: str) -> list[Answer]:
    return [Answer(path=path, channel=None, status="error", error=cause)]


def _lines(answer: Answer, name_channel: bool, model: Model) -> Iterator[str]:
    """An answer as text: one line, and then those of its timeline and explanation."""
    name = line_start(answer.path, answer.channel if name_channel or answer.track is not None else None, answer.track)
    posteriors = ", ".join(f"{language} {posterior:.2f}" for language, posterior in answer.probabilities.items())
    cells = [
        answer.language or answer.status,
        answer.error or posteriors,
        _in_words(answer, model),
        answer.warning or "",
    ]
    yield "\t".join([name, *(inert_text(printable(cell)) for cell in cells)]).rstrip()
    for span in answer.timeline or ():
        yield f"  {span.start:8.1f} to {span.end:8.1f} s  {span.language}"
    if explained := answer.explained:
        yield (
            f"  Against {printable(explained.against)}, the log odds are {explained.log_odds:.1f}. All n-grams add "
            f"{explained.of_ngrams:.1f}, which is {100 * explained.share:.0f} %, and these add the most:"
        )
    for contribution in answer.explanation or ():
        times = ", ".join(f"{time:.1f} s" for time in contribution.heard_at)
        where = f"at {times}" if times else "faintly throughout"
        yield f"  {contribution.weight:+.3f}  {' '.join(contribution.ngram):10} {contribution.tokenizer}  {where}"


def _in_words(answer: Answer, model: Model) -> str:
    """The English name of an answer's language, or of the closest to an unknown one, as far as the model has names."""
    if answer.closest:
        names = ChainMap(*(background.world.names for background in model.backgrounds.values()))
        return f"closest: {names.get(answer.closest) or model.name_of(answer.closest) or answer.closest}"
    return model.name_of(answer.language or "") or ""
