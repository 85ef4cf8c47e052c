"""Cases as columns. Most parameters are the same throughout a batch, and such a column holds its value only once."""

import math
import zlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

# Arrays by name, each with a row per case.
Columns = dict[str, np.ndarray]
# One row of them.
Case = Mapping[str, Any]
# The indices of some cases, and their results; for each part of a batch in turn.
Pieces = Iterator[tuple[np.ndarray, Columns]]


def repeated(first_row: np.ndarray, count: int) -> np.ndarray:
    """A column, not to be written to, that repeats a column of one row."""
    return first_row.copy() if count == 1 else np.broadcast_to(first_row, (count, *first_row.shape[1:]))


def is_repeated(column: np.ndarray) -> bool:
    """Quick, and so false for a column whose rows only happen to be equal."""
    return len(column) == 1 or (len(column) > 1 and not column.strides[0])


def rows_of(column: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """Not to be written to, since it may be the column itself."""
    if is_repeated(column):
        return column[: len(indices)] if 1 < len(indices) <= len(column) else repeated(column[:1], len(indices))
    return column if _is_every_row(indices, len(column)) else column.take(indices, axis=0)


def take(cases: Columns, indices: np.ndarray) -> Columns:
    if _is_every_row(indices, len(next(iter(cases.values())))):
        return dict(cases)
    return {name: rows_of(column, indices) for name, column in cases.items()}


def _is_every_row(indices: np.ndarray, count: int) -> bool:
    return len(indices) == count and bool((indices == np.arange(count)).all())


def for_each_row(function: Callable[[np.ndarray], np.ndarray], column: np.ndarray) -> np.ndarray:
    """`function(column)`, for a function that treats each row alone."""
    return repeated(function(column[:1]), len(column)) if is_repeated(column) else function(column)


def equals(column: np.ndarray, value: object) -> np.ndarray:
    return np.full(len(column), column[0] == value) if is_repeated(column) else column == value


def as_bytes(column: np.ndarray) -> np.ndarray:
    """Each row as one value. Long rows of small numbers are far quicker to tell apart so."""
    return column.reshape(len(column), -1).view(f"V{column[0].nbytes}").ravel()


def distinct(*keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A case for each distinct row of the keys, in rising order of the rows; and each case's place among those."""
    varying = [_whole_numbers(key) for key in keys if not is_repeated(key) and (key != key[0]).any()]
    if not varying:
        return np.zeros(1, np.intp), np.zeros(len(keys[0]), np.intp)
    rows = np.column_stack(varying)
    sizes = [int(column.max()) + 1 for column in rows.T]
    if math.prod(sizes) < 2**63:  # numbers sort several times faster than rows do
        packed = rows @ np.cumprod([1, *sizes[:0:-1]])[::-1]
    else:
        packed = as_bytes(rows.astype(">u4", order="C"))
    values, place = np.unique(packed, return_inverse=True)
    sample = np.empty(len(values), np.intp)
    sample[place] = np.arange(len(place))
    return sample, place


def equal_rows(*keys: np.ndarray) -> list[np.ndarray]:
    """The cases of each distinct row of the keys, in the order of `distinct`."""
    place = distinct(*keys)[1]
    return np.split(place.argsort(kind="stable"), np.bincount(place).cumsum()[:-1])


def checksums(*keys: np.ndarray) -> np.ndarray:
    """A number for each case that depends only on its row of the keys, and not on the other cases."""
    sample, place = distinct(*keys)
    return np.array([zlib.crc32(repr([key[row : row + 1].tolist() for key in keys]).encode()) for row in sample])[place]


def _whole_numbers(key: np.ndarray) -> np.ndarray:
    """From 0, and in the key's own order."""
    if key.dtype.kind in "iub":
        return key if key.min() >= 0 else key - key.min()
    return np.unique(key, return_inverse=True)[1]
