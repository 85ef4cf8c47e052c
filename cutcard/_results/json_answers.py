"""The answer to one question, as JSON."""

import json
import math
from typing import Any

import numpy as np
import xarray

from cutcard._results.frames import named
from cutcard._results.selection import names_of


def as_dict(result: xarray.Dataset, own: dict[str, Any]) -> dict[str, Any]:
    """Results by name, with tables nested by their labels; then what the game adds; then the parameters."""
    answer = {name: nested(result[name]) for name in names_of(result, "result")}
    parameters = {name: result[name].values.tolist() for name in names_of(result, "parameter")}
    return answer | own | {"parameters": parameters} | result.attrs


def nested(table: xarray.DataArray) -> Any:
    def level(values: Any, axes: tuple) -> Any:
        if not axes:
            return np.asarray(values).item()
        return {
            label: level(part, axes[1:]) for label, part in zip(table[axes[0]].values.tolist(), values, strict=True)
        }

    return level(named(table), table.dims)


def print_json(answer: dict[str, Any]) -> None:
    def valid(value: Any) -> Any:
        """JSON has no NaN and no infinity."""
        if isinstance(value, dict):
            return {str(key): valid(each) for key, each in value.items()}
        if isinstance(value, list | tuple | np.ndarray):
            return [valid(each) for each in value]
        value = value.item() if isinstance(value, np.generic) else value
        if isinstance(value, float) and not math.isfinite(value):
            return None if math.isnan(value) else str(value)
        return value

    print(json.dumps(valid(answer), allow_nan=False))
