"""Giving one case's results the form that a file's have."""

from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from cutcard.storage.layout import Group, Table, dimensions_of

if TYPE_CHECKING:
    import xarray


def one_case_dataset(
    tables: list[Table], groups: list[Group], columns: Mapping[str, np.ndarray], attributes: Mapping[str, Any]
) -> "xarray.Dataset":
    """What `open_dataset` would give for a file of one case, without the case axis. A group's fields join it."""
    dataset = _dataset_of_zeros(tuple(tables)).copy()
    dataset.attrs = attributes
    for table in tables:
        values = columns[table.name][0, ...]
        dataset.variables[table.name].data = values.astype(str) if table.is_text else values
    fields = {
        f"{group.name}_{field.name}": (field.dimension, columns[group.name][0][field.name], field.attributes)
        for group in groups
        for field in group.fields
    }
    return dataset.assign(fields) if fields else dataset


@lru_cache(maxsize=16)
def _dataset_of_zeros(tables: tuple[Table, ...]) -> "xarray.Dataset":
    """xarray takes as long to check a new dataset as a small case takes to solve, and does not check a copy."""
    import xarray

    def variables(role: str) -> dict[str, Any]:
        return {
            table.name: ([each.name for each in table.dimensions], np.zeros(table.row_shape), table.attributes)
            for table in tables
            if table.role == role
        }

    labels = {
        dimension.name: (dimension.name, list(dimension.labels), {"description": dimension.description})
        for dimension in dimensions_of(list(tables))
    }
    return xarray.Dataset(variables("result"), labels | variables("parameter") | variables("provenance"))
