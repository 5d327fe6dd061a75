"""Answers as text, as tables and as timelines in the formats of other tools."""

import csv
import io
import json
import math
from collections import ChainMap
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from phonolid.archive.sources import STANDARD_INPUT, Source
from phonolid.core.text import inert_path, inert_text, printable
from phonolid.inference import annotations
from phonolid.inference.annotations import Interval
from phonolid.inference.answer import Answer
from phonolid.inference.model import Model

SUFFIXES = {
    "text": ".log", "tsv": ".tsv", "csv": ".csv", "jsonl": ".jsonl",
    "rttm": ".rttm", "textgrid": ".TextGrid", "audacity": ".txt", "webvtt": ".vtt",
}  # fmt: skip
TIMELINES = ("rttm", "textgrid", "audacity", "webvtt")
# A file of these holds one recording.
BY_RECORDING = TIMELINES[1:]

_COLUMNS = (
    "path", "language", "probability", "status", "channel", "start", "end", "speech_seconds",
    "likeliest", "runner_up", "closest", "message",
)  # fmt: skip


class Formatter:
    """Writes answers in a format. A table also has the `carried` columns of manifests, and perhaps the shares.

    If it is written into a `folder`, it names its audio as a manifest there must.
    """

    def __init__(self, name: str, model: Model, carried: Iterable[str], shares: bool, folder: Path | None) -> None:
        self.name, self._model, self._folder = name, model, folder and folder.absolute()
        self._columns = [*_COLUMNS, *(["shares"] if shares else [])]
        # The answer takes the place of a manifest's language, which is kept beside it.
        carried = {"label" if column == "language" else column: column for column in carried}
        self._carried = {new: old for new, old in carried.items() if new not in self._columns}

    def header(self) -> list[str]:
        return [self._row([*self._columns, *map(inert_text, self._carried)])] if self.name in ("tsv", "csv") else []

    def lines(self, source: Source, answers: Sequence[Answer]) -> Iterator[str]:
        if self.name in TIMELINES:
            yield from self._timelines(source, answers)
            return
        for answer in answers:
            if self.name == "text":
                yield from self._text(source, answer, len(answers) > 1)
            elif self.name == "jsonl":
                yield self._json(source, answer, len(answers) > 1)
            else:
                yield self._row(self._cells(source, answer, len(answers) > 1))

    def _json(self, source: Source, answer: Answer, among_channels: bool) -> str:
        fields = json.loads(answer.to_json()) | {"path": self._place(source)}
        if times := _times(source):
            fields |= dict(zip(("start", "end"), times, strict=True))
        return json.dumps(self._carried_cells(source, answer, among_channels) | fields)

    def _cells(self, source: Source, answer: Answer, among_channels: bool) -> list[str]:
        likeliest, runner_up, *_ = [*answer.probabilities, "", ""]
        start, end = _times(source) or (None, None)
        cells = {
            "language": answer.language or answer.status,
            "probability": f"{answer.probabilities[likeliest]:.6f}" if likeliest else "",
            "status": answer.status,
            "channel": answer.channel,
            "start": start,
            "end": end,
            "speech_seconds": answer.speech_seconds,
            "likeliest": likeliest,
            "runner_up": runner_up,
            "closest": answer.closest,
            "message": answer.error or answer.warning,
            "shares": " ".join(f"{language}={share:g}" for language, share in (answer.shares or {}).items()),
        } | self._carried_cells(source, answer, among_channels)
        values = (cells.get(column) for column in [*self._columns[1:], *self._carried])
        return [inert_path(self._place(source)), *("" if value is None else inert_text(str(value)) for value in values)]

    def _carried_cells(self, source: Source, answer: Answer, among_channels: bool) -> dict[str, str]:
        cells = {new: source.cells[old] for new, old in self._carried.items() if old in source.cells}
        if among_channels and "id" in cells:
            cells["id"] += f"-c{answer.channel}"
        return cells

    def _place(self, source: Source) -> str:
        if not self._folder or source.fault or source.path == STANDARD_INPUT:
            return source.path
        path = Path(source.path).absolute()
        return str(path.relative_to(self._folder) if path.is_relative_to(self._folder) else path)

    def _row(self, cells: Sequence[str]) -> str:
        # One row is one line, so that `awk` and `grep` can be trusted with it.
        cells = [cell if cell.isprintable() else cell.translate({9: r"\t", 10: r"\n", 13: r"\r"}) for cell in cells]
        if self.name == "tsv":
            return "\t".join(cells)
        line = io.StringIO()
        csv.writer(line, lineterminator="").writerow(cells)
        return line.getvalue()

    def _timelines(self, source: Source, answers: Sequence[Answer]) -> Iterator[str]:
        by_channel = {
            answer.channel or 0: [Interval(span.start, span.end, span.language) for span in answer.timeline or ()]
            for answer in answers
        }
        if self.name == "rttm":
            for answer in answers:
                confidences = [span.probability for span in answer.timeline or ()]
                channel = answer.channel or 0
                yield from annotations.rttm_lines(source.name, channel, by_channel[channel], confidences)
        elif self.name == "textgrid":
            yield from annotations.textgrid_lines(annotations.tiers("language", by_channel), 0)
        else:
            write = annotations.audacity_lines if self.name == "audacity" else annotations.webvtt_lines
            yield from write(annotations.merged(by_channel))

    def _text(self, source: Source, answer: Answer, among_channels: bool) -> Iterator[str]:
        """One line, and then those of the answer's timeline and explanation."""
        name = line_start(source, answer.channel if among_channels or answer.track is not None else None, answer.track)
        posteriors = ", ".join(f"{language} {posterior:.2f}" for language, posterior in answer.probabilities.items())
        cells = [answer.language or answer.status, answer.error or posteriors, self._in_words(answer), answer.warning]
        yield "\t".join([name, *(inert_text(printable(cell or "")) for cell in cells)]).rstrip()
        for span in answer.timeline or ():
            yield f"  {span.start:8.1f} to {span.end:8.1f} s  {span.language}  {span.probability:.2f}"
        if len(shares := answer.shares or {}) > 1:
            yield "  Of the speech: " + ", ".join(
                f"{language} {100 * share:.0f} %" for language, share in shares.items()
            )
        if explained := answer.explained:
            yield (
                f"  Against {printable(explained.against)}, the log odds are {explained.log_odds:.1f}. All n-grams add "
                f"{explained.of_ngrams:.1f}, which is {100 * explained.share:.0f} %, and these add the most:"
            )
        for contribution in answer.explanation or ():
            times = ", ".join(f"{time:.1f} s" for time in contribution.heard_at)
            where = f"at {times}" if times else "faintly throughout"
            yield f"  {contribution.weight:+.3f}  {' '.join(contribution.ngram):10} {contribution.tokenizer}  {where}"

    def _in_words(self, answer: Answer) -> str | None:
        """The English name of an answer's language, or of the closest to an unknown one, if the model has names."""
        if answer.closest:
            names = ChainMap(*(background.world.names for background in self._model.backgrounds.values()))
            return f"closest: {names.get(answer.closest) or self._model.name_of(answer.closest) or answer.closest}"
        return self._model.name_of(answer.language or "")


def line_start(source: Source, channel: int | None, track: int | None = None) -> str:
    """The first cell of a source's line of text, which names any stretch, channel and track."""
    name = printable(source.path)
    name = name if name == STANDARD_INPUT else inert_path(name)
    details = [] if track is None else [f"track {track}"]
    details += [] if channel is None else [f"channel {channel}"]
    if times := _times(source):
        details.append(f"from {times[0]:g} s" if times[1] is None else f"{times[0]:g} to {times[1]:g} s")
    return f"{name} ({', '.join(details)})" if details else name


def _times(source: Source) -> tuple[float, float | None] | None:
    """The start and any end of a source that is a stretch of its recording."""
    _, start, end = source.part
    return (start, end if end < math.inf else None) if start or end < math.inf else None
