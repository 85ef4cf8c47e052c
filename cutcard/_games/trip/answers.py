"""The answer to `cutcard trip`, in words or as JSON."""

import math
from typing import Any

import xarray

from cutcard._api import solve
from cutcard._results.json_answers import as_dict, print_json
from cutcard._results.terminal import print_table, say


def answer(case: dict[str, Any], backend: str, threads: int | None, as_json: bool) -> None:
    result = solve("trip", backend=backend, threads=threads, **case)
    if as_json:
        print_json(as_dict(result, {}))
        return
    rounds, bankroll, objective, play = (result[name].item() for name in ("rounds", "bankroll", "objective", "play"))
    say(f"{rounds:,} rounds from {bankroll:,.0f}, {play} play; {objective}: {result.value.item():.12g}")
    say(f"Final wealth: mean {result['mean'].item():.12g}, standard deviation {math.sqrt(result.variance.item()):.6f}")
    quantiles = zip(result.quantile_level.values.tolist(), result.quantiles.values.tolist(), strict=True)
    say("Quantiles: " + ", ".join(f"{level:.0%} {wealth:.0f}" for level, wealth in quantiles))
    say(f"Chance of ruin: {result.ruin_prob.item():.6g}")
    if not math.isnan(target := result.target.item()):
        say(f"Chance of ending with {target:,.0f} or more: {result.target_prob.item():.6g}")
    _print_first_bets(result.first_bet)
    if objective == "target" and play == "optimal" and 0 < result.value < 1 and not result.first_bet.any():
        say("A pass wins a tie, so a bet now may be just as good. With fewer --rounds, there is no time to wait.")


def _print_first_bets(first_bet: xarray.DataArray) -> None:
    bets = [f"{stake:.0f}" if stake else "none" for stake in first_bet.values.tolist()]
    if len(bets) == 1:
        say(f"First bet: {bets[0]}")
    else:
        say()
        print_table(["state", "first bet"], zip(map(str, first_bet.state.values.tolist()), bets, strict=True))
