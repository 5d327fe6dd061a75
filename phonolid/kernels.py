"""Compilation of the inner loops."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from numba import njit

F = TypeVar("F", bound=Callable[..., Any])

# numba's cache watches a kernel's own file alone. These hold what is compiled into the kernels of others.
_INLINED = ("kernels.py", "simd.py", "counting/recursions.py")
_VERSION = zlib.crc32(b"".join((Path(__file__).parent / name).read_bytes() for name in _INLINED))


def kernel(function: F) -> F:
    """Compile on first use, and keep the result on disk if there is anywhere to keep it."""
    function.__qualname__ += f"_{_VERSION:x}"
    # These let sums and maxima be taken in vector lanes.
    compiled = njit(nogil=True, error_model="numpy", fastmath={"contract", "reassoc", "nnan", "nsz"})(function)
    with suppress(RuntimeError):
        compiled.enable_caching()
    return compiled
