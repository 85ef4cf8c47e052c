"""A file for HDF5 to write through, because the library can crash when a write fails or is interrupted."""

import io
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


class ShieldedFile(io.FileIO):
    """A file whose writes never fail. After a real failure they go to memory, until `check` raises the error."""

    def __init__(self, path: Path, mode: str = "x+") -> None:
        super().__init__(path, mode)
        self._error: OSError | None = None
        self._unwritten: list[tuple[int, bytes]] = []

    def check(self) -> None:
        if self._error:
            raise self._error

    def write(self, data: Any) -> int:
        start, view = self.tell(), memoryview(data).cast("B")
        try:
            rest = view
            while rest and not self._error:
                rest = rest[super().write(rest) :]
        except OSError as error:
            self._error = error.with_traceback(None)
        if self._error:
            self._unwritten.append((start, bytes(view)))
            self.seek(start + len(view))
        return len(view)

    def readinto(self, buffer: Any) -> int:
        start, view = self.tell(), memoryview(buffer).cast("B")
        filled = 0
        while filled < len(view) and (count := super().readinto(view[filled:])):
            filled += count
        # HDF5 reads space that it has not written yet and expects zeros, which h5py's file driver does not supply.
        view[filled:] = bytes(len(view) - filled)
        for offset, data in self._unwritten:
            low, high = max(start, offset), min(start + len(view), offset + len(data))
            if low < high:
                view[low - start : high - start] = data[low - offset : high - offset]
        return len(view)

    def truncate(self, size: int | None = None) -> int:
        try:
            super().truncate(size)
        except OSError as error:
            self._error = self._error or error.with_traceback(None)
        return self.tell() if size is None else size


@contextmanager
def interrupts_held() -> Iterator[Callable[[], None]]:
    """Ctrl-C and SIGTERM wait for the function that this gives, or for the end of the block."""
    stops = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    handlers: dict[int, Any] = {stop: handler for stop in stops if callable(handler := signal.getsignal(stop))}
    waiting: list[int] = []

    def deliver() -> None:
        while waiting:
            handlers[waiting[-1]](waiting.pop(), None)

    try:
        for stop in handlers:
            signal.signal(stop, lambda number, _: waiting.append(number))
        yield deliver
    finally:
        for stop, handler in handlers.items():
            signal.signal(stop, handler)
    deliver()
