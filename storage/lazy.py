"""A result file as an xarray.Dataset that reads only what is selected. xarray's own readers load all text at once."""

from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas
import xarray
from xarray.backends import BackendArray, BackendEntrypoint, CachingFileManager
from xarray.core import indexing

from cutcard.storage.checksums import check_rows, open_checked
from cutcard.storage.errors import ResultFileError
from cutcard.storage.layout import CASE
from cutcard.storage.replacing import open_readers

_BYTES_PER_READ = 2**22
_HDF5_ATTRIBUTES = ("CLASS", "NAME", "REFERENCE_LIST", "DIMENSION_LIST", "DIMENSION_LABELS", "dtype")


class _Rows(BackendArray):
    def __init__(self, files: CachingFileManager, dataset: h5py.Dataset) -> None:
        self._files, self._name = files, dataset.name
        self.shape, self.dtype = dataset.shape, np.dtype(dataset.attrs.get("dtype", dataset.dtype.str))

    def __getitem__(self, key: Any) -> np.ndarray:
        return indexing.explicit_indexing_adapter(key, self.shape, indexing.IndexingSupport.OUTER_1VECTOR, self._read)

    def _read(self, key: tuple) -> np.ndarray:
        """Whole rows are read some at a time and then thinned, because HDF5 is slow to pick scattered cells."""
        dataset = self._files.acquire()[self._name]
        source = dataset.asstr() if self.dtype == object else dataset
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
        for name, dataset in file.items():
            if not isinstance(dataset, h5py.Dataset):
                continue
            attributes = {key: dataset.attrs[key] for key in dataset.attrs if key not in _HDF5_ATTRIBUTES}
            if dataset.is_scale:
                coordinates[name] = (name, _labels(dataset), attributes)
                continue
            data = indexing.LazilyIndexedArray(_Rows(files, dataset))
            variable = xarray.Variable([axis.label for axis in dataset.dims], data, attributes)
            (results if attributes["role"] == "result" else coordinates)[name] = variable
        tables = xarray.Dataset(results, coordinates, dict(file.attrs))
        tables.set_close(files.close)
        return tables


def _identity(file: h5py.File) -> tuple[object, int]:
    return file.attrs.get("job_fingerprint"), len(file[CASE])


def _open_same_result(path: Path, identity: tuple[object, int], mode: str) -> h5py.File:
    """A dataset opens its file again after it was closed, and must not then read another job's numbers."""
    file = open_checked(path)
    if _identity(file) != identity:
        file.close()
        raise ResultFileError(f"{path}: has been replaced by the result of another job. Load it again.")
    return file


def _labels(scale: h5py.Dataset) -> Any:
    if scale.name == f"/{CASE}" and len(scale) and scale[-1] == len(scale) - 1:
        return pandas.RangeIndex(len(scale))
    return scale.asstr()[:].astype(str) if scale.dtype == object else scale[:]


def open_lazily(path: Path) -> xarray.Dataset:
    return xarray.open_dataset(path, engine=_Engine)
