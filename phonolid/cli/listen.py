"""`phonolid listen`: tells the language of live audio on standard input, for each second of it."""

import io
from collections.abc import Sequence
from typing import Any

from phonolid.archive.sources import standard_input
from phonolid.audio.headerless import parse_raw
from phonolid.audio.live import arriving_blocks
from phonolid.cli.models import open_model
from phonolid.core.text import inert_text, printable
from phonolid.inference.answer import LiveAnswer
from phonolid.inference.identifier import Identifier, Options
from phonolid.inference.stream import Stream

_LISTED = 3
_ANY_RATE = 8000


def main(model: str, json: bool, raw: str | None, top: int | None, error_rate: float, **options: Any) -> int:
    raw_format, pipe = parse_raw(raw) if raw else None, standard_input()
    assert isinstance(pipe, io.BufferedIOBase)
    identifier = Identifier(open_model(model, []), Options.checked(top=top or (None if json else _LISTED), **options))
    # This one checks the options before any audio has come, and answers if none does.
    stream, shown = Stream(identifier, _ANY_RATE, error_rate), []
    try:
        for number, (block, rate) in enumerate(arriving_blocks(pipe, raw_format, "standard input")):
            stream = stream if number else Stream(identifier, rate, error_rate)
            for shown in stream.updates(block):
                _show(shown, json)
    except BaseException:
        # A call that breaks off still gets its last answer.
        if shown:
            _show_last(stream, shown, json)
        raise
    _show_last(stream, shown, json)
    return 0


def _show_last(stream: Stream, shown: Sequence[LiveAnswer], json: bool) -> None:
    if (last := stream.finish()) != shown:
        _show(last, json)


def _show(answers: Sequence[LiveAnswer], json: bool) -> None:
    for answer in answers:
        print(answer.to_json() if json else _line(answer, len(answers) > 1), flush=True)


def _line(answer: LiveAnswer, name_channel: bool) -> str:
    cells = [
        f"{answer.seconds:g} s" + (f" (channel {answer.channel})" if name_channel else ""),
        answer.language or answer.status,
        "sure" if answer.sure else "unsure",
        ", ".join(f"{language} {posterior:.2f}" for language, posterior in answer.probabilities.items()),
        f"now {answer.current}" if answer.current not in (None, answer.language) else "",
    ]
    return "\t".join(inert_text(printable(cell)) for cell in cells).rstrip()
