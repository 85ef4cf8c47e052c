"""The final wealth of one case: its distribution where that can be listed, and its quantiles in any case."""

from collections.abc import Collection
from typing import Any

import numpy as np

from cutcard.solver.bankroll.lattice import Lattice
from cutcard.solver.bankroll.methods import log_grid
from cutcard.solver.bankroll.methods.forward import walk
from cutcard.solver.bankroll.results import DISTRIBUTION, MAX_OUTCOMES, QUANTILE_ERROR, QUANTILES
from cutcard.solver.bankroll.rules import Method, Rules
from cutcard.solver.bankroll.solution import Solved
from cutcard.solver.betting.distribution import LEVELS, Distribution
from cutcard.solver.betting.tables import TooLargeError

_UNKNOWN = Distribution(np.empty(0), np.empty(0))
_NO_QUANTILES = np.full(len(LEVELS), np.nan), np.nan


def final_wealth(
    rules: Rules, solved: Solved, index: int, start: tuple[int, int, float], outputs: Collection[str]
) -> dict[str, Any]:
    """The results of these names that `outputs` needs."""
    red, black, bankroll = start
    deck, found, unfollowed = Lattice(red, black, red + black), solved.distribution or _UNKNOWN, 0.0
    quantiles, error = _NO_QUANTILES
    try:
        if rules.method not in (Method.WALKED, Method.STOPPING):
            policy = solved.policy(index)
            found, unfollowed = walk(rules, deck, bankroll, policy.moves, policy.covers)
    except TooLargeError:
        if rules.method == Method.DIVISIBLE and not {QUANTILES.name, QUANTILE_ERROR.name}.isdisjoint(outputs):
            quantiles, error = log_grid.quantiles(rules, deck, bankroll, policy)
    if len(found.wealth):
        quantiles, error = _bracketed(found, unfollowed)
    listed = found if len(found.wealth) <= MAX_OUTCOMES and not unfollowed else _UNKNOWN
    distribution = {"wealth": listed.wealth.astype(np.float64), "probability": listed.probability}
    return {DISTRIBUTION.name: distribution, QUANTILES.name: quantiles, QUANTILE_ERROR.name: error}


def _bracketed(found: Distribution, unfollowed: float) -> tuple[np.ndarray, float]:
    """Orders that leave the table are taken to end the richest. The error is for their ending with nothing."""
    highest = found.quantiles()
    lowest = Distribution(np.append(0, found.wealth), np.append(unfollowed, found.probability)).quantiles()
    known = np.isfinite(highest)
    gaps = np.divide(highest - lowest, highest, np.zeros(len(LEVELS)), where=known & (highest > 0))
    return np.where(known, highest, np.nan), float(gaps.max())
