"""SPHERE files of mu-law compressed with shorten: the one coding of the LDC's that FFmpeg lacks."""

import io
import re

import numpy as np

from phonolid.audio.inputs import Cursor
from phonolid.core.kernels import kernel
from phonolid.core.records import Ints

# Shorten's commands. Those below QUIT are blocks of differences.
_QUIT, _BLOCK_SIZE, _BIT_SHIFT, _LPC, _ZERO, _VERBATIM = range(4, 10)
_QUIT_BITS = (0, 1, 0, 0)
# A stream starts with `ajkg` and a byte for the version.
_MAGIC_BITS = 40
# The low bits of each kind of Rice-coded number.
_SIZE_BITS, _COMMAND_BITS, _SHIFT_BITS, _ENERGY_BITS, _LPC_ORDER_BITS, _LPC_COEFFICIENT_BITS = 2, 2, 2, 3, 2, 6
_VERBATIM_COUNT_BITS, _VERBATIM_BYTE_BITS = 5, 8
_SPHERE_HEADER_BYTES = 1024


def is_shortened_mu_law(data: Cursor) -> bool:
    header = data.peek(0, _SPHERE_HEADER_BYTES)
    return header.startswith(b"NIST_1A") and bool(re.search(rb"u-?law,embedded-shorten", header))


def unshorten(data: Cursor) -> tuple[Cursor, bool]:
    """The same audio as a WAV file in memory, and whether the stream was whole."""
    import desphere

    sphere = data.peek(0, data.size)
    header_size = max(0, sphere.find(b"ajkg"))
    header, stream = sphere[:header_size], sphere[header_size:]
    bits = np.unpackbits(np.frombuffer(stream, np.uint8))
    end, samples, whole = _last_whole_block(bits)
    # desphere refuses a stream that stops early, or a header with another length, so both are made to agree.
    stream = np.packbits(np.append(bits[:end], np.array(_QUIT_BITS, np.uint8))).tobytes() + bytes(4)
    declared = re.search(rb"sample_count -i (\d+)", header)
    header = re.sub(rb"sample_count -i \d+", b"sample_count -i %d" % samples, header).ljust(header_size)[:header_size]
    try:
        wav = desphere.transcode_bytes(header + stream)
    except desphere.DesphereError as error:
        raise ValueError(str(error)) from None
    return Cursor(io.BytesIO(wav)), whole and not (declared and samples < int(declared[1]))


@kernel
def _rice(bits: Ints, position: int, low_bits: int) -> tuple[int, int]:
    """A Rice-coded number, and the position after it, which is past the end if the bits ran out."""
    value = 0
    while position < len(bits) and not bits[position]:
        value, position = value + 1, position + 1
    for bit in bits[position + 1 : position + 1 + low_bits]:
        value = 2 * value + bit
    return value, position + 1 + low_bits


@kernel
def _sized_rice(bits: Ints, position: int) -> tuple[int, int]:
    """As `_rice`, for a number that follows the count of its own low bits."""
    low_bits, position = _rice(bits, position, _SIZE_BITS)
    return _rice(bits, position, low_bits)


@kernel
def _skip(bits: Ints, position: int, count: int, low_bits: int) -> int:
    """The position after `count` Rice-coded numbers."""
    while count > 0 and position <= len(bits):
        count, position = count - 1, _rice(bits, position, low_bits)[1]
    return position


@kernel
def _last_whole_block(bits: Ints) -> tuple[int, int, bool]:
    """The bit at which the last block that all channels have ends, the samples up to it, and whether QUIT follows."""
    # The sample type, channels, block size, highest LPC order, blocks in the mean, and bytes to skip.
    fields, position = np.zeros(6, np.int64), _MAGIC_BITS
    for number in range(len(fields)):
        fields[number], position = _sized_rice(bits, position)
    channels, block_size = max(1, fields[1]), fields[2]
    position = _skip(bits, position, fields[5], 1)
    end, samples, blocks = position, 0, 0
    while position < len(bits):
        command, position = _rice(bits, position, _COMMAND_BITS)
        if command == _QUIT or command > _VERBATIM:
            return end, samples, command == _QUIT and position <= len(bits)
        if command == _BLOCK_SIZE:
            block_size, position = _sized_rice(bits, position)
        elif command == _BIT_SHIFT:
            position = _skip(bits, position, 1, _SHIFT_BITS)
        elif command == _VERBATIM:
            count, position = _rice(bits, position, _VERBATIM_COUNT_BITS)
            position = _skip(bits, position, count, _VERBATIM_BYTE_BITS)
        else:
            if command != _ZERO:
                energy, position = _rice(bits, position, _ENERGY_BITS)
                if command == _LPC:
                    order, position = _rice(bits, position, _LPC_ORDER_BITS)
                    position = _skip(bits, position, order, _LPC_COEFFICIENT_BITS)
                position = _skip(bits, position, block_size, energy + 1)
            blocks += 1
            if blocks % channels == 0 and position <= len(bits):
                end, samples = position, samples + block_size
    return end, samples, False
