"""Checks for the ways in which a file's contents and its header disagree that FFmpeg does not report."""

import re

from phonolid.audio.inputs import Cursor

# A writer that cannot go back to its header puts about 2 or 4 GB there.
_LEAST_PLACEHOLDER_SIZE = 0x7FFF0000
LONGEST_OGG_PAGE = 65307
_OGG_LAST_PAGE_FLAG = 4
_LONGEST_HEADER = 1 << 16
# FFmpeg knows the position of an MP3 frame only to within the block that it was read in.
_POSITION_SLACK = 1024
# Fewer bytes than this after the samples are padding, or an unknown kind of tag.
_LEAST_UNDECLARED_BYTES = 2048


def is_cut_short(data: Cursor) -> bool:
    """Whether a WAV file ends before its stated size, or an Ogg file before its last page."""
    start = data.peek(0, 8)
    if start.startswith(b"RIFF"):
        # Some writers count the first eight bytes too.
        return data.size + 8 < int.from_bytes(start[4:], "little") < _LEAST_PLACEHOLDER_SIZE
    if start.startswith(b"OggS"):
        ending = data.peek(max(0, data.size - LONGEST_OGG_PAGE), LONGEST_OGG_PAGE)
        flags = re.findall(rb"OggS\0(.)", ending, re.DOTALL)
        return not (flags and ord(flags[-1]) & _OGG_LAST_PAGE_FLAG)
    return False


def starts_a_file(data: Cursor) -> bool:
    """Whether the data starts with the header of a WAV, RF64, Wave64, AIFF or CAF file."""
    return data.peek(0, 4) in (b"RIFF", b"RF64", b"riff", b"FORM", b"caff")


def appended_file(data: Cursor, position: int | None, size: int) -> Cursor | None:
    """The data from the MP3 tag or first Ogg page of a further file, if one starts in about this stretch of bytes."""
    first = max(1, (position or 0) - _POSITION_SLACK)
    found = re.search(
        rb"ID3[\2-\4]\0.[\0-\x7f]{4}|OggS\x00\x02", data.peek(first, size + 3 * _POSITION_SLACK), re.DOTALL
    )
    return data.after(first + found.start()) if found else None


def undeclared_audio(data: Cursor, declared_end: int | None) -> Cursor | None:
    """What follows the samples that a WAV, AIFF or similar header declares, unless it is only tags.

    A recorder that crashed leaves a length from some time before, and `cat` leaves a second file.
    """
    if declared_end is None:
        # The header declares no samples at all, so they would start right after that of their chunk.
        chunk = re.search(rb"data.{4}|SSND.{12}", data.peek(0, _LONGEST_HEADER), re.DOTALL)
        declared_end = chunk.end() if chunk else data.size
    position = declared_end
    while data.size - position >= _LEAST_UNDECLARED_BYTES:
        # Chunks start at even positions.
        rest = data.after(position + position % 2)
        name, size_field = rest.peek(0, 4), rest.peek(4, 4)
        if starts_a_file(rest):
            return rest
        if name.startswith((b"ID3", b"APET")):
            return None
        sizes = (int.from_bytes(size_field, "little"), int.from_bytes(size_field, "big"))
        size = next((size for size in sizes if size <= rest.size), None)
        if size is None or not re.fullmatch(rb"[\w ]{4}", name):
            return data.after(position)
        position += position % 2 + 8 + size
    return None
