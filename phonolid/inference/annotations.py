"""Labelled stretches of time, in the formats of other tools."""

import html
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from phonolid.core.text import inert_text


class Interval(NamedTuple):
    start: float
    end: float
    label: str


def one_word(text: str) -> str:
    """The text as a field of a line whose fields are parted by blanks."""
    return re.sub(r"\s", "_", text)


def ctm_lines(recording: str, channel: int, intervals: Sequence[Interval]) -> Iterator[str]:
    """NIST's time-marked lines. Channels count from 1 there."""
    for start, end, label in intervals:
        yield f"{one_word(recording)} {channel + 1} {start:.2f} {end - start:.2f} {one_word(label)}"


def rttm_lines(
    recording: str, channel: int, intervals: Sequence[Interval], confidences: Sequence[float]
) -> Iterator[str]:
    """NIST's rich transcription lines. Labels stand as speakers, which is the one type that all tools read."""
    for (start, end, label), confidence in zip(intervals, confidences, strict=True):
        place = f"{one_word(recording)} {channel + 1} {start:.2f} {end - start:.2f}"
        yield f"SPEAKER {place} <NA> <NA> {one_word(label)} {confidence:.3f} <NA>"


def audacity_lines(intervals: Sequence[Interval]) -> Iterator[str]:
    return (f"{start:.6f}\t{end:.6f}\t{inert_text(' '.join(label.split()))}" for start, end, label in intervals)


def webvtt_lines(intervals: Sequence[Interval]) -> Iterator[str]:
    def clock(seconds: float) -> str:
        minutes, milliseconds = divmod(round(1000 * seconds), 60_000)
        return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"

    yield "WEBVTT"
    for start, end, label in intervals:
        yield from ("", f"{clock(start)} --> {clock(end)}", html.escape(" ".join(label.split()), quote=False))


def merged(by_channel: Mapping[int, Sequence[Interval]]) -> list[Interval]:
    """The intervals of all channels in order of time. If there are several, each label names its channel."""
    return sorted(
        interval._replace(label=f"{interval.label} (channel {channel})") if len(by_channel) > 1 else interval
        for channel, intervals in by_channel.items()
        for interval in intervals
    )


def tiers(name: str, by_channel: Mapping[int, Sequence[Interval]]) -> dict[str, Sequence[Interval]]:
    """A tier of that name, or with several channels one for each."""
    return {name if len(by_channel) == 1 else f"{name} {channel}": each for channel, each in by_channel.items()}


def textgrid_lines(tiers: Mapping[str, Sequence[Interval]], seconds: float) -> Iterator[str]:
    """Praat's TextGrid in its long form, with a tier of intervals for each name."""
    end = max([seconds, 0.01, *(intervals[-1].end for intervals in tiers.values() if intervals)])
    yield from ('File type = "ooTextFile"', 'Object class = "TextGrid"', "", "xmin = 0", f"xmax = {end}")
    yield from ("tiers? <exists>", f"size = {len(tiers)}", "item []:")
    for number, (name, intervals) in enumerate(tiers.items(), start=1):
        filled = list(_without_gaps(intervals, end))
        yield f"    item [{number}]:"
        fields = ('class = "IntervalTier"', f"name = {_quoted(name)}", "xmin = 0", f"xmax = {end}")
        yield from (f"        {field}" for field in (*fields, f"intervals: size = {len(filled)}"))
        for place, interval in enumerate(filled, start=1):
            yield f"        intervals [{place}]:"
            bounds = (f"xmin = {interval.start}", f"xmax = {interval.end}", f"text = {_quoted(interval.label)}")
            yield from (f"            {field}" for field in bounds)


def _without_gaps(intervals: Sequence[Interval], end: float) -> Iterator[Interval]:
    reached = 0.0
    for interval in intervals:
        if interval.start > reached:
            yield Interval(reached, interval.start, "")
        yield interval
        reached = interval.end
    if end > reached:
        yield Interval(reached, end, "")


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
