"""Giving one case's results the form that a file's have.

Building or copying a dataset takes xarray longer than a small case takes to solve. So a blank one is pickled once, in
memory, with its arrays left out by name, and each case's arrays are put in as that is unpickled.
"""

import io
import pickle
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
    blank, texts = _blank_case(tuple(tables))
    values = {table.name: columns[table.name][0, ...] for table in tables}
    values |= {name: values[name].astype(str) for name in texts}
    dataset = _Filler(blank, values).load()
    dataset.attrs = attributes
    fields = {
        f"{group.name}_{field.name}": (field.dimension, columns[group.name][0][field.name], field.attributes)
        for group in groups
        for field in group.fields
    }
    return dataset.assign(fields) if fields else dataset


class _Filler(pickle.Unpickler):
    def __init__(self, blank: bytes, values: dict[str, np.ndarray]) -> None:
        super().__init__(io.BytesIO(blank))
        self._values = values

    def persistent_load(self, name: str) -> np.ndarray:
        return self._values[name]


@lru_cache(maxsize=16)
def _blank_case(tables: tuple[Table, ...]) -> tuple[bytes, list[str]]:
    """The pickle, and which tables are text."""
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
    dataset = xarray.Dataset(variables("result"), labels | variables("parameter") | variables("provenance"))
    arrays = {table.name: dataset.variables[table.name].data for table in tables}
    names, left_out = {id(array): name for name, array in arrays.items()}, set()

    class Blanker(pickle.Pickler):
        def persistent_id(self, value: object) -> str | None:
            left_out.add(name := names.get(id(value)))
            return name

    Blanker(blank := io.BytesIO(), pickle.HIGHEST_PROTOCOL).dump(dataset)
    if not left_out >= arrays.keys():
        raise RuntimeError(f"xarray {xarray.__version__} pickles copies of its arrays; install an earlier version")
    return blank.getvalue(), [table.name for table in tables if table.is_text]
