"""Letting one batch's copies run beside the next batch's kernels."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

# One batch computes while another is copied. More would only divide the memory further.
STREAMS = 2


class StreamTurns:
    """Lends each stream, of CuPy or of Numba, to one thread at a time."""

    def __init__(self, streams: Sequence[Any], release: Callable[[Any], None]) -> None:
        """`release` frees the memory that a turn on a stream has left behind."""
        self._release = release
        self._count, self._idle, self._changed = len(streams), list(streams), threading.Condition()

    @contextmanager
    def take(self, alone: bool = False) -> Iterator[Any]:
        """A stream, whose work is done on leaving. `alone` is for a batch that leaves no memory for another."""
        wanted, taken = self._count if alone else 1, []
        try:
            with self._changed:
                self._changed.wait_for(lambda: len(self._idle) >= wanted)
                taken, self._idle = self._idle[:wanted], self._idle[wanted:]
            try:
                yield taken[0]
            finally:
                taken[0].synchronize()
                self._release(taken[0])
        finally:
            with self._changed:
                self._idle[:0] = taken
                self._changed.notify_all()
