"""What a result file holds. docs/reference/file-format.md describes it for readers."""

import math
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from cutcard.solver.core.game import Field

FORMAT_VERSION = 1
CASE = "case"
# How netCDF marks a dimension without labels. Its scale is never written, and so takes no space.
BARE_DIMENSION = "This is a netCDF dimension but not a netCDF variable."


@dataclass(frozen=True)
class Dimension:
    name: str
    labels: tuple[str, ...] | tuple[float, ...]
    description: str


class Variable(NamedTuple):
    """A dataset with a row for each case, and `dimensions` after that."""

    name: str
    role: Literal["parameter", "result", "provenance"]
    description: str
    dtype: np.dtype
    dimensions: tuple[Dimension, ...] = ()
    flags: tuple[tuple[int, str], ...] = ()

    @property
    def is_text(self) -> bool:
        return self.dtype.kind in "OU"

    @property
    def stored_dtype(self) -> np.dtype:
        return stored_as(self.dtype)

    @property
    def row_shape(self) -> tuple[int, ...]:
        return tuple(len(dimension.labels) for dimension in self.dimensions)

    @property
    def row_bytes(self) -> int:
        """For text, what a short string takes: a reference, and an entry in the file's heap."""
        return (48 if self.is_text else self.dtype.itemsize) * math.prod(self.row_shape)

    @property
    def attributes(self) -> dict[str, Any]:
        return {"description": self.description, "role": self.role} | _flag_attributes(self.flags, self.dtype)


def field_attributes(field: Field) -> dict[str, Any]:
    """A ragged result is a group. Each of its fields is a dataset there, which holds the cases' parts end to end."""
    return {"description": field.description, "dimension": field.dimension} | _flag_attributes(field.flags, field.dtype)


def start_name(dimension: str) -> str:
    return f"{dimension}_start"


def count_name(dimension: str) -> str:
    return f"{dimension}_count"


def dimensions_of(tables: list[Variable]) -> list[Dimension]:
    return list(dict.fromkeys(dimension for table in tables for dimension in table.dimensions))


def estimate_bytes(tables: list[Variable], case_count: int) -> int:
    case_number_bytes, metadata_bytes = 8, 100_000
    return case_count * (case_number_bytes + sum(table.row_bytes for table in tables)) + metadata_bytes


def stored_as(dtype: DTypeLike) -> np.dtype:
    """HDF5 has no boolean that every reader knows."""
    return np.dtype(np.int8 if np.dtype(dtype).kind == "b" else dtype)


def _flag_attributes(flags: tuple[tuple[int, str], ...], dtype: DTypeLike) -> dict[str, Any]:
    if not flags:
        return {}
    values, meanings = zip(*flags, strict=True)
    return {"flag_values": np.array(values, dtype), "flag_meanings": " ".join(meanings)}
