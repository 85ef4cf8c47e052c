"""How kernels are compiled for the CPU."""

import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import event

from solver.notices import on_compiling

# Kernels allocate nothing, so they can do without reference counting, which would cost more than their short loops.
_OPTIONS = {"error_model": "numpy", "_nrt": False}


class _Announcer(event.Listener):
    def on_start(self, event: Any) -> None:
        while on_compiling:
            on_compiling.pop()()

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _Announcer())


def helper(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that only kernels call."""
    return numba.njit(function, forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk where that is possible."""
    # Numba's cache watches only the function's own file, yet helpers and constants come from others. The cache file
    # is named after the function, so a name that changes with those sources cannot meet stale code.
    function.__qualname__ += f"_{_sources_checksum():08x}"
    try:
        return numba.njit(function, nogil=True, cache=True, **_OPTIONS)
    except RuntimeError:  # no folder for the cache is writable
        return numba.njit(function, nogil=True, **_OPTIONS)


@cache
def _sources_checksum() -> int:
    home = Path(__file__).parents[1]
    paths = [*sorted(home.glob("solver/**/*.py")), *sorted(home.glob("gpu_kernels/*.py"))]
    sources = b"".join(path.read_bytes() for path in paths)
    return zlib.crc32(sources + bytes([bool(numba.config.BOUNDSCHECK)]))
