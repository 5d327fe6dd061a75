"""Compilation of the inner loops with numba."""

import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba import njit

from phonolid.core.closure import closure

# These let sums and maxima be taken in vector lanes.
FAST_MATH = ("contract", "reassoc", "nnan", "nsz")

_ROOT = Path(__file__).parents[2]
_OUR_IMPORT = re.compile(rb"^from (phonolid[\w.]*) import", re.MULTILINE)


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile a function on first use, and keep the result on disk if there is anywhere to keep it."""
    # numba's cache watches a kernel's own file alone, though functions and constants of others are compiled into it.
    # It names its entries after the function, so a new name leaves stale ones behind.
    function.__qualname__ += f"_{_version(Path(function.__code__.co_filename)):x}"
    compiled = njit(nogil=True, error_model="numpy", fastmath=set(FAST_MATH))(function)
    with suppress(RuntimeError):
        compiled.enable_caching()
    return compiled


@cache
def _version(source: Path) -> int:
    """A checksum of a source file and of all that it imports from the package, at any remove."""
    return zlib.crc32(b"".join(map(_read, closure([source], _imported_files))))


def _imported_files(source: Path) -> list[Path]:
    """The files of the package's modules that a source file imports from at its top level."""
    modules = (_ROOT.joinpath(*name.decode().split(".")) for name in _OUR_IMPORT.findall(_read(source)))
    return [module.with_suffix(".py") for module in modules if not module.is_dir()]


@cache
def _read(source: Path) -> bytes:
    return source.read_bytes()
