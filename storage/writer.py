"""Writing a result file so that it appears whole or not at all.

HDF5 lays out a temporary file and stores the parameters. Each result is one contiguous block in it, so the rows can
then be written with plain file calls: in any order, from any thread, and with a plain OSError if the disk fails.
"""

import errno
import os
import secrets
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import h5py
import numpy as np

from storage.layout import CASE, FORMAT_VERSION, Group, Table, dimensions_of
from storage.ragged import Spool
from storage.shielded_file import ShieldedFile

Columns = Mapping[str, np.ndarray]


class RowWriter:
    def __init__(
        self, file: BinaryIO, blocks: dict[str, tuple[Table, int]], spools: dict[str, Spool], case_count: int
    ) -> None:
        self._file, self._blocks, self._spools = file, blocks, spools
        self._lock = threading.Lock()
        self.written = np.zeros(case_count, dtype=bool)

    def write(self, rows: np.ndarray, results: Columns) -> None:
        """Store every result of these cases. A group's column holds, for each case, its arrays by name."""
        for name, spool in self._spools.items():
            for row, arrays in zip(rows.tolist(), results[name], strict=True):
                spool.add(row, arrays)
        order = np.argsort(rows)
        rows = rows[order]
        starts = np.flatnonzero(np.diff(rows, prepend=-2) != 1).tolist()
        runs = list(zip(starts, [*starts[1:], len(rows)], rows[starts].tolist(), strict=True))
        for name, (table, offset) in self._blocks.items():
            values = np.ascontiguousarray(results[name][order], table.stored_dtype)
            if values.ndim == 2 and values.shape[1] < table.row_shape[0] and table.dimensions[0].is_numbered:
                values = np.pad(values, [(0, 0), (0, table.row_shape[0] - values.shape[1])], constant_values=np.nan)
            if values.shape[1:] != table.row_shape:
                raise ValueError(f"rows of {name} have shape {values.shape[1:]}, not {table.row_shape}")
            row_bytes = table.row_bytes
            with self._lock:
                for start, end, row in runs:
                    self._file.seek(offset + row * row_bytes)
                    self._file.write(values[start:end].data)
        self.written[rows] = True


@contextmanager
def writing(
    path: Path,
    tables: list[Table],
    case_count: int,
    attributes: Mapping[str, Any],
    parameters: Iterable[Columns],
    groups: Sequence[Group] = (),
) -> Iterator[RowWriter]:
    """`parameters` yields all the cases in order, some at a time. `path` is untouched unless every row is written."""
    temporary = path.with_name(f"{path.name[:50]}.{secrets.token_hex(4)}.partial")
    try:
        blocks = _lay_out(temporary, tables, case_count, attributes, parameters)
        with temporary.open("r+b") as file, ExitStack() as stack:
            _reserve(file)
            spools = {
                group.name: Spool(group, stack.enter_context(tempfile.TemporaryFile(dir=path.parent)), case_count)
                for group in groups
            }
            writer = RowWriter(file, blocks, spools, case_count)
            yield writer
            if not writer.written.all():
                raise RuntimeError(f"case {writer.written.argmin()} has no results")
            file.flush()
            for spool in spools.values():
                with _shielded(temporary, "r+") as (hdf5, check):
                    spool.copy_into(hdf5, check)
            os.fsync(file.fileno())
        temporary.replace(path)
        _sync_folder(path.parent)
    finally:
        with suppress(OSError):
            temporary.unlink()


def _lay_out(
    path: Path, tables: list[Table], case_count: int, attributes: Mapping[str, Any], parameters: Iterable[Columns]
) -> dict[str, tuple[Table, int]]:
    """Write all but the results; return where each result's block starts."""
    with _shielded(path, "w") as (file, check):
        file.attrs.update({"format_version": FORMAT_VERSION, **attributes})
        _create_datasets(file, tables, case_count)
        start = 0
        for columns in parameters:
            start = _write_parameters(file, tables, start, columns)
            check()
        return {table.name: (table, file[table.name].id.get_offset()) for table in tables if table.role == "result"}


@contextmanager
def _shielded(path: Path, mode: str) -> Iterator[tuple[h5py.File, Callable[[], None]]]:
    """An HDF5 file, and a function that raises if a write to it has failed."""
    with ShieldedFile(path, "x+" if mode == "w" else mode) as raw:
        try:
            with h5py.File(raw, mode) as file:
                yield file, raw.check
        finally:
            raw.check()


def _create_datasets(file: h5py.File, tables: list[Table], case_count: int) -> None:
    file.create_dataset(CASE, (case_count,), np.int64).attrs["description"] = "the case's place in the job, from 0"
    file[CASE].make_scale(CASE)
    for dimension in dimensions_of(tables):
        dtype = np.int64 if dimension.is_numbered else h5py.string_dtype()
        scale = file.create_dataset(dimension.name, data=dimension.labels, dtype=dtype)
        scale.attrs["description"] = dimension.description
        scale.make_scale(dimension.name)

    for table in tables:
        shape = (case_count, *table.row_shape)
        if table.is_text:
            dataset = file.create_dataset(table.name, shape, h5py.string_dtype())
        else:
            # Placed now and not filled, so that the block has an address and costs no writing.
            placed = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
            placed.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)
            dataset = file.create_dataset(table.name, shape, table.stored_dtype, dcpl=placed)
        dataset.attrs.update(table.attributes)
        if table.dtype.kind == "b":
            dataset.attrs["dtype"] = "bool"
        for axis, name in zip(dataset.dims, [CASE, *(dimension.name for dimension in table.dimensions)], strict=True):
            axis.label = name
            axis.attach_scale(file[name])


def _write_parameters(file: h5py.File, tables: list[Table], start: int, columns: Columns) -> int:
    end = start + len(next(iter(columns.values())))
    file[CASE][start:end] = np.arange(start, end)
    for table in tables:
        if table.role == "parameter":
            file[table.name][start:end] = columns[table.name].astype(object if table.is_text else table.stored_dtype)
    return end


def _reserve(file: BinaryIO) -> None:
    """Claim the whole file's space, so that a full disk shows before the work and not after it."""
    if hasattr(os, "posix_fallocate"):
        try:
            os.posix_fallocate(file.fileno(), 0, os.fstat(file.fileno()).st_size)
        except OSError as error:
            if error.errno not in (errno.EOPNOTSUPP, errno.EINVAL):
                raise


def _sync_folder(folder: Path) -> None:
    """Make the rename survive a power cut, where the file system can."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
