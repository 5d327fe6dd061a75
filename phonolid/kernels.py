"""Compilation of the inner loops."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from numba import njit

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile on first use, and keep the result on disk if there is anywhere to keep it."""
    compiled = njit(nogil=True, error_model="numpy", fastmath={"contract", "reassoc", "nnan", "nsz"})(function)
    with suppress(RuntimeError):
        compiled.enable_caching()
    return compiled
