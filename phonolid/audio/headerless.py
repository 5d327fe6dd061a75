"""Audio with no header, whose format must come from the user or from the file's extension."""

import re
from typing import NamedTuple

from phonolid.errors import OptionError

# FFmpeg's names, and the rate of those that have only one.
_ANY_RATE = ("mulaw", "alaw", "s8", "u8", "s16le", "s16be", "s24le", "s24be", "s32le", "s32be", "f32le", "f64le")
_FIXED_RATES = {"g722": 16000, "gsm": 8000}


class RawFormat(NamedTuple):
    name: str
    rate: int
    channels: int = 1

    def demuxer_options(self) -> dict[str, str]:
        return {} if self.name in _FIXED_RATES else {"sample_rate": str(self.rate), "ch_layout": f"{self.channels}C"}


# As telephone exchanges write them. `.raw` and `.pcm` are missing because they stand for any format.
BY_EXTENSION = {
    **dict.fromkeys((".ul", ".ulaw", ".mulaw", ".pcmu"), RawFormat("mulaw", 8000)),
    **dict.fromkeys((".al", ".alaw", ".pcma"), RawFormat("alaw", 8000)),
    **{f".{name}": RawFormat(name, rate) for name, rate in _FIXED_RATES.items()},
    **{f".sln{khz}": RawFormat("s16le", 1000 * khz) for khz in (12, 16, 24, 32, 48, 96, 192)},
    ".sln": RawFormat("s16le", 8000),
    ".sln44": RawFormat("s16le", 44100),
}


def parse_raw(text: str) -> RawFormat:
    """The format that `FORMAT:RATE` or `FORMAT:RATE:CHANNELS` names, such as `mulaw:8000`."""
    parts = re.fullmatch(r"(?:pcm_)?(\w+):([1-9]\d{0,6})(?::([1-9]\d?))?", text.strip().lower())
    name = parts and {"ulaw": "mulaw"}.get(parts[1], parts[1])
    if not parts or name not in (*_ANY_RATE, *_FIXED_RATES):
        raise OptionError(
            f"{text!r} is not FORMAT:RATE or FORMAT:RATE:CHANNELS, such as mulaw:8000. "
            f"The formats are {', '.join([*_ANY_RATE, *_FIXED_RATES])}."
        )
    found = RawFormat(str(name), int(parts[2]), int(parts[3] or 1))
    if found.name in _FIXED_RATES and found != RawFormat(found.name, _FIXED_RATES[found.name]):
        raise OptionError(f"{text!r}: {found.name} has one channel at {_FIXED_RATES[found.name]} Hz.")
    return found
