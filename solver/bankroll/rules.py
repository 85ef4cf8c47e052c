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
_KEYS = ("objective", "play", "chips", "cut", "payout", "min_bet", "max_bet", "flat_bet", "kelly_fraction", "bet_on")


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
    # Only red may be bet on. Bets on black only are solved as those, on a deck with its colours swapped.
    red_only: bool
    swaps_colours: bool

    def winnings(self, stakes: Any) -> Any:
        return times(stakes, self.payout)

    def stake_to_win(self, amounts: Any) -> Any:
        """The least stake, limits aside, that wins so much."""
        return -times(-amounts, 1 / self.payout)

    def allowed(self, moves: np.ndarray) -> np.ndarray:
        """Signed stakes, with a pass in place of any on a colour that may not be bet on."""
        return np.maximum(moves, 0) if self.red_only else moves

    def capped(self, stakes: np.ndarray) -> np.ndarray:
        return stakes if self.max_bet == math.inf else np.minimum(stakes, self.max_bet)


def starts_of(cases: Columns) -> np.ndarray:
    """With the colours swapped where only black may be bet on."""
    rows = zip(*(cases[name].tolist() for name in ("red", "black", "bankroll", "bet_on", "objective")), strict=True)
    starts = [
        (black, red, bankroll) if bet_on == "black" and objective != "stop" else (red, black, bankroll)
        for red, black, bankroll, bet_on, objective in rows
    ]
    return np.array(starts, START)


def groups(cases: Columns) -> Iterator[tuple[Rules, np.ndarray, np.ndarray]]:
    """Each distinct set of rules, with the indices of its cases and their starts."""
    reds, blacks, targets, *others = [cases[name].tolist() for name in ("red", "black", "target", *_KEYS)]
    starts = starts_of(cases)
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
    objective, play, chips, cut, payout, min_bet, max_bet, flat_bet, kelly_fraction, bet_on = values
    red_only = bet_on != "either" and objective != "stop"
    unlimited = objective in ("mean", "log") and max_bet == math.inf
    if objective == "stop":
        method = Method.STOPPING
    elif not chips:
        method = Method.DIVISIBLE
    elif play != "optimal" or objective == "worst_case" or (unlimited and one_colour):
        method = Method.WALKED
    elif unlimited and payout == min_bet == 1 and not red_only:
        method = Method.CONCAVE
    else:
        method = Method.TABLE
    return Rules(
        *(method, objective, play, int(cut), as_written(payout), int(min_bet)),
        whole_or_infinite(max_bet),
        int(target) if objective == "target" else math.inf,
        int(flat_bet) if play == "flat" else 0,
        Fraction(repr(kelly_fraction)) if play == "kelly" else Fraction(1),
        red_only,
        red_only and bet_on == "black",
    )
