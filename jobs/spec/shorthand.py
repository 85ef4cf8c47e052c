"""A key such as `rules`, whose text sets several parameters."""

import numpy as np

from cutcard.solver.core.errors import show
from cutcard.solver.core.game import Columns
from cutcard.solver.core.parameters import Shorthand


def spelled_out(key: Shorthand, columns: Columns) -> Columns:
    """`columns` has every parameter. Those that a case's text sets are replaced."""
    columns = dict(columns)
    for text, rows in _rows_by_text(columns[key.name]).items():
        for name, value in key.read(text).items():
            column = columns[name]
            if column.dtype.kind == "U":
                column = columns[name] = column.astype(np.result_type(column, np.array(value)), copy=False)
            column[rows] = value
    return columns


def first_conflict(key: Shorthand, listed: Columns, given: Columns, sweep: Columns) -> tuple[int, str] | None:
    """A listed case that gets one parameter both from the text and from its own key, and what to say of it."""
    swept = key.name in sweep
    for text, rows in _rows_by_text((sweep if swept else listed)[key.name]).items():
        for name, value in key.read(text).items():
            said = f"{key.name} {show(text)} sets {name} to {show(value)}"
            if name in sweep:
                return 0 if swept else rows[0], f"{said}, and the sweep sets it too. Keep one of them."
            if name in listed:
                cases = np.arange(len(listed[name])) if swept else np.array(rows)
                differs = (listed[name][cases] != value).reshape(len(cases), -1).any(axis=1) & given[name][cases]
                if differs.any():
                    index = int(cases[differs.argmax()])
                    return index, f"{said}, and the case gives {show(listed[name][index].tolist())}. Keep one of them."
    return None


def _rows_by_text(texts: np.ndarray) -> dict[str, list[int]]:
    rows: dict[str, list[int]] = {}
    for row, text in enumerate(texts):
        rows.setdefault(text, []).append(row)
    return rows
