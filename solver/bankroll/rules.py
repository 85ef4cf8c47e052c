"""A case as its rules, which decide what it can share, and its start."""

import math
from collections.abc import Iterator
from enum import IntEnum
from fractions import Fraction
from functools import lru_cache
from operator import mul, not_
from typing import Any, NamedTuple

import numpy as np

from cutcard.solver.betting.money import as_written, times, whole_or_infinite
from cutcard.solver.core.columns import Columns

START = np.dtype([("red", "i8"), ("black", "i8"), ("bankroll", "f8")])
_START_KEYS = ("red", "black", "bankroll")
_KEYS = ("objective", "play", "chips", "cut", "payout", "min_bet", "max_bet", "flat_bet", "kelly_fraction")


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


def groups(cases: Columns) -> Iterator[tuple[Rules, np.ndarray, np.ndarray]]:
    """Each distinct set of rules, with the indices of its cases and their starts."""
    reds, blacks, bankrolls, targets, *others = [cases[name].tolist() for name in (*_START_KEYS, "target", *_KEYS)]
    starts = np.array(list(zip(reds, blacks, bankrolls, strict=True)), START)
    # A target that is not given is NaN, which equals nothing.
    targets = [math.inf if math.isnan(target) else target for target in targets]
    members: dict[Rules, list[int]] = {}
    by_key: dict[tuple[Any, ...], list[int]] = {}
    for index, key in enumerate(zip(map(not_, map(mul, reds, blacks)), targets, *others, strict=True)):
        if key not in by_key:
            by_key[key] = members.setdefault(_rules(*key), [])
        by_key[key].append(index)
    for rules, indices in members.items():
        yield rules, (own := np.array(indices)), starts.take(own)


@lru_cache(maxsize=1024)
def _rules(one_colour: bool, target: float, *values: Any) -> Rules:
    """What a case does not use is made equal, so that it divides no group."""
    objective, play, chips, cut, payout, min_bet, max_bet, flat_bet, kelly_fraction = values
    unlimited = objective in ("mean", "log") and max_bet == math.inf
    if objective == "stop":
        method = Method.STOPPING
    elif not chips:
        method = Method.DIVISIBLE
    elif play != "optimal" or objective == "worst_case" or (unlimited and one_colour):
        method = Method.WALKED
    elif unlimited and payout == min_bet == 1 and (objective == "log" or cut == 0):
        method = Method.CONCAVE
    else:
        method = Method.TABLE
    return Rules(
        *(method, objective, play, int(cut), as_written(payout), int(min_bet)),
        whole_or_infinite(max_bet),
        int(target) if objective == "target" else math.inf,
        int(flat_bet) if play == "flat" else 0,
        Fraction(repr(kelly_fraction)) if play == "kelly" else Fraction(1),
    )
