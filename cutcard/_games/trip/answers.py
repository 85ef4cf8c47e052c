"""The answer to `cutcard trip`, in words or as JSON."""

import math
from typing import Any

import numpy as np
import xarray

from cutcard._games.trip.commands import TripQuestion
from cutcard._games.trip.results import trip_policy
from cutcard._results.json_answers import as_dict, print_json
from cutcard._results.terminal import print_table, say
from cutcard.solver.trip.game import TRIP


def answer(case: dict[str, Any], asked: TripQuestion) -> None:
    outputs = (
        [*TRIP.default_outputs, "distribution"] if asked.output and not math.isinf(case.get("rounds", 0)) else None
    )
    result = asked.solve("trip", case, outputs)
    is_aiming = result.objective.item() == "target" and result.play.item() == "optimal"
    if waits := is_aiming and 0 < result.value < 1 and not result.first_bet.any():
        result["first_bet"].values = _bets_without_waiting(case, result, asked)
    if asked.as_json:
        print_json(as_dict(result, {}))
        return
    rounds, bankroll, objective, play = (result[name].item() for name in ("rounds", "bankroll", "objective", "play"))
    length = "Any number of" if math.isinf(rounds) else f"{rounds:,.0f}"
    say(f"{length} rounds from {bankroll:,.0f}, {play} play; {objective}: {result.value.item():.12g}")
    say(f"Final wealth: mean {result['mean'].item():.12g}, standard deviation {math.sqrt(result.variance.item()):.6f}")
    quantiles = zip(result.quantile_level.values.tolist(), result.quantiles.values.tolist(), strict=True)
    say("Quantiles: " + ", ".join(f"{level:.0%} {wealth:.0f}" for level, wealth in quantiles))
    say(f"Chance of ruin: {result.ruin_prob.item():.6g}")
    if not math.isnan(target := result.target.item()):
        say(f"Chance of ending with {target:,.0f} or more: {result.target_prob.item():.6g}")
    _print_first_bets(result.first_bet)
    if waits:
        say("There are rounds to spare, so that bet can as well be made later.")
    if objective == "target" and "rounds" not in case and result.value + result.ruin_prob < 1 - 1e-6:
        say(f"After {rounds:.0f} rounds the trip may be undecided. To play on to its end, give --rounds inf.")


def _bets_without_waiting(case: dict[str, Any], result: xarray.Dataset, asked: TripQuestion) -> np.ndarray:
    """A pass wins a tie, so with rounds to spare the policy waits. These are the stakes that it then begins with."""
    policy = trip_policy(asked.unsaved.solve("trip", case, ["policy"]))
    stakes = policy.sel(wealth=result.bankroll.item()).reindex(state=result.state).values
    return stakes[np.flatnonzero(np.nan_to_num(stakes).any(axis=1))[-1]]


def _print_first_bets(first_bet: xarray.DataArray) -> None:
    bets = [f"{stake:.0f}" if stake else "none" for stake in first_bet.values.tolist()]
    if len(bets) == 1:
        say(f"First bet: {bets[0]}")
    else:
        say()
        print_table(["state", "first bet"], zip(map(str, first_bet.state.values.tolist()), bets, strict=True))
