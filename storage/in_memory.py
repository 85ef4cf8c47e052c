"""Giving one case's results the form that a file's have."""

from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from cutcard.solver.core.game import RaggedResult
from cutcard.storage.layout import CASE, Variable, dimensions_of, field_attributes

if TYPE_CHECKING:
    import xarray


def one_case_dataset(
    tables: list[Variable], groups: list[RaggedResult], columns: Mapping[str, np.ndarray], attributes: Mapping[str, Any]
) -> "xarray.Dataset":
    """What `open_dataset` would give for a file of one case, without the case axis. A group's fields join it."""
    dataset = _dataset_of_zeros(tuple(tables)).copy()
    dataset.attrs = attributes
    for table in tables:
        values = columns[table.name][0, ...]
        dataset.variables[table.name].data = values.astype(str) if table.is_text else values
    fields = {
        f"{group.name}_{field.name}": (field.dimension, columns[group.name][0][field.name], field_attributes(field))
        for group in groups
        for field in group.fields
    }
    return dataset.assign(fields) if fields else dataset


def with_case_axis(tables: "xarray.Dataset") -> "xarray.Dataset":
    """One case, as a dataset of cases. Any other dataset is left as it is."""
    import xarray

    if CASE in tables.dims or (CASE in tables.coords and tables[CASE].ndim):
        return tables
    by_case = {
        name: each.set_dims([CASE, *each.dims])
        for name, each in tables.variables.items()
        if "role" in each.attrs or (name in tables.data_vars and not each.ndim)
    }
    data = {name: by_case.get(name, tables.variables[name]) for name in tables.data_vars}
    coordinates = {name: by_case.get(name, tables.variables[name]) for name in tables.coords}
    widened = xarray.Dataset(data, coordinates | {CASE: [int(tables.coords.get(CASE, 0))]}, tables.attrs)
    widened.encoding = tables.encoding
    widened.set_close(tables.close)
    return widened


@lru_cache(maxsize=16)
def _dataset_of_zeros(tables: tuple[Variable, ...]) -> "xarray.Dataset":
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
