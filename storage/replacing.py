"""Making a file appear whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

# What this process reads lazily, and from which file. Each has a method `close`, and opens the file again at need.
open_readers: WeakKeyDictionary[Any, Path] = WeakKeyDictionary()


@contextmanager
def replacing(path: Path, scratch: Path | None = None) -> Iterator[Path]:
    """A name to write to, which becomes `path` unless the block raises. `scratch` is a folder on the same disk."""
    temporary = (scratch or path.parent) / f"{secrets.token_hex(4)}.partial"
    try:
        yield temporary
        _rename(temporary, path)
        _sync_folder(path.parent)
    finally:
        with suppress(OSError):
            temporary.unlink()


def _rename(temporary: Path, path: Path) -> None:
    """Windows does not replace a file that is open."""
    try:
        temporary.replace(path)
    except PermissionError:
        for reader, source in list(open_readers.items()):
            if source == path.resolve():
                reader.close()
        try:
            temporary.replace(path)
        except PermissionError as error:
            raise PermissionError(f"{error.strerror}. If another program has {path} open, close it there") from error


def _sync_folder(folder: Path) -> None:
    """Make the rename survive a power cut, where the file system can."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
