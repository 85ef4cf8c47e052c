"""Cases as columns. Most parameters are the same throughout a batch, and such a column holds its value only once."""

import math

import numpy as np

# Arrays by name, each with a row per case.
Columns = dict[str, np.ndarray]


def repeated(first_row: np.ndarray, count: int) -> np.ndarray:
    """A read-only column that repeats a column of one row."""
    return first_row if count == 1 else np.broadcast_to(first_row, (count, *first_row.shape[1:]))


def is_repeated(column: np.ndarray) -> bool:
    """Quick, and so false for a column whose rows only happen to be equal."""
    return len(column) == 1 or (len(column) > 1 and not column.strides[0])


def rows_of(column: np.ndarray, indices: np.ndarray) -> np.ndarray:
    return repeated(column[:1], len(indices)) if is_repeated(column) else column.take(indices, axis=0)


def take(cases: Columns, indices: np.ndarray) -> Columns:
    if len(indices) == len(next(iter(cases.values()))) and (indices == np.arange(len(indices))).all():
        return dict(cases)
    return {name: rows_of(column, indices) for name, column in cases.items()}


def equals(column: np.ndarray, value: object) -> np.ndarray:
    return np.full(len(column), column[0] == value) if is_repeated(column) else column == value


def distinct(*keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first case of each distinct row of the keys, in rising order of the rows; and each case's place among those."""
    varying = [_whole_numbers(key) for key in keys if not is_repeated(key) and (key != key[0]).any()]
    if not varying:
        return np.zeros(1, np.intp), np.zeros(len(keys[0]), np.intp)
    rows = np.column_stack(varying)
    sizes = [most + 1 for most in rows.max(axis=0).tolist()]
    if math.prod(sizes) < 2**63:  # numbers sort several times faster than rows do
        packed = rows @ np.cumprod([1, *sizes[:0:-1]])[::-1]
    else:
        packed = rows.astype(">u4", order="C").view(f"V{4 * len(sizes)}").ravel()
    _, sample, place = np.unique(packed, return_index=True, return_inverse=True)
    return sample, place


def _whole_numbers(key: np.ndarray) -> np.ndarray:
    """From 0, and in the key's own order."""
    if key.dtype.kind in "iub":
        return key if key.min() >= 0 else key - key.min()
    return np.unique(key, return_inverse=True)[1]
