"""Telling the user why nothing seems to happen."""

from collections.abc import Callable

# Each is called once, and then forgotten, when Numba starts to compile.
on_compiling: list[Callable[[], None]] = []
