"""Bets in money that a table takes, and what they win and risk.

On a bankroll of B units, the chance of ever losing it is about exp(-2 m B / s²). The bankroll grows fastest where B is
s² / m, which is the Kelly bankroll. So at a fraction f of those bets, that chance is exp(-2 / f).
"""

import math
from typing import Any

import numpy as np

from cutcard.solver.core.columns import Case
from cutcard.solver.counting.bets import counts_played, playable_ramp, ramp_in_units
from cutcard.solver.counting.rounds import ByCount

# So many lower stakes are tried as the unit, where the rounded bets would pass max_risk.
_MOST_STEPS_DOWN = 50
_MARGIN = 1e-9


def _wanted_fraction(case: Case) -> float:
    return float(case["kelly_fraction"]) if math.isnan(case["max_risk"]) else -2 / math.log(case["max_risk"])


def _kelly_bankroll(rounds: ByCount, bets: np.ndarray) -> float:
    mean, deviation = rounds.moments(bets)
    return float(deviation**2 / mean) if mean > 0 else math.nan


def _at_the_table(case: Case, amounts: Any, most: float = math.inf) -> Any:
    """The nearest stakes: the table's minimum, or a multiple of the chip above it."""
    chip, least, most = case["chip"], case["min_bet"] or case["chip"], min(most, case["max_bet"])
    if chip:
        in_chips, most = chip * np.round(amounts / chip), chip * np.floor(most / chip + _MARGIN)
        amounts = np.where(np.abs(amounts - least) < np.abs(amounts - in_chips), least, in_chips)
    return np.maximum(np.minimum(amounts, most), least)


def _bets_with(case: Case, rounds: ByCount, unit: float) -> np.ndarray:
    """In that unit, as the table takes them."""
    most, chip = min(unit * case["spread"], case["max_bet"]), case["chip"]
    if case["ramp"]:
        bets = ramp_in_units(case, rounds)
        return _at_the_table(case, unit * bets) / unit * (bets > 0)
    if not chip:
        return ramp_in_units({**case, "spread": most / unit}, rounds)
    first, last = math.floor(unit / chip + _MARGIN) + 1, math.floor(most / chip + _MARGIN)
    # Chips that are tiny beside the bets make more stakes than anyone would tell apart.
    chips = np.arange(first, last + 1, max((last - first) // 2000, 1))
    return playable_ramp(rounds, np.append(1, chip * chips / unit), counts_played(case, rounds))


def _unit_and_bets(case: Case, rounds: ByCount) -> tuple[float, np.ndarray]:
    """The unit is NaN where nothing says what it is."""
    bets, unit = ramp_in_units(case, rounds), float(case["base_bet"])
    wanted = _wanted_fraction(case) * case["bankroll"]
    if not math.isnan(unit) or math.isnan(by_bankroll := wanted / _kelly_bankroll(rounds, bets)):
        unit = float(case["min_bet"]) or math.nan if math.isnan(unit) else unit
        return unit, bets if math.isnan(unit) else _bets_with(case, rounds, unit)
    # Cutting off the top bets alone would narrow the spread, and could lose the edge.
    unit = float(_at_the_table(case, by_bankroll, case["max_bet"] / bets.max()))
    for _ in range(0 if math.isnan(case["max_risk"]) else _MOST_STEPS_DOWN):
        lower = float(_at_the_table(case, unit, unit * (1 - 1e-6))) if case["chip"] else unit
        if lower == unit or unit * _kelly_bankroll(rounds, _bets_with(case, rounds, unit)) <= wanted * (1 + _MARGIN):
            break
        unit = lower
    return unit, _bets_with(case, rounds, unit)


def bet_results(case: Case, rounds: ByCount) -> dict[str, Any]:
    unit, bets = _unit_and_bets(case, rounds)
    (mean, deviation), kelly_bankroll = rounds.moments(bets), _kelly_bankroll(rounds, bets)
    hourly, bankroll = case["rounds_per_hour"], case["bankroll"]
    certain_ruin = math.nan if math.isnan(bankroll) or not deviation else 1.0
    needed = unit * kelly_bankroll / _wanted_fraction(case)
    is_forced = math.isnan(case["base_bet"]) and unit == (case["min_bet"] or case["chip"])
    return {
        "bet": bets,
        "has_edge": mean > 0,
        "win_rate": mean,
        "round_sd": deviation,
        "score": 1e6 * mean / kelly_bankroll,
        "n0": kelly_bankroll / mean if mean > 0 else math.nan,
        "kelly_bankroll": kelly_bankroll,
        "unit": unit,
        "hourly_win": unit * mean * hourly,
        "hourly_sd": unit * deviation * math.sqrt(hourly),
        "risk_of_ruin": math.exp(-2 * bankroll / (unit * kelly_bankroll)) if mean > 0 else certain_ruin,
        "bankroll_needed": -math.log(case["risk"]) / 2 * unit * kelly_bankroll,
        "kelly_fraction_bet": unit * kelly_bankroll / bankroll,
        "bankroll_for_fraction": needed,
        "bankroll_suffices": not (is_forced and needed > bankroll * (1 + _MARGIN)),
    }
