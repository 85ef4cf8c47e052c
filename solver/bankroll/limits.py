"""Refusing a case that is too large, with what would make it fit."""

from collections.abc import Callable, Collection

import numpy as np

from cutcard.solver.bankroll.methods import concave, divisible, fixed_rule
from cutcard.solver.bankroll.results import DISTRIBUTION, POLICY
from cutcard.solver.bankroll.rules import Method, Rules, groups
from cutcard.solver.bankroll.table import tables
from cutcard.solver.betting.money import MAX_MONEY
from cutcard.solver.betting.tables import TooLargeError
from cutcard.solver.core.columns import Columns
from cutcard.solver.core.errors import CaseError

# Each raises TooLargeError unless all the starts can be solved together.
_CHECKS = {
    Method.TABLE: tables.check,
    Method.CONCAVE: concave.check,
    Method.WALKED: fixed_rule.check,
    Method.DIVISIBLE: divisible.check,
}


def check_size(cases: Columns, outputs: Collection[str]) -> None:
    for rules, indices, starts in groups(cases):
        keep = POLICY.name in outputs or (DISTRIBUTION.name in outputs and rules.method != Method.WALKED)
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
    money = f"a bankroll of {bankroll:,.13g} and payout {float(rules.payout):g}"
    return f"{rules.objective} with {red} red, {black} black, {money}"


def _fixes(rules: Rules, start: np.ndarray, keep: bool) -> str:
    if rules.method == Method.DIVISIBLE:
        return "Use a smaller payout or fewer cards."
    if rules.method == Method.WALKED:
        return f"Use a lower max_bet or fewer cards{', or leave policy out of outputs' * keep}."

    def with_bankroll(bankroll: int) -> np.ndarray:
        return np.array([(*start[0].tolist()[:2], bankroll)], start.dtype)

    fixes = []
    limited = rules._replace(method=Method.TABLE)
    most = _greatest(rules.min_bet, lambda most: not _problem(limited._replace(max_bet=most), start, keep))
    if most:
        fixes.append(f"with max_bet = {most} or less")
    if rules.objective == "target":
        least = int(start[0]["bankroll"]) + 1
        if most := _greatest(least, lambda most: not _problem(rules._replace(target=most), start, keep)):
            fixes.append(f"with target = {most} or less")
    elif most := _greatest(rules.min_bet, lambda most: not _problem(rules, with_bankroll(most), keep)):
        fixes.append(f"with bankroll = {most} or less")
    if keep and not _problem(rules, start, keep=False):
        fixes.append("without policy and distribution in outputs")
    return f"It would fit {', or '.join(fixes)}." if fixes else "Count the money in larger chips, or use fewer cards."


def _greatest(least: int, fits: Callable[[int], bool]) -> int | None:
    if not fits(least):
        return None
    too_much = MAX_MONEY + 1
    while too_much - least > 1:
        middle = (least + too_much) // 2
        least, too_much = (middle, too_much) if fits(middle) else (least, middle)
    return least
