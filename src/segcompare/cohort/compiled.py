"""Loops that Numba compiles. Its import is slow, so only cohorts load it."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import cast

import numba


def compiled[Function: Callable[..., object]](function: Function) -> Function:
    """Numba keeps the compiled code on disk. If it cannot be read or written there, it is compiled for this run."""
    uncached = numba.njit(nogil=True, error_model="numpy")(function)
    try:
        cached = numba.njit(nogil=True, error_model="numpy", cache=True)(function)
    except RuntimeError:  # No folder can keep it.
        return cast(Function, uncached)

    @wraps(function)
    def call(*arguments: object) -> object:
        try:
            return cached(*arguments)
        except MemoryError:
            raise
        except Exception:  # A damaged file can raise almost anything, and does so before the loop runs.
            with suppress(Exception):
                cached.recompile()  # This empties the cache, so that the next run can fill it again.
            return uncached(*arguments)

    return cast(Function, call)


def part_of_a_loop[Function: Callable[..., object]](function: Function) -> Function:
    """For a function that compiled ones call. It is kept on disk with them, until their own file changes."""
    return cast(Function, numba.njit(error_model="numpy")(function))
