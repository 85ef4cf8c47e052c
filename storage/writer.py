"""Writing a result file so that it appears whole or not at all.

HDF5 lays out a temporary file and stores the parameters. Each result is one contiguous block in it, so the rows can
then be written with plain file calls: in any order, and with a plain OSError if the disk fails.
"""

import errno
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import h5py
import numpy as np

from cutcard.solver.core.game import RaggedResult
from cutcard.storage.checksums import add_checksums
from cutcard.storage.layout import CASE, FORMAT_VERSION, Dimension, Variable, dimensions_of
from cutcard.storage.ragged import Spool
from cutcard.storage.replacing import replacing
from cutcard.storage.shielded_file import ShieldedFile, interrupts_held

if TYPE_CHECKING:
    import xarray

Columns = Mapping[str, np.ndarray]


# A write costs about as much as copying this many bytes.
_BYTES_PER_CALL = 8192
_BYTES_PER_WINDOW = 2**23


class RowWriter:
    def __init__(self, file: BinaryIO, blocks: dict[Variable, int], spools: dict[str, Spool], case_count: int) -> None:
        self._file, self._blocks, self._spools = file, blocks, spools
        self.written = np.zeros(case_count, dtype=bool)
        # For the root. They are stored last, so they may depend on the results.
        self.attributes: dict[str, Any] = {}

    def write(self, rows: np.ndarray, results: Columns) -> None:
        """Store every result of these cases. A group's column holds, for each case, its arrays by name."""
        for name, spool in self._spools.items():
            for row, arrays in zip(rows.tolist(), results[name], strict=True):
                spool.add(row, arrays)
        order = np.argsort(rows)
        for table, offset in self._blocks.items() if len(rows) else ():
            if (values := results[table.name]).shape[1:] != table.row_shape:
                raise ValueError(f"rows of {table.name} have shape {values.shape[1:]}, not {table.row_shape}")
            windows = rows[order] // (_BYTES_PER_WINDOW // table.row_bytes + 1)
            for part in np.split(order, np.flatnonzero(np.diff(windows)) + 1):
                self._write_window(
                    offset, rows[part].astype(np.int64), np.ascontiguousarray(values[part], table.stored_dtype)
                )
        self.written[rows] = True

    def _write_window(self, offset: int, rows: np.ndarray, values: np.ndarray) -> None:
        """Run by run; or where runs are many and short, by reading the whole span and writing it back."""
        row_bytes, span = values[0].nbytes, rows[-1] + 1 - rows[0]
        starts = np.flatnonzero(np.diff(rows, prepend=-2) != 1).tolist()
        if (len(starts) - 1) * _BYTES_PER_CALL > span * row_bytes:
            whole = np.zeros((span, *values.shape[1:]), values.dtype)
            self._file.seek(offset + rows[0] * row_bytes)
            self._file.readinto(whole.data)  # type: ignore[attr-defined]
            whole[rows - rows[0]] = values
            values, starts = whole, [0]
        for start, end in pairwise([*starts, len(values)]):
            self._file.seek(offset + rows[start] * row_bytes)
            self._file.write(values[start:end].data)


@contextmanager
def writing(
    path: Path,
    tables: list[Variable],
    case_count: int,
    parameters: Iterable[Columns],
    groups: Sequence[RaggedResult] = (),
    scratch: Path | None = None,
    case_numbers: np.ndarray | None = None,
) -> Iterator[RowWriter]:
    """`parameters` yields all the cases in order, some at a time. `path` is untouched unless every row is written.

    `scratch` is a folder on the same disk. `case_numbers` are given where the file holds only some of a job's cases.
    """
    with replacing(path, scratch) as temporary:
        blocks = _lay_out(temporary, tables, case_count, parameters, case_numbers)
        with temporary.open("r+b") as file, ExitStack() as stack:
            _reserve(file)
            spools = {
                group.name: Spool(group, stack.enter_context(tempfile.TemporaryFile(dir=temporary.parent)), case_count)
                for group in groups
            }
            writer = RowWriter(file, blocks, spools, case_count)
            yield writer
            if not writer.written.all():
                raise RuntimeError(f"case {writer.written.argmin()} has no results")
            file.flush()
            with _shielded(temporary, "r+") as (hdf5, check):
                hdf5.attrs.update({"format_version": FORMAT_VERSION, **writer.attributes})
                for spool in spools.values():
                    spool.copy_into(hdf5, check)
        add_checksums(temporary)


def _lay_out(
    path: Path, tables: list[Variable], case_count: int, parameters: Iterable[Columns], case_numbers: np.ndarray | None
) -> dict[Variable, int]:
    """Write all but the results; return where each result's block starts."""
    with _shielded(path, "w") as (file, check):
        chunks = iter(parameters)
        first = next(chunks, {})
        # Writing text over a fill value takes five times as long, so a column that is known to vary has none.
        single = {table.name: first[table.name] for table in tables if table.name in first and not table.dimensions}
        defaults = {name: column[0] for name, column in single.items() if _all_equal(column, column[0])}
        _create_datasets(file, tables, case_count, defaults)
        start = 0
        for columns in chain([first], chunks) if first else ():
            start = _write_parameters(file, tables, start, columns, defaults)
            check()
        if case_numbers is not None:
            file[CASE][:] = case_numbers
        return {table: file[table.name].id.get_offset() for table in tables if table.role != "parameter"}


@contextmanager
def _shielded(path: Path, mode: str) -> Iterator[tuple[h5py.File, Callable[[], None]]]:
    """An HDF5 file, and a function that raises if a write to it has failed or the user has interrupted."""
    with interrupts_held() as interrupt, ShieldedFile(path, "x+" if mode == "w" else mode) as raw:

        def check() -> None:
            interrupt()
            raw.check()

        try:
            with h5py.File(raw, mode) as file:
                yield file, check
        finally:
            raw.check()


def _create_datasets(file: h5py.File, tables: list[Variable], case_count: int, defaults: Mapping[str, Any]) -> None:
    """Most parameters have one value throughout. As the dataset's fill value, that takes no writing and no space."""
    file.create_dataset(CASE, (case_count,), np.int64).attrs["description"] = "the case's place in the job, from 0"
    file[CASE].make_scale(CASE)
    for dimension in dimensions_of(tables):
        dtype = h5py.string_dtype() if isinstance(dimension.labels[0], str) else None
        scale = file.create_dataset(dimension.name, data=dimension.labels, dtype=dtype)
        scale.attrs["description"] = dimension.description
        scale.make_scale(dimension.name)

    for table in tables:
        shape = (case_count, *table.row_shape)
        if table.role == "parameter":
            dtype, fill = h5py.string_dtype() if table.is_text else table.stored_dtype, defaults.get(table.name)
            dataset = file.create_dataset(table.name, shape, dtype, fillvalue=fill)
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


def _write_parameters(
    file: h5py.File, tables: list[Variable], start: int, columns: Columns, defaults: Mapping[str, Any]
) -> int:
    end = start + len(next(iter(columns.values())))
    file[CASE][start:end] = np.arange(start, end)
    for table in tables:
        if table.role == "parameter" and not (
            table.name in defaults and _all_equal(columns[table.name], defaults[table.name])
        ):
            file[table.name][start:end] = _as_stored(table, columns[table.name])
    return end


def _all_equal(values: np.ndarray, value: Any) -> bool:
    repeats_one_row = not values.strides[0]
    values = values[: 1 if repeats_one_row else None]
    return bool((values == value if value == value else values != values).all())


def _as_stored(table: Variable, values: np.ndarray) -> np.ndarray:
    if table.is_text and len(values) and (values == values[0]).all():
        # Most text is the same in every case, and encoding it once saves half of the time.
        return np.full(values.shape, values[0].encode(), object)
    return values.astype(object if table.is_text else table.stored_dtype)


def _reserve(file: BinaryIO) -> None:
    """Claim the whole file's space, so that a full disk shows before the work and not after it."""
    if hasattr(os, "posix_fallocate"):
        try:
            os.posix_fallocate(file.fileno(), 0, os.fstat(file.fileno()).st_size)
        except OSError as error:
            if error.errno not in (errno.EOPNOTSUPP, errno.EINVAL):
                raise


def write_dataset(path: Path, tables: "xarray.Dataset") -> None:
    """The parameters and results of a dataset that has the case axis, as a result file."""

    def table_of(name: str) -> Variable:
        own = tables[name]
        axes = (
            Dimension(str(axis), tuple(own[axis].values.tolist()), own[axis].attrs.get("description", ""))
            for axis in own.dims[1:]
        )
        flags = zip(
            np.ravel(own.attrs.get("flag_values", ())).tolist(), own.attrs.get("flag_meanings", "").split(), strict=True
        )
        return Variable(name, own.attrs["role"], own.attrs["description"], own.dtype, tuple(axes), tuple(flags))

    columns = {str(name): each.values for name, each in tables.variables.items() if "role" in each.attrs}
    with writing(path, [*map(table_of, columns)], tables.sizes[CASE], [columns]) as writer:
        writer.write(np.arange(tables.sizes[CASE]), columns)
        writer.attributes = dict(tables.attrs)
