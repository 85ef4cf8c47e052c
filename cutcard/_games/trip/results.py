"""A trip's results on request."""

import numpy as np
import xarray

from cutcard._results.one_case import final_wealth, one_case
from cutcard._results.selection import Results
from cutcard.solver.core.game import RaggedResult
from cutcard.solver.trip.results import POLICY, VALUE_FUNCTION


def trip_policy(results: Results, case: int | None = None) -> xarray.DataArray:
    """The stake by `rounds_left`, `state` and `wealth`, from results that have "policy" among their outputs.

    It is 0 where there is no bet, and NaN where play cannot come.
    """
    return _by_round(results, case, POLICY)


def trip_value_function(results: Results, case: int | None = None) -> xarray.DataArray:
    """The objective once the state is shown, by `rounds_left`, `state` and `wealth`; NaN where play cannot come.

    `(values * values.frequency).sum("state", skipna=False)` is the objective before the state is drawn.
    """
    return _by_round(results, case, VALUE_FUNCTION)


def trip_distribution(results: Results, case: int | None = None) -> xarray.DataArray:
    """The chance of each final `wealth`, from results that have "distribution" among their outputs."""
    return final_wealth(results, case, "trip")


def _by_round(results: Results, case: int | None, result: RaggedResult) -> xarray.DataArray:
    row, found = one_case(results, case, "trip", result.name)
    axes = {
        "rounds_left": np.arange(1, int(row.rounds) + 1),
        "state": row.state.values[found["state_index"]],
        "wealth": found["wealth"],
    }
    name = result.fields[-1].name
    entries = found[name].reshape([len(labels) for labels in axes.values()])
    return xarray.DataArray(entries, axes | {"frequency": ("state", found["frequency"])}, list(axes), name)
