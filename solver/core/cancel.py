"""Letting a long solve be called off from another thread."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_signal: ContextVar[threading.Event | None] = ContextVar("stop_signal", default=None)


class StoppedError(Exception):
    pass


@contextmanager
def stoppable(signal: threading.Event) -> Iterator[None]:
    token = _signal.set(signal)
    try:
        yield
    finally:
        _signal.reset(token)


def check_stop() -> None:
    """For a solver to call between steps that each take about a second or less."""
    if (signal := _signal.get()) and signal.is_set():
        raise StoppedError
