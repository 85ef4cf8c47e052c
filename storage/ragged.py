"""Results whose size differs from case to case. They wait in a nameless file until every size is known."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import IO, Any

import h5py
import numpy as np

from cutcard.solver.core.game import RaggedResult
from cutcard.storage.checksums import check_rows
from cutcard.storage.layout import BARE_DIMENSION, CASE, count_name, field_attributes, start_name, stored_as

_BYTES_PER_WRITE = 2**24
_CASES_PER_READ = 32


class Spool:
    def __init__(self, group: RaggedResult, file: IO[bytes], case_count: int) -> None:
        self._group, self._file = group, file
        self._places = np.zeros(case_count, np.int64)
        self._counts = {field.dimension: np.zeros(case_count, np.int64) for field in group.fields}
        self._dtypes = {field.name: stored_as(field.dtype) for field in group.fields}

    def add(self, row: int, arrays: Mapping[str, np.ndarray]) -> None:
        for field in self._group.fields:
            self._counts[field.dimension][row] = len(arrays[field.name])
        self._places[row] = self._file.tell()
        for field in self._group.fields:
            if arrays[field.name].shape != (self._counts[field.dimension][row],):
                raise ValueError(f"the arrays along {field.dimension} of {self._group.name} differ in length")
            self._file.write(np.ascontiguousarray(arrays[field.name], self._dtypes[field.name]).data)

    def copy_into(self, file: h5py.File, check: Callable[[], None]) -> None:
        """Store the cases in order. `check` raises if a write has failed."""
        group = file.create_group(self._group.name)
        group.attrs["description"] = self._group.description
        starts = {dimension: np.cumsum(counts) - counts for dimension, counts in self._counts.items()}
        for dimension, counts in self._counts.items():
            group.create_dataset(dimension, (counts.sum(),), np.int8).make_scale(BARE_DIMENSION)
            for name, values, description in (
                (start_name(dimension), starts[dimension], f"where the case starts along {dimension}"),
                (count_name(dimension), counts, f"the case's length along {dimension}"),
            ):
                group.create_dataset(name, data=values).attrs["description"] = description
                group[name].dims[0].attach_scale(file[CASE])

        datasets = []
        for field in self._group.fields:
            dataset = group.create_dataset(field.name, group[field.dimension].shape, self._dtypes[field.name])
            is_boolean = np.dtype(field.dtype).kind == "b"
            dataset.attrs.update(field_attributes(field) | ({"dtype": "bool"} if is_boolean else {}))
            dataset.dims[0].attach_scale(group[field.dimension])
            datasets.append(dataset)
        # A write to HDF5 costs far more than a small case, so cases go in together.
        waiting: list[list[bytes]] = [[] for _ in datasets]
        size, ends = 0, [0] * len(datasets)
        for row, place in enumerate(self._places.tolist()):
            self._file.seek(place)
            for field, parts in zip(self._group.fields, waiting, strict=True):
                parts.append(self._file.read(self._counts[field.dimension][row] * self._dtypes[field.name].itemsize))
                size += len(parts[-1]) + 50
            if size > _BYTES_PER_WRITE or row == len(self._places) - 1:
                for index, (dataset, parts) in enumerate(zip(datasets, waiting, strict=True)):
                    values = np.frombuffer(b"".join(parts), dataset.dtype)
                    dataset[ends[index] : ends[index] + len(values)] = values
                    ends[index] += len(values)
                    parts.clear()
                size = 0
                check()


def read_cases(group: h5py.Group, rows: Sequence[int]) -> Iterator[dict[str, np.ndarray]]:
    """Each case's part of every field. A read costs far more than a small case, so neighbours are read together."""
    fields: dict[str, dict[str, tuple[h5py.Dataset, Any]]] = {}
    for name, dataset in group.items():
        if dimension := dataset.attrs.get("dimension"):
            fields.setdefault(dimension, {})[name] = dataset, dataset.attrs.get("dtype", dataset.dtype)
    places = {dimension: (group[start_name(dimension)], group[count_name(dimension)]) for dimension in fields}
    for first, end in _runs(rows):
        cases: list[dict[str, np.ndarray]] = [{} for _ in range(first, end)]
        for dimension, own in fields.items():
            starts, counts = (_read(each, first, end) for each in places[dimension])
            for name, (dataset, dtype) in own.items():
                values = _read(dataset, starts[0], starts[-1] + counts[-1]).astype(dtype, copy=False)
                for case, start, count in zip(cases, starts - starts[0], counts, strict=True):
                    case[name] = values[start : start + count]
        yield from cases


def _runs(rows: Sequence[int]) -> list[list[int]]:
    """[first, end] of rows that follow each other."""
    runs: list[list[int]] = []
    for row in rows:
        if runs and runs[-1][1] == row < runs[-1][0] + _CASES_PER_READ:
            runs[-1][1] += 1
        else:
            runs.append([row, row + 1])
    return runs


def _read(dataset: h5py.Dataset, start: int, end: int) -> np.ndarray:
    check_rows(dataset, start, end)
    return dataset[start:end]
