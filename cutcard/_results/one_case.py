"""Finding one case's ragged result, wherever the caller has it."""

import os
from numbers import Integral

import numpy as np
import xarray

from cutcard._api import load
from cutcard._results.selection import Results
from cutcard.solver.core.errors import InputError, show
from cutcard.storage.layout import CASE
from cutcard.storage.reader import read_groups


def one_case(results: Results, case: int | None, game: str, group: str) -> tuple[xarray.Dataset, dict[str, np.ndarray]]:
    """The case's row, and its arrays in the group."""
    if isinstance(results, str | os.PathLike):
        with load(results) as tables:
            row, arrays = one_case(tables, case, game, group)
            return row.load(), arrays
    if getattr(results, "attrs", {}).get("game") != game:
        raise InputError(f"these are not results of the game {game}, which alone has a {group}. Give some that are.")
    row = _row(results, case)
    if (found := next(read_groups(row, group))) is None:
        raise InputError(f'these results have no {group}. Solve again with "{group}" among the outputs.')
    return row, found


def _row(results: xarray.Dataset, case: int | None) -> xarray.Dataset:
    numbers = np.atleast_1d(results[CASE]) if CASE in results.coords else np.zeros(1, int)
    if case is None and len(numbers) != 1:
        raise InputError(f"these results have {len(numbers):,} cases. Say which with case=.")
    if case is not None and (not isinstance(case, Integral) or case not in numbers):
        raise InputError(f"these results have no case {show(case)}. Give a value of their case coordinate.")
    return results.sel({CASE: numbers[0] if case is None else case}) if CASE in results.dims else results


def final_wealth(results: Results, case: int | None, game: str) -> xarray.DataArray:
    """The chance of each final `wealth`."""
    _, found = one_case(results, case, game, "distribution")
    return xarray.DataArray(found["probability"], {"wealth": found["wealth"]}, name="probability")
