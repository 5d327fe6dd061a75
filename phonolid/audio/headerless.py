"""Audio with no header, whose format must come from the user or from the file's extension."""

import re
from typing import NamedTuple

from phonolid.errors import OptionError

# FFmpeg's names, and the rate of those that have only one.
_ANY_RATE = ("mulaw", "alaw", "s8", "u8", "s16le", "s16be", "s24le", "s24be", "s32le", "s32be", "f32le", "f64le")
_FIXED_RATES = {"g722": 16000, "gsm": 8000}
_ALIASES = {"ulaw": "mulaw"}


class RawFormat(NamedTuple):
    """The format of headerless audio: FFmpeg's name for its coding, its sample rate in Hz and its channels."""

    name: str
    rate: int
    channels: int = 1

    def demuxer_options(self) -> dict[str, str]:
        """The options that tell FFmpeg the rate and the channels, where the coding does not fix them."""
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
    name = _ALIASES.get(parts[1], parts[1]) if parts else None
    if not parts or name not in (*_ANY_RATE, *_FIXED_RATES):
        raise OptionError(
            f"{text!r} is not FORMAT:RATE or FORMAT:RATE:CHANNELS, such as mulaw:8000. "
            f"The formats are {', '.join([*_ANY_RATE, *_FIXED_RATES])}."
        )
    raw = RawFormat(str(name), int(parts[2]), int(parts[3] or 1))
    if raw.name in _FIXED_RATES and raw != RawFormat(raw.name, _FIXED_RATES[raw.name]):
        raise OptionError(f"{text!r}: {raw.name} has one channel at {_FIXED_RATES[raw.name]} Hz.")
    return raw
