"""A case as its rules, which decide what it can share, and its start."""

import math
from collections.abc import Iterator
from enum import IntEnum
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from solver.bankroll.parameters import OBJECTIVES, PLAYS
from solver.game import Columns

START = np.dtype([("red", "i8"), ("black", "i8"), ("bankroll", "f8")])


class Method(IntEnum):
    TABLE = 0
    CONCAVE = 1
    WALKED = 2
    DIVISIBLE = 3
    STOPPING = 4


class Rules(NamedTuple):
    method: Method
    objective: str
    play: str
    cut: int
    payout: Fraction
    min_bet: int
    # Whole numbers, or infinity where there is none.
    max_bet: Any
    target: Any
    flat_bet: int
    kelly_fraction: Fraction

    def winnings(self, stakes: Any) -> Any:
        return times(stakes, self.payout)

    def stake_to_win(self, amounts: Any) -> Any:
        """The least stake, limits aside, that wins so much."""
        return -times(-amounts, 1 / self.payout)

    def capped(self, stakes: np.ndarray) -> np.ndarray:
        return stakes if self.max_bet == math.inf else np.minimum(stakes, self.max_bet)


def times(amounts: Any, factor: Fraction) -> Any:
    """`floor(amounts * factor)` without rounding or overflow on the way, for a whole number or an array of them."""
    if isinstance(amounts, np.ndarray):
        largest = int(np.abs(amounts).max(initial=1))
        if max(largest * factor.numerator, factor.denominator) >= 2**63:
            wide = amounts.astype(object) * factor.numerator // factor.denominator
            return wide.astype(amounts.dtype) if largest * factor < 2**62 else wide
    return amounts * factor.numerator // factor.denominator


def rule_keys(cases: Columns) -> np.ndarray:
    """[case, field of Rules], as numbers. What a case does not use is made equal, so that it divides no group."""
    objective, play = _codes(cases["objective"], OBJECTIVES), _codes(cases["play"], PLAYS)
    aims, mean, log = (objective == OBJECTIVES.index(name) for name in ("target", "mean", "log"))
    unlimited = (mean | log) & (cases["max_bet"] == math.inf)
    even = (cases["payout"] == 1) & (cases["min_bet"] == 1)
    method = np.where(unlimited & even & (log | (cases["cut"] == 0)), Method.CONCAVE, Method.TABLE)
    one_colour = cases["red"] * cases["black"] == 0
    method[(play != 0) | (objective == OBJECTIVES.index("worst_case")) | (unlimited & one_colour)] = Method.WALKED
    method[~cases["chips"]] = Method.DIVISIBLE
    method[objective == OBJECTIVES.index("stop")] = Method.STOPPING
    keys = [
        *(method, objective, play),
        *(cases[name] for name in ("cut", "payout", "min_bet", "max_bet")),
        np.where(aims, cases["target"], math.inf),
        np.where(play == PLAYS.index("flat"), cases["flat_bet"], 0),
        np.where(play == PLAYS.index("kelly"), cases["kelly_fraction"], 1),
    ]
    return np.array(keys, np.float64).T


def groups(cases: Columns) -> Iterator[tuple[Rules, np.ndarray, np.ndarray]]:
    """Each distinct set of rules, with the indices of its cases and their starts."""
    starts = np.empty(len(cases["red"]), START)
    for name in ("red", "black", "bankroll"):
        starts[name] = cases[name]
    members: dict[tuple[float, ...], list[int]] = {}
    for index, key in enumerate(rule_keys(cases).tolist()):
        members.setdefault(tuple(key), []).append(index)
    for key, indices in members.items():
        yield _rules(key), np.array(indices), starts[indices]


@lru_cache(maxsize=1024)
def _rules(key: tuple[float, ...]) -> Rules:
    method, objective, play, cut, payout, min_bet, max_bet, target, flat_bet, kelly_fraction = key
    return Rules(
        Method(int(method)),
        OBJECTIVES[int(objective)],
        PLAYS[int(play)],
        int(cut),
        Fraction(repr(payout)),
        int(min_bet),
        max_bet if max_bet == math.inf else int(max_bet),
        target if target == math.inf else int(target),
        int(flat_bet),
        Fraction(repr(kelly_fraction)),
    )


def _codes(values: np.ndarray, choices: tuple[str, ...]) -> np.ndarray:
    return (values[:, None] == np.array(choices)).argmax(axis=1)
