"""Giving one case's results the form that a file's have."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from cutcard.storage.layout import Group, Table, dimensions_of

if TYPE_CHECKING:
    import xarray


def one_case_dataset(
    tables: list[Table], groups: list[Group], columns: Mapping[str, np.ndarray], attributes: Mapping[str, Any]
) -> "xarray.Dataset":
    """What `open_dataset` would give for a file of one case, without the case axis. A group's fields join it."""
    import xarray

    results: dict[str, Any] = {}
    coordinates: dict[str, Any] = {}
    for table in tables:
        values = columns[table.name][0, ...]
        axes = [dimension.name for dimension in table.dimensions]
        variable = xarray.Variable(axes, values.astype(str) if table.is_text else values, table.attributes)
        (results if table.role == "result" else coordinates)[table.name] = variable
    for group in groups:
        for field in group.fields:
            values = columns[group.name][0][field.name]
            results[f"{group.name}_{field.name}"] = xarray.Variable(field.dimension, values, field.attributes)
    labels = {
        dimension.name: (dimension.name, list(dimension.labels), {"description": dimension.description})
        for dimension in dimensions_of(tables)
    }
    return xarray.Dataset(results, labels | coordinates, attributes)
