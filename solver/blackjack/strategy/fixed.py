"""Strategies that are held fixed, whatever the shoe. They are worked out in NumPy, alike for every back end."""

import threading
from functools import lru_cache

import numpy as np

from cutcard.solver.blackjack.kernels.numpy import NumpyKernels
from cutcard.solver.blackjack.parameters import RULE_COLUMNS
from cutcard.solver.blackjack.plan.options import graph_of
from cutcard.solver.blackjack.stages import best_plays
from cutcard.solver.blackjack.strategy import charts
from cutcard.solver.blackjack.strategy.basic import best_chart
from cutcard.solver.blackjack.strategy.play import FixedPlay, Strategies
from cutcard.solver.core.columns import Columns, distinct, equals, take

_NAMES = ("strategy", "chart_codes", *RULE_COLUMNS)
# Threads that want the same strategy wait for the first, rather than all working it out.
WORKING = threading.RLock()

# All that a fixed strategy depends on: its full shoe, and then the values of _NAMES.
Key = tuple


def strategy_keys(cases: Columns) -> tuple[list[Key], np.ndarray]:
    """The distinct keys; and each case's place among them, or -1 where the strategy is optimal."""
    of_case = np.full(len(cases["strategy"]), -1)
    if not len(fixed := np.flatnonzero(~equals(cases["strategy"], "optimal"))):
        return [], of_case
    some = take({name: cases[name] for name in ("full_shoe", *_NAMES)}, fixed)
    if (by_chart := ~equals(some["chart_codes"], "")).any():
        some["full_shoe"] = some["full_shoe"] * ~by_chart[:, None]  # a user's chart depends on no shoe
    sample, of_case[fixed] = distinct(*some.values())
    full_shoes, *others = (column[sample].tolist() for column in some.values())
    return list(zip(map(tuple, full_shoes), *others, strict=True)), of_case


def case_of(key: Key) -> Columns:
    """With the full shoe as its shoe."""
    case = {name: np.array([value]) for name, value in zip(("full_shoe", *_NAMES), key, strict=True)}
    return case | {"shoe": case["full_shoe"]}


def strategies_of(cases: Columns) -> Strategies:
    keys, of_case = strategy_keys(cases)
    with WORKING:
        return Strategies([fixed_play(key) for key in keys], of_case)


@lru_cache(maxsize=256)
def fixed_play(key: Key) -> FixedPlay:
    case = case_of(key)
    if case["strategy"][0] == "full_shoe":
        return best_plays(NumpyKernels(), case)[0]
    chart = charts.unpacked(case["chart_codes"][0]) if case["chart_codes"][0] else best_chart(case)
    allowed, filled = charts.Allowed.under(case), charts.filled_in(chart)
    first = charts.first_actions(filled[charts.OPENING_ROW], filled, allowed)
    after_split = charts.split_actions(filled[charts.SPLIT_HAND_ROW], allowed)
    return FixedPlay.of(charts.chart_policy(filled, graph_of(case)), first, after_split[:, None, None], chart)
