"""Reading a result file."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any

import h5py
import numpy as np

from cutcard.solver.core.errors import InputError
from cutcard.storage.checksums import open_checked
from cutcard.storage.in_memory import with_case_axis
from cutcard.storage.layout import CASE, FORMAT_VERSION
from cutcard.storage.ragged import read_cases

if TYPE_CHECKING:
    import xarray


# These say how HDF5 or netCDF stores an array, and nothing about what it holds.
_STORAGE_ATTRIBUTES = ("CLASS", "NAME", "REFERENCE_LIST", "DIMENSION_LIST", "DIMENSION_LABELS", "dtype", "coordinates")


def plain_attributes(member: h5py.HLObject) -> dict[str, Any]:
    """As cutcard writes them. netCDF stores a number as an array of one, and text as bytes."""

    def plain(value: Any) -> Any:
        value = value[0] if np.shape(value) == (1,) else "" if isinstance(value, h5py.Empty) else value
        return value.decode(errors="replace") if isinstance(value, bytes) else value

    return {key: plain(member.attrs[key]) for key in member.attrs if key not in _STORAGE_ATTRIBUTES and key[0] != "_"}


def read_attributes(path: Path) -> dict[str, Any]:
    """The root attributes of a result file."""
    if not path.is_file():
        raise InputError(f"{path}: there is no such file. Check the path.")
    try:
        with open_checked(path) as file:
            attributes = plain_attributes(file)
    except OSError as error:
        fix = 'If xarray saved it, give to_netcdf engine="h5netcdf" or "netcdf4".'
        raise InputError(f"{path}: cannot be read as an HDF5 file ({error}). {fix}") from error
    # What `solve` returns has no format version, and may have been saved by xarray.
    version = attributes.get("format_version", FORMAT_VERSION if "cutcard_version" in attributes else None)
    if not isinstance(version, int | np.integer) or "game" not in attributes:
        raise InputError(f"{path}: this HDF5 file was not written by cutcard.")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path}: has format version {version}, and this cutcard reads up to {FORMAT_VERSION}. Upgrade cutcard."
        )
    return attributes


def count_cases(path: Path) -> int:
    read_attributes(path)
    with open_checked(path) as file:
        return file[CASE].size if CASE in file else 1


def group_names(path: Path) -> list[str]:
    with open_checked(path) as file:
        return [name for name, member in file.items() if isinstance(member, h5py.Group)]


def open_dataset(path: Path) -> "xarray.Dataset":
    """The file's tables, read as they are used, with the parameters as coordinates."""
    from cutcard.storage.lazy import open_lazily

    read_attributes(path)
    tables = with_case_axis(open_lazily(path.resolve()))
    tables.encoding["source"] = str(path.resolve())
    return tables


def read_groups(cases: "xarray.Dataset", name: str) -> Iterator[dict[str, np.ndarray] | None]:
    """Each case's arrays of a group, from the dataset or else from its file. They are None if there is no group."""
    prefix, numbers = f"{name}_", np.atleast_1d(cases[CASE]) if CASE in cases.coords else ()
    if held := {str(key).removeprefix(prefix): cases[key].values for key in cases if str(key).startswith(prefix)}:
        yield held
        return
    if "source" not in cases.encoding or CASE not in cases.coords:
        yield None
        return
    path = Path(cases.encoding["source"])
    if read_attributes(path).get("job_fingerprint") != cases.attrs.get("job_fingerprint"):
        raise InputError(f"{path}: has been replaced by the result of another job. Load it again.")
    with open_checked(path) as file:
        if name not in file:
            yield from repeat(None, len(numbers))
            return
        stored = file[CASE][:] if len(numbers) > 1 else file[CASE]
        yield from read_cases(file[name], [bisect_left(stored, number) for number in numbers])
