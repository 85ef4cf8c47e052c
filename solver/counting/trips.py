"""A trip of so many hours on the ramp, which the game trip solves. Its counts are drawn independently."""

import math
from typing import Any

import numpy as np

from cutcard.solver.betting.distribution import LEVELS
from cutcard.solver.core.columns import Case
from cutcard.solver.core.game import Solver
from cutcard.solver.trip import parameters
from cutcard.solver.trip.wager import Money, State, packed

MOST_ROUNDS = 20_000
# Stakes that share no larger chip are rounded to so many parts of the least one.
_CHIPS_IN_A_UNIT = 10


def trip_results(solver: Solver, case: Case, results: dict[str, Any]) -> dict[str, Any]:
    """`results` are the case's others. Play goes on while the money left covers the least bet on each hand."""
    stakes = results["unit"] * results["bet"]
    if math.isnan(case["hours"]) or not (stakes > 0).any():
        return {"trip_ruin_prob": np.nan, "trip_ahead_prob": np.nan, "trip_quantiles": np.full(len(LEVELS), np.nan)}
    chip = _largest_chip(stakes[stakes > 0])
    in_chips, bankroll = np.round(stakes / chip), math.floor(case["trip_bankroll"] / chip + 1e-9)
    states = {
        str(place): State(
            results["frequency"][place], dict(zip(case["net_win"].tolist(), chances, strict=True)), in_chips[place]
        )
        for place, chances in enumerate(results["net_win_prob"].tolist())
        if results["frequency"][place] > 0
    }
    own = {"wager": packed(states, Money()), "play": "ramp", "base_bet": 1.0, "min_bet": in_chips[in_chips > 0].min()}
    own |= {
        "rounds": round(case["hours"] * case["rounds_per_hour"]),
        "bankroll": bankroll,
        "cover": float(case["hands"]),
    }
    trip = {each.name: each.unset for each in parameters.PARAMETERS} | own
    columns = parameters.complete({name: np.array([value]) for name, value in trip.items()})
    ((_, found),) = solver.solve(columns, ["ruin_prob", "quantiles", "distribution"])
    final, left_over = found["distribution"][0], case["trip_bankroll"] - chip * bankroll
    return {
        "trip_ruin_prob": found["ruin_prob"][0],
        "trip_ahead_prob": final["probability"][final["wealth"] > bankroll].sum(),
        "trip_quantiles": chip * found["quantiles"][0] + left_over,
    }


def _largest_chip(stakes: np.ndarray) -> float:
    """One that all the stakes are multiples of, unless that would be too fine."""
    common, least = np.gcd.reduce(np.round(100 * stakes).astype(np.int64)) / 100, float(stakes.min())
    return float(common) if common * 2 * _CHIPS_IN_A_UNIT >= least else least / _CHIPS_IN_A_UNIT
