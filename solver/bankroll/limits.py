"""Refusing a case that is too large, with what would make it fit."""

from collections.abc import Callable, Collection
from itertools import takewhile

import numpy as np

from cutcard.solver.bankroll.methods import concave, divisible, fixed_rule
from cutcard.solver.bankroll.results import OF_FINAL_WEALTH, POLICY
from cutcard.solver.bankroll.rules import Method, Rules, groups
from cutcard.solver.bankroll.table import tables
from cutcard.solver.bankroll.table.plan import MAX_MOVES, bets_compared, shape_of
from cutcard.solver.betting.tables import ROUND_AMOUNTS, TooLargeError
from cutcard.solver.core.columns import Columns
from cutcard.solver.core.errors import CaseError

# A suggestion is for a table that takes seconds, and for a bankroll that is worth some bets.
_QUICK_BETS = MAX_MOVES / 20
_FEWEST_BETS = 10
# Each raises TooLargeError unless all the starts can be solved together.
_CHECKS = {
    Method.TABLE: tables.check,
    Method.CONCAVE: concave.check,
    Method.WALKED: fixed_rule.check,
    Method.DIVISIBLE: divisible.check,
}


def check_size(cases: Columns, outputs: Collection[str]) -> None:
    for rules, indices, starts in groups(cases):
        keep = POLICY.name in outputs or (not OF_FINAL_WEALTH.isdisjoint(outputs) and rules.method != Method.WALKED)
        if rules.method in _CHECKS:
            _check_group(rules, indices, starts, keep)


def _check_group(rules: Rules, indices: np.ndarray, starts: np.ndarray, keep: bool) -> None:
    if not (problem := _problem(rules, starts, keep)):
        return
    if len(starts) == 1:
        raise CaseError(
            int(indices[0]), f"{_label(rules, starts)} is too large: {problem}. {_fixes(rules, starts, keep)}"
        )
    for half in np.array_split(np.arange(len(starts)), 2):
        _check_group(rules, indices[half], starts[half], keep)


def _problem(rules: Rules, starts: np.ndarray, keep: bool) -> str:
    try:
        _CHECKS[rules.method](rules, starts, keep)
    except TooLargeError as error:
        return str(error)
    return ""


def _label(rules: Rules, start: np.ndarray) -> str:
    red, black, bankroll = start[0].tolist()
    red, black = (black, red) if rules.swaps_colours else (red, black)
    money = f"a bankroll of {bankroll:,.13g} and payout {float(rules.payout):g}"
    return f"{rules.objective} with {red} red, {black} black, {money}"


def _fixes(rules: Rules, start: np.ndarray, keep: bool) -> str:
    if rules.method == Method.DIVISIBLE:
        return "Use a smaller payout or fewer cards."
    if rules.method == Method.WALKED:
        return f"Use a lower max_bet or fewer cards{', or leave policy out of outputs' * keep}."

    def with_bankroll(bankroll: int) -> np.ndarray:
        return np.array([(*start[0].tolist()[:2], bankroll)], start.dtype)

    def is_quick(changed: Rules, changed_start: np.ndarray) -> bool:
        if _problem(changed, changed_start, keep):
            return False
        return changed.method != Method.TABLE or bets_compared(changed, shape_of(changed, changed_start)) <= _QUICK_BETS

    fixes, bankroll, limited = [], start[0]["bankroll"], rules._replace(method=Method.TABLE)
    if most := _greatest(rules.min_bet, lambda most: is_quick(limited._replace(max_bet=most), start)):
        fixes.append(f"with a table limit such as max_bet = {most}")
    if rules.objective == "target":
        if most := _greatest(bankroll + 1, lambda most: is_quick(rules._replace(target=most), start)):
            fixes.append(f"with target = {most}")
    elif most := _greatest(_FEWEST_BETS * rules.min_bet, lambda most: is_quick(rules, with_bankroll(most))):
        fixes.append(f"in larger chips, with bankroll = {most}")
    if keep and not _problem(rules, start, keep=False):
        fixes.append("without policy, distribution and quantiles in outputs")
    if rules.objective != "target" and rules.max_bet == np.inf and rules.min_bet == 1:
        fixes.append("with chips = false, whose value no play in whole chips can beat")
    return f"It would fit {', or '.join(fixes)}." if fixes else "Count the money in larger chips, or use fewer cards."


def _greatest(least: float, fits: Callable[[int], bool]) -> int | None:
    """Of the round amounts from `least`."""
    return max(takewhile(fits, (amount for amount in ROUND_AMOUNTS if amount >= least)), default=None)
