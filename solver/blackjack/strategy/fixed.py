"""Strategies that are held fixed, whatever the shoe."""

import threading
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from cutcard.solver.blackjack import rules
from cutcard.solver.blackjack.parameters import RULE_NAMES
from cutcard.solver.blackjack.plan.hands import unsplit_family
from cutcard.solver.blackjack.strategy import charts
from cutcard.solver.blackjack.strategy.basic import best_chart, chart_hits, full_shoe_of
from cutcard.solver.blackjack.values.openings import opening_values
from cutcard.solver.blackjack.values.rounds import round_results
from cutcard.solver.blackjack.values.splits import split_values
from cutcard.solver.core.game import Columns

_KEYS = ("strategy", "chart_codes", *RULE_NAMES)
# Threads that want the same strategy wait for the first, rather than all working it out.
_WORKING = threading.Lock()


@dataclass(frozen=True, eq=False)
class FixedPlay:
    # [layer, upcard, unsplit hand]; `policy_layer` says which layer a hand follows.
    hits: np.ndarray
    # [hand, upcard]
    first: np.ndarray
    # [further pair cards removed, pair, second card, upcard]; the last stands for all that follow.
    after_split: np.ndarray
    chart: np.ndarray | None = None

    @property
    def choosing(self) -> int:
        return (len(self.hits) - 1) // 10


def fixed_plays(cases: Columns) -> list[FixedPlay | None]:
    """None where the strategy is optimal. Cases with the same strategy and rules get the same object."""
    plays: list[FixedPlay | None] = [None] * len(cases["strategy"])
    if len(fixed := np.flatnonzero(cases["strategy"] != "optimal")):
        # A user's chart depends on no shoe.
        full_shoes = cases["full_shoe"][fixed] * (cases["chart_codes"][fixed] == "")[:, None]
        keys = list(zip(map(tuple, full_shoes.tolist()), *(cases[name][fixed].tolist() for name in _KEYS), strict=True))
        with _WORKING:
            found = {key: _fixed_play(key) for key in dict.fromkeys(keys)}
        for index, key in zip(fixed.tolist(), keys, strict=True):
            plays[index] = found[key]
    return plays


@lru_cache(maxsize=256)
def _fixed_play(key: tuple) -> FixedPlay:
    case = {name: np.array([value]) for name, value in zip(("full_shoe", *_KEYS), key, strict=True)}
    case["shoe"] = case["full_shoe"]
    if case["strategy"][0] == "full_shoe":
        return best_play(case)
    chart = charts.unpacked(case["chart_codes"][0]) if case["chart_codes"][0] else best_chart(case)
    allowed = charts.Allowed.under(case)
    first = charts.first_actions(chart[charts.OPENING_ROW], chart, allowed)
    return FixedPlay(
        chart_hits(chart), first, charts.split_actions(chart[charts.OPENING_TOTAL_ROW], allowed)[None], chart
    )


def best_play(case: Columns) -> FixedPlay:
    """The optimal strategy for one case's shoe, as a table."""
    shoe, only = full_shoe_of(case, "shoe"), np.zeros(1, int)
    choosing = int(min(rules.removals_choosing(case)[0], rules.removals_needed(case).max()))
    hits = np.zeros((1 + 10 * choosing, 10, len(unsplit_family().hands)), bool)
    hitting = shoe.play(hits, int(case["charlie"][0]), choosing, chooses=True)
    openings = opening_values(shoe.hand_tables(hitting), shoe.shoes, case)
    split = split_values(openings, shoe.shoes, only, case)
    first = round_results(openings, only, split, case, ["best_action"])["best_action"][0]
    return FixedPlay(hits, np.maximum(first, 0), openings.split_choice[0, : max(choosing, 1)])
