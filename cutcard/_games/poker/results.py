"""Poker's results on request."""

from cutcard._results.one_case import Results, one_case
from cutcard.solver.poker.results import STRATEGY
from cutcard.solver.poker.strategy.lookup import Strategy


def poker_strategy(results: Results, case: int | None = None) -> Strategy:
    """One case's strategy. `results` is a file, or what `solve` or `load` returns, with "poker_strategy" in it."""
    row, arrays = one_case(results, case, "poker", STRATEGY.name)
    return Strategy(row["board"].item(), arrays)
