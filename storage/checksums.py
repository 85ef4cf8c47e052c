"""Checksums over every byte of a result file, kept after the end of what HDF5 reads.

HDF5's own checksums leave out its global heap, which holds all text and the links to the axes. Damage there gives other
text, or makes the library hang. So the bytes are checked here before HDF5 is given them: the blocks of numbers as they
are used, and all the rest when the file is opened. A file without checksums is read unchecked.
"""

import json
import os
import struct
import zlib
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import IO, NamedTuple

import h5py

from cutcard.solver.core.errors import InputError

_BLOCK, _SECTOR = 2**16, 4096
# HDF5 checks its signature and versions itself, and notes after them that a program has the file open for writing.
_HEADER = 24
# A mark; then how many bytes are covered, the length of the JSON that follows them, and its checksum.
_FOOTER, _MARK = struct.Struct("<16sQQI"), b"cutcard checksum"


class _Checksums(NamedTuple):
    covered: int
    by_block: list[int]
    # The blocks that have been found sound.
    sound: set[int]


def add_checksums(path: Path) -> None:
    numbers: list[tuple[int, int]] = []

    def note(_: str, member: object) -> None:
        if isinstance(member, h5py.Dataset) and member.dtype != object and not member.is_scale:
            numbers.extend(_span(member, 0, len(member)))

    with h5py.File(path, "r", locking=False) as hdf5:
        hdf5.visititems(note)
    with path.open("r+b") as file:
        # The footer has sectors of its own, so that losing it loses nothing else.
        covered = file.seek(0, os.SEEK_END) + file.write(bytes(-file.tell() % _SECTOR))
        by_block = [_checksum(file, block, covered) for block in range(-(-covered // _BLOCK))]
        listing = json.dumps({"crc32": by_block, "numbers": numbers}).encode()
        file.seek(covered)
        file.write(listing + _FOOTER.pack(_MARK, covered, len(listing), zlib.crc32(listing)))
        file.flush()
        os.fsync(file.fileno())


def open_checked(path: Path) -> h5py.File:
    _checksums_of(path)
    try:
        return h5py.File(path, "r")
    except OSError:
        # Another program may hold HDF5's lock. Going without it is not the rule, since HDF5 then refuses this process's
        # other readers of the file, such as xarray.
        return h5py.File(path, "r", locking=False)


def is_as_written(path: Path) -> bool:
    """Another program that changes the file drops its checksums."""
    return _checksums_of(path) is not None


def check_rows(dataset: h5py.Dataset, start: int, end: int) -> None:
    path = Path(dataset.file.filename)
    # A file that is open can be read on after it has lost its name.
    with suppress(FileNotFoundError):
        for low, high in _span(dataset, start, end):
            if checksums := _checksums_of(path):
                _check(path, checksums, range(low // _BLOCK, min(-(-high // _BLOCK), len(checksums.by_block))))


def _span(dataset: h5py.Dataset, start: int, end: int) -> list[tuple[int, int]]:
    """Where these rows are, if they take any room."""
    if end <= start or (offset := dataset.id.get_offset()) is None:
        return []
    row_bytes = dataset.id.get_storage_size() // len(dataset)
    return [(offset + int(start) * row_bytes, offset + int(end) * row_bytes)]


def _checksums_of(path: Path) -> _Checksums | None:
    status = path.stat()
    return _read_and_check(path, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(maxsize=32)
def _read_and_check(path: Path, state: tuple[int, ...]) -> _Checksums | None:
    with path.open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - _FOOTER.size, 0))
        mark, covered, length, checksum = _FOOTER.unpack(file.read().ljust(_FOOTER.size))
        if mark != _MARK:
            return None
        if covered + length + _FOOTER.size != file.tell():
            raise _damaged(path, file.tell() - _FOOTER.size)
        file.seek(covered)
        if zlib.crc32(listing := file.read(length)) != checksum:
            raise _damaged(path, covered)
    found = json.loads(listing)
    checksums = _Checksums(covered, found["crc32"], set())
    later = {block for low, high in found["numbers"] for block in range(-(-low // _BLOCK), high // _BLOCK)}
    _check(path, checksums, (block for block in range(len(checksums.by_block)) if block not in later))
    return checksums


def _check(path: Path, checksums: _Checksums, blocks: Iterable[int]) -> None:
    if unknown := [block for block in blocks if block not in checksums.sound]:
        with path.open("rb") as file:
            for block in unknown:
                if _checksum(file, block, checksums.covered) != checksums.by_block[block]:
                    raise _damaged(path, block * _BLOCK)
                checksums.sound.add(block)


def _checksum(file: IO[bytes], block: int, covered: int) -> int:
    start = file.seek(max(block * _BLOCK, _HEADER))
    return zlib.crc32(file.read(min((block + 1) * _BLOCK, covered) - start))


def _damaged(path: Path, place: int) -> InputError:
    return InputError(
        f"{path}: is damaged; a checksum fails from byte {place:,}. Restore a copy, or run its job again with --force."
    )
