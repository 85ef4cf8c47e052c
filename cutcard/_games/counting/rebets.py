"""Other bets, money or hours for saved results of counting. The results by count are all that those need."""

import math
from typing import Any

import numpy as np
import xarray

from cutcard._results.selection import Results, has_parameter, job_of, need, with_case_axis
from cutcard.jobs.spec.job import as_column, find_parameter
from cutcard.solver.betting.distribution import LEVELS
from cutcard.solver.core.backends import select_backend
from cutcard.solver.core.columns import Columns
from cutcard.solver.core.errors import InputError
from cutcard.solver.core.given import Given
from cutcard.solver.counting import parameters
from cutcard.solver.counting.game import COUNTING
from cutcard.solver.counting.money import bet_results
from cutcard.solver.counting.ramps import Steps
from cutcard.solver.counting.results import OF_PERFECT, OF_SIDE_BET, OF_TRIP
from cutcard.solver.counting.rounds import ByCount
from cutcard.solver.counting.trips import trip_results
from cutcard.solver.trip.game import TRIP
from cutcard.storage.layout import CASE

# Each of these keys takes the place of some saved ones.
_REPLACES = {
    "spread": ("ramp",),
    "kelly_fraction": ("max_risk", "base_bet"),
    "max_risk": ("kelly_fraction", "base_bet"),
    "base_bet": ("max_risk",),
}
_OF_BETS = ("spread", "ramp", "min_count")
_OF_MONEY = ("bankroll", "kelly_fraction", "max_risk", "base_bet", "min_bet", "max_bet", "chip", "risk")
_NEGLIGIBLE = 1e-4
KEYS = (*_OF_BETS, *_OF_MONEY, "rounds_per_hour", "hours", "trip_bankroll")


def rebet(results: Results, **changes: Any) -> xarray.Dataset:
    """Results of counting with other bets, money or hours. Nothing is solved again, and the indices stay as they are.

    It takes the parameters from `spread` to `trip_bankroll`. None puts one back to its default.
    """
    tables = with_case_axis(results)
    if tables.attrs["game"] != "counting":
        raise InputError("these are not results of counting. Give a file that cutcard counting -o wrote.")
    cases = _changed(tables, changes)
    counts, frequency, mean, variance = (
        need(tables, name).values for name in ("count", "frequency", "advantage", "variance")
    )
    if has_trips := not np.isnan(cases["hours"]).all():
        if "net_win_prob" not in tables:
            raise InputError(
                'a trip needs net_win_prob, which these results lack. Solve again with it among the "outputs".'
            )
        solver = TRIP.solver(select_backend("auto", gpu_use=None))
    found = []
    for row in range(tables.sizes[CASE]):
        case = {name: column[row] for name, column in cases.items()}
        _check_counts(case, counts[frequency[row] > 0], tables.isel({CASE: row}))
        own = bet_results(
            case, ByCount(counts, frequency[row], *np.nan_to_num([mean[row], variance[row] + mean[row] ** 2]))
        )
        if has_trips:
            by_count = {"frequency": frequency[row], "net_win_prob": tables.net_win_prob[row].values}
            own |= trip_results(solver, case | {"net_win": tables.net_win.values}, own | by_count)
        found.append(own)
    changed = _with_results(tables, cases, found, changes)
    return changed.isel({CASE: 0}) if isinstance(results, xarray.Dataset) and CASE not in results.dims else changed


def _changed(tables: xarray.Dataset, changes: dict[str, Any]) -> Columns:
    count = tables.sizes[CASE]
    keys = {name: find_parameter(COUNTING, name) for name in (*KEYS, "hands", "top_indices", "indices", "rules")}

    def everywhere(name: str, value: Any) -> np.ndarray:
        return as_column(keys[name], [keys[name].unset if value is None else keys[name].parse(value)] * count)

    for name in changes.keys() - KEYS:
        raise InputError(
            f"{find_parameter(COUNTING, name).name} cannot be changed without solving again. These can: "
            f"{', '.join(KEYS)}."
        )
    cases = {name: tables[name].values if has_parameter(tables, name) else everywhere(name, None) for name in keys}
    # What only followed from another key follows from it again.
    has_money_ramp = np.array(
        [
            "$" in ramp and Steps.of(ramp).least == base
            for ramp, base in zip(cases["ramp"], cases["base_bet"], strict=True)
        ]
    )
    cases["base_bet"] = np.where(has_money_ramp & ("ramp" in changes), math.nan, cases["base_bet"])
    cases["trip_bankroll"] = np.where(
        (cases["trip_bankroll"] == cases["bankroll"]) | (changes.get("hours", 0) is None),
        math.nan,
        cases["trip_bankroll"],
    )
    replaced = [other for name, value in changes.items() if value is not None for other in _REPLACES.get(name, ())]
    cases |= {name: everywhere(name, value) for name, value in (dict.fromkeys(replaced) | changes).items()}
    given = {name: ~np.isnan(cases[name]) for name in ("max_risk", "bankroll", "base_bet", "hours", "trip_bankroll")}
    parameters.settle(cases, Given(count, given, {"kelly_fraction"} & changes.keys()))
    return cases | parameters.the_money(cases)


def _check_counts(case: dict[str, Any], counts: np.ndarray, saved: xarray.Dataset) -> None:
    """The two ends of the saved counts hold all beyond them, so bets cannot change there."""
    ends = saved.frequency.sel(count=counts[[0, -1]]).values
    for count in (*(Steps.of(case["ramp"]).counts[1:] if case["ramp"] else ()), case["min_count"]):
        if (count < counts[0] and ends[0] > _NEGLIGIBLE) or (count > counts[-1] and ends[1] > _NEGLIGIBLE):
            raise InputError(
                f"these results tell counts apart only from {counts[0]:g} to {counts[-1]:g}, and the bets change at "
                f"{count:g}. Solve again with these bets."
            )


def _with_results(
    tables: xarray.Dataset, cases: Columns, found: list[dict[str, Any]], changes: dict[str, Any]
) -> xarray.Dataset:
    """Without the saved results that the old bets went into, and that only solving again would give."""
    bets = np.array([each["bet"] for each in found])
    stale = (
        [*OF_TRIP, *OF_PERFECT, "index_worth"] if not changes.keys().isdisjoint((*_OF_BETS, *_OF_MONEY)) else [*OF_TRIP]
    )
    if "bet" not in tables or ((bets > 0) != (tables.bet.values > 0)).any():
        stale += OF_SIDE_BET
    changed, results = tables.drop_vars(stale, errors="ignore"), {each.name: each for each in COUNTING.results}
    for name in found[0]:
        axes = results[name].axes
        changed = changed.assign_coords({axis.name: list(LEVELS) for axis in axes if axis.name not in changed.coords})
        attributes = {"description": results[name].description, "role": "result"}
        changed[name] = (CASE, *(axis.name for axis in axes)), np.array([each[name] for each in found]), attributes
    for name in KEYS:
        attributes = {"description": find_parameter(COUNTING, name).description, "role": "parameter"}
        changed = changed.assign_coords({name: (CASE, cases[name], attributes)})
    # The job no longer gives these results. It still says what was swept, unless that is what changed.
    is_still_swept = all(
        np.array_equal(cases[name], tables[name]) for name in KEYS if name in job_of(tables).get("sweep", ())
    )
    job = f"# The bets were changed after this job was solved.\n{tables.attrs.get('job', '')}" * is_still_swept
    changed.attrs = {name: value for name, value in tables.attrs.items() if name != "job_fingerprint"} | {"job": job}
    return changed
