"""Reading a result file, and giving results in memory the same form."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import h5py
import numpy as np

from storage.layout import FORMAT_VERSION, ResultFileError, Table, dimensions_of

if TYPE_CHECKING:
    import xarray


def read_attributes(path: Path) -> dict[str, Any]:
    """The root attributes of a result file."""
    if not path.is_file():
        raise ResultFileError(f"{path}: there is no such file. Check the path.")
    try:
        with h5py.File(path, "r") as file:
            attributes = dict(file.attrs)
    except OSError as error:
        raise ResultFileError(f"{path}: cannot be read as an HDF5 file ({error}).") from error
    if not isinstance(attributes.get("format_version"), np.integer) or "game" not in attributes:
        raise ResultFileError(f"{path}: this HDF5 file was not written by cutcard.")
    if attributes["format_version"] > FORMAT_VERSION:
        raise ResultFileError(
            f"{path}: has format version {attributes['format_version']}, and this cutcard reads up to "
            f"{FORMAT_VERSION}. Upgrade cutcard."
        )
    return attributes


def open_dataset(path: Path) -> "xarray.Dataset":
    """The file's tables, read as they are used, with the parameters as coordinates."""
    import xarray

    read_attributes(path)
    dataset = xarray.open_dataset(path, engine="h5netcdf")
    tables = dataset.set_coords([name for name in dataset if dataset[name].attrs.get("role") == "parameter"])
    tables.set_close(dataset.close)
    return tables


def one_case_dataset(
    tables: list[Table], columns: Mapping[str, np.ndarray], attributes: Mapping[str, Any]
) -> "xarray.Dataset":
    """What `open_dataset` would give for a file of one case, without the case axis."""
    import xarray

    def variables(role: str) -> dict[str, Any]:
        return {
            table.name: ([dimension.name for dimension in table.dimensions], columns[table.name][0], table.attributes)
            for table in tables
            if table.role == role
        }

    labels = {
        dimension.name: (dimension.name, list(dimension.labels), {"description": dimension.description})
        for dimension in dimensions_of(tables)
    }
    return xarray.Dataset(variables("result"), labels | variables("parameter"), attributes)
