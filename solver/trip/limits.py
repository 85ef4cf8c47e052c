"""Refusing a case that is too large, with what would make it fit."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from cutcard.solver.betting.tables import ROUND_AMOUNTS, TooLargeError
from cutcard.solver.core.columns import Columns
from cutcard.solver.core.errors import CaseError, caution
from cutcard.solver.trip.rules import Needs, Rules, Start, groups
from cutcard.solver.trip.table.shape import MAX_TERMS, check_size, shape_of, size_of

# A suggestion is for a table that takes well under a minute, not for one that only just fits.
_SUGGESTED_TERMS = MAX_TERMS / 20
_MOST_GROWTH_SUGGESTED = 100
# Of a stake, to rounding. It is a tenth of a card counter's edge.
_NOTICEABLE_LOSS = 0.001
_AMOUNTS = "min_bet", "max_bet", "bet_step", "flat_bet", "floor", "cap", "goal"

# Each in words, and as it makes the case; from the least change to the greatest.
Changes = Iterator[tuple[str, Rules, Start]]


def check_cases(cases: Columns, outputs: Collection[str]) -> None:
    most_lost = 0.0
    for rules, indices, starts in groups(cases):
        _check_group(rules, indices, starts, Needs.of(outputs))
        most_lost = max(most_lost, rules.lost_to_rounding)
    if most_lost > _NOTICEABLE_LOSS:
        caution(
            f"outcomes are rounded down to whole chips, which costs up to {most_lost:.1%} of the least stake. "
            "Count the money in smaller chips, so that it wins and loses whole ones: 10 does at 3:2, and 20 at 0.95."
        )
    if (cases["target"] > cases["cap"]).any():
        caution("target is above cap, and so is never reached. Lower it, or raise cap.")


def _check_group(rules: Rules, indices: np.ndarray, starts: list[Start], needs: Needs) -> None:
    if not (problem := _problem(rules, starts, needs)):
        return
    if len(starts) == 1:
        (rounds, bankroll), fixes = starts[0], ", or ".join(_fixes(rules, starts[0], needs))
        fix = f"It would fit {fixes}." if fixes else "Use fewer rounds, and a lower max_bet or cap."
        label = f"a bankroll of {bankroll:,} with rounds = {rounds}"
        raise CaseError(int(indices[0]), f"{label} is too large: {problem}. {fix}")
    middle = len(starts) // 2
    _check_group(rules, indices[:middle], starts[:middle], needs)
    _check_group(rules, indices[middle:], starts[middle:], needs)


def _problem(rules: Rules, starts: list[Start], needs: Needs, most_terms: float = MAX_TERMS) -> str:
    try:
        check_size(size_of(rules, shape_of(rules, starts, needs), needs), most_terms)
    except TooLargeError as error:
        return str(error)
    return ""


def _fixes(rules: Rules, start: Start, needs: Needs) -> Iterator[str]:
    """Of each kind of change, the least that is enough."""
    for changes in (_coarser_stakes, _lower_caps, _lower_max_bets, _larger_chips):
        for words, changed_rules, changed_start in changes(rules, start):
            if not _problem(changed_rules, [changed_start], needs, _SUGGESTED_TERMS):
                yield words
                break
    if needs.by_round and not _problem(rules, [start], Needs(needs.distribution, False, False)):
        yield "without policy and value_function in outputs"
    elif not _problem(rules, [start], Needs(False, False, False)):
        yield "with only value and first_bet in outputs"


def _coarser_stakes(rules: Rules, start: Start) -> Changes:
    largest = min(rules.max_bet, start.bankroll / rules.cover) / 2 if rules.play == "optimal" else 0
    for step in sorted({*ROUND_AMOUNTS, rules.min_bet}):
        if rules.bet_step < step <= largest:
            words = f"with bet_step = {step}" + f" and min_bet = {step}" * (step > rules.min_bet)
            yield words, rules._replace(bet_step=step, min_bet=max(step, rules.min_bet)), start


def _lower_caps(rules: Rules, start: Start) -> Changes:
    """A goal ends the table already."""
    for cap in reversed(ROUND_AMOUNTS):
        if start.bankroll < cap < min(rules.cap, _MOST_GROWTH_SUGGESTED * start.bankroll + 1) and rules.goal == np.inf:
            yield f"with cap = {cap}", rules._replace(cap=cap), start


def _lower_max_bets(rules: Rules, start: Start) -> Changes:
    for most in reversed(ROUND_AMOUNTS):
        if rules.min_bet < most < min(rules.max_bet, start.bankroll + 1) and rules.play in ("optimal", "kelly"):
            yield f"with max_bet = {most}", rules._replace(max_bet=most), start


def _larger_chips(rules: Rules, start: Start) -> Changes:
    """A simple play's own unit is not made larger, nor so few chips that rounding changes the game."""
    largest = min(start.bankroll / 10, {"flat": rules.flat_bet, "ramp": rules.min_bet}.get(rules.play, rules.max_bet))
    amounts = {name: amount for name in _AMOUNTS if (amount := getattr(rules, name)) != np.inf}
    for chip in ROUND_AMOUNTS[1:]:
        if chip <= largest:
            in_chips: dict[str, Any] = {name: -(-amount // chip) for name, amount in amounts.items()}
            words = f"in chips of {chip} (divide the bankroll and every other amount by that, rounding up)"
            if (changed := rules._replace(**in_chips)).lost_to_rounding <= rules.lost_to_rounding + _NOTICEABLE_LOSS:
                yield words, changed, Start(start.rounds, -(-start.bankroll // chip))
