"""The folder beside a result file that holds its unfinished runs, and the lock that admits one run at a time."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

_LOCK = "lock"
# Someone who only looks at the lock holds it for a moment.
_PATIENCE_SECONDS = 0.3
_UNLINKS_OPEN_FILES = os.name != "nt"


class BusyError(Exception):
    """Another run has the folder."""


def work_folder(output: Path) -> Path:
    target = Path(os.path.realpath(output))
    return target.with_name(f"{target.name}.parts")


def job_folders(output: Path) -> list[Path]:
    """One for each job that was left unfinished here."""
    return [path for path in work_folder(output).glob("job-*") if path.is_dir()]


def remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def claimed(output: Path) -> Iterator[Path]:
    """The system lets go of the lock however the process ends. The folder goes too, if nothing is left in it."""
    folder, deadline = work_folder(output), time.monotonic() + _PATIENCE_SECONDS
    while True:
        folder.mkdir(exist_ok=True)
        try:
            file = (folder / _LOCK).open("a")
        except FileNotFoundError:  # the run before has just cleaned up
            continue
        with file:
            if _take(file) and _still_named(file):
                try:
                    yield folder
                finally:
                    _let_go(file, folder)
                return
        if time.monotonic() > deadline:
            raise BusyError
        time.sleep(0.02)


def is_claimed(output: Path) -> bool:
    with suppress(OSError), (work_folder(output) / _LOCK).open("r+") as file:
        return not _take(file)
    return False


def _take(file: IO[str]) -> bool:
    """On a disk with no locks, two runs still cannot corrupt a result: each file is renamed into place whole."""
    import portalocker

    try:
        portalocker.lock(file, portalocker.LOCK_EX | portalocker.LOCK_NB)
    except portalocker.LockException as error:
        return not isinstance(error, portalocker.AlreadyLocked)
    return True


def _let_go(file: IO[str], folder: Path) -> None:
    """No other run may hold the lock when its file loses its name.

    So on POSIX the name goes while the lock is held. Windows unlinks only a file that no one has open.
    """
    if not _UNLINKS_OPEN_FILES:
        file.close()
    with suppress(OSError):
        (folder / _LOCK).unlink()
        file.close()
        folder.rmdir()


def _still_named(file: IO[str]) -> bool:
    with suppress(FileNotFoundError):
        return os.path.samestat(os.fstat(file.fileno()), Path(file.name).stat())
    return False
