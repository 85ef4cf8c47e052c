"""A result file as an xarray.Dataset that reads only what is selected. xarray's own readers load all text at once."""

from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas
import xarray
from xarray.backends import BackendArray, BackendEntrypoint, CachingFileManager
from xarray.core import indexing

from cutcard.solver.core.errors import InputError
from cutcard.storage.checksums import check_rows, open_checked
from cutcard.storage.layout import BARE_DIMENSION, CASE
from cutcard.storage.reader import plain_attributes
from cutcard.storage.replacing import open_readers

_BYTES_PER_READ = 2**22


class _Rows(BackendArray):
    def __init__(self, files: CachingFileManager, dataset: h5py.Dataset) -> None:
        self._files, self._name = files, dataset.name
        self._is_text, self.shape = bool(h5py.check_string_dtype(dataset.dtype)), dataset.shape
        self.dtype = np.dtype(object if self._is_text else bool if "dtype" in dataset.attrs else dataset.dtype.str)

    def whole(self) -> np.ndarray:
        dataset = self._files.acquire()[self._name]
        return np.array((dataset.asstr() if self._is_text else dataset)[()], self.dtype)

    def __getitem__(self, key: Any) -> np.ndarray:
        return indexing.explicit_indexing_adapter(key, self.shape, indexing.IndexingSupport.OUTER_1VECTOR, self._read)

    def _read(self, key: tuple) -> np.ndarray:
        """Whole rows are read some at a time and then thinned, because HDF5 is slow to pick scattered cells."""
        dataset = self._files.acquire()[self._name]
        source = dataset.asstr() if self._is_text else dataset
        first, *rest = key
        rows = np.arange(*first.indices(len(dataset))) if isinstance(first, slice) else np.atleast_1d(first)
        windows = rows // max(_BYTES_PER_READ // (dataset.nbytes // max(len(dataset), 1) or 1), 1)
        found = np.empty((len(rows), *np.empty((0, *self.shape[1:]))[:, *rest].shape[1:]), self.dtype)
        done = 0
        for part in np.split(rows, np.flatnonzero(np.diff(windows)) + 1) if len(rows) else ():
            check_rows(dataset, part.min(), part.max() + 1)
            block = source[part.min() : part.max() + 1][part - part.min()]
            for axis, index in reversed(list(enumerate(rest, start=1))):
                block = block[(slice(None),) * axis + (index,)]
            found[done : done + len(part)] = block
            done += len(part)
        return found if isinstance(first, slice | np.ndarray) else found[0, ...]


class _Engine(BackendEntrypoint):
    def open_dataset(self, filename_or_obj: Any, *, drop_variables: Any = None) -> xarray.Dataset:
        path = Path(filename_or_obj)
        with open_checked(path) as file:
            files = CachingFileManager(_open_same_result, path, _identity(file), mode="r")
        open_readers[files] = path
        file = files.acquire()
        results: dict[str, Any] = {}
        coordinates: dict[str, Any] = {}
        # xarray lists the axes from which one label was picked.
        picked_labels = " ".join(str(each.attrs.get("coordinates", "")) for each in file.values()).split()
        for name, dataset in file.items():
            if not isinstance(dataset, h5py.Dataset) or BARE_DIMENSION in str(dataset.attrs.get("NAME")):
                continue
            attributes = plain_attributes(dataset)
            if dataset.is_scale and dataset.ndim == 1:
                coordinates[name] = (name, _labels(dataset), attributes)
                continue
            rows = _Rows(files, dataset)
            data = indexing.LazilyIndexedArray(rows) if dataset.ndim else rows.whole()
            is_result = (
                attributes.get("role", "result") == "result"
                and name != CASE
                and ("role" in attributes or name not in picked_labels)
            )
            variable = xarray.Variable(_axes(name, dataset), data, attributes)
            (results if is_result else coordinates)[name] = variable.transpose(CASE, ..., missing_dims="ignore")
        tables = xarray.Dataset(results, coordinates, plain_attributes(file))
        tables.set_close(files.close)
        return tables


def _axes(name: str, dataset: h5py.Dataset) -> list[str]:
    """A dataset that was added with h5py may have no scales. It then goes by case if it has a row for each."""
    axes = [
        axis[0].name.lstrip("/") if len(axis) else f"{name}_axis_{place}" for place, axis in enumerate(dataset.dims)
    ]
    if axes and not len(dataset.dims[0]) and CASE not in axes and dataset.shape[:1] == _identity(dataset.file)[1]:
        axes[0] = CASE
    return axes


def _identity(file: h5py.File) -> tuple[object, object]:
    return plain_attributes(file).get("job_fingerprint"), file[CASE].shape if CASE in file else None


def _open_same_result(path: Path, identity: tuple[object, object], mode: str) -> h5py.File:
    """A dataset opens its file again after it was closed, and must not then read another job's numbers."""
    file = open_checked(path)
    if _identity(file) != identity:
        file.close()
        raise InputError(f"{path}: has been replaced by the result of another job. Load it again.")
    return file


def _labels(scale: h5py.Dataset) -> Any:
    # cutcard writes cases in rising order, so the last says whether all are there. xarray may save them in any order.
    is_in_order = scale.name == f"/{CASE}" and "_NCProperties" not in scale.file.attrs
    if is_in_order and len(scale) and scale[-1] == len(scale) - 1:
        return pandas.RangeIndex(len(scale))
    return (
        scale.asstr()[:].astype(str)
        if h5py.check_string_dtype(scale.dtype)
        else scale[:].astype(bool if "dtype" in scale.attrs else scale.dtype)
    )


def open_lazily(path: Path) -> xarray.Dataset:
    return xarray.open_dataset(path, engine=_Engine)
