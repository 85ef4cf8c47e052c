"""The best chart for a shoe, and what any one change to a chart is worth.

No hand meets one cell twice, and exact splits are linear in their hands. So a change gains exactly its gain on each
hand of that cell, times the number of ways to come to that hand.
"""

import numpy as np

from cutcard.solver.blackjack import rules
from cutcard.solver.blackjack.cards import OPENING_COUNT, OPENING_OF, PAIRS
from cutcard.solver.blackjack.plan.hands import unsplit_family
from cutcard.solver.blackjack.strategy import charts
from cutcard.solver.blackjack.strategy.charts import (
    CODES,
    FIRST_PAIR_ROW,
    HIT,
    OPENING_ROW,
    OPENING_TOTAL_ROW,
    ROWS,
    SPLIT,
    Allowed,
)
from cutcard.solver.blackjack.strategy.hand_graph import WholeShoe, whole_shoe
from cutcard.solver.blackjack.values.openings import opening_values
from cutcard.solver.blackjack.values.rounds import ORDERS, first_options
from cutcard.solver.blackjack.values.splits import exact_weights
from cutcard.solver.core.game import Columns

# Below this a gain is rounding.
_LEAST_GAIN = 1e-15
_ROUNDS_OF_MANY_CHANGES = 4


def full_shoe_of(case: Columns, counts: str = "full_shoe") -> WholeShoe:
    removals = max(2 * int(case["max_hands"][0]) - 3, 5)
    return whole_shoe(tuple(case[counts][0].tolist()), bool(case["hit_soft_17"][0]), removals)


def chart_hits(chart: np.ndarray) -> np.ndarray:
    """[1, upcard, unsplit hand]"""
    return charts.HITS_OTHERWISE[chart][charts.total_row(unsplit_family().hands["cards"])].T[None]


def gains(chart: np.ndarray, case: Columns) -> np.ndarray:
    """[code, row, upcard]: the change in a round's value on the full shoe, with exact splits, if one cell changes."""
    shoe, allowed, charlie = full_shoe_of(case), Allowed.under(case), int(case["charlie"][0])
    nodes, hits = shoe.nodes, chart_hits(chart)
    hitting = shoe.play(hits, charlie)
    openings = opening_values(shoe.hand_tables(hitting), shoe.shoes, case)
    split_options = np.array(openings.split_options)[:, 0]
    # [removal, pair, second card, 1]: how often a split hand counts.
    weights = exact_weights()[: split_options.shape[1], rules.hand_limits(case)[0]]
    weights = np.where(np.eye(10, dtype=bool), weights[..., 1:], weights[..., :1])[..., None]
    split_options = (split_options * weights).sum(axis=1)

    first = charts.first_actions(chart[OPENING_ROW], chart, allowed)
    after_split = charts.split_actions(chart[OPENING_TOTAL_ROW], allowed)
    split_hands = np.choose(after_split, split_options)
    options = [each[0] for each in first_options(openings, np.zeros(1, int), split_hands.sum(axis=1)[None], case)]
    splits = (first[PAIRS] == SPLIT)[:, None]

    ways = np.zeros_like(hitting)
    hitting_openings = [ORDERS * (first == HIT), (weights * splits * (after_split == HIT)).reshape(-1, 10)]
    ways[nodes.openings] = np.concatenate(hitting_openings)
    for level in reversed(nodes.levels):
        going_on = (nodes.size[level, None] == 2) | (
            hits[0, :, nodes.identity[level]] & (nodes.size[level, None] != charlie)
        )
        for rank in range(10):
            ways[nodes.child[level, rank]] += ways[level] * going_on
    deciding = np.flatnonzero((nodes.size > 2) & (nodes.size != charlie))
    rows = charts.total_row(unsplit_family().hands["cards"])[nodes.identity[deciding]]
    by_hitting = np.zeros(chart.shape)
    np.add.at(by_hitting, rows, (ways * (hitting - shoe.stand))[deciding])

    found = np.zeros((len(CODES), *chart.shape))
    for code, gain in enumerate(found):
        everywhere = np.full((OPENING_COUNT, 10), code)
        gain += by_hitting * (int(charts.HITS_OTHERWISE[code]) - charts.HITS_OTHERWISE[chart])
        actions = charts.first_actions(everywhere, chart, allowed)
        np.add.at(gain, OPENING_ROW, ORDERS * (np.choose(actions, options) - np.choose(first, options)))
        changed = np.choose(charts.split_actions(everywhere, allowed), split_options) - split_hands
        np.add.at(gain, OPENING_TOTAL_ROW[OPENING_OF], splits * changed)
        if charts.PAIR_ONLY[code]:
            gain[:FIRST_PAIR_ROW] = -np.inf
    return found


def best_chart(case: Columns) -> np.ndarray:
    """No single change improves it. Upcards are independent, so each takes its own best change in every round."""
    chart = np.zeros((len(ROWS), 10), np.int8)
    chart[: ROWS.index("hard 17")] = chart[ROWS.index("soft 12") : ROWS.index("soft 18")] = CODES.index("H")
    # A code that only matters under other rules is never chosen.
    usable = [CODES.index(code) for code in ("S", "H", "Dh", "Ds", "Rh", "Rs", *["P"] * bool(case["max_hands"][0] > 1))]
    for turn in range(10_000):
        found = gains(chart, case)
        best = found[usable].max(axis=0)
        codes = np.array(usable)[(found[usable] >= best - _LEAST_GAIN / 2).argmax(axis=0)]
        changing = best > _LEAST_GAIN
        if not changing.any():
            return _with_pair_fallbacks(chart, found, case)
        if turn >= _ROUNDS_OF_MANY_CHANGES:
            changing &= np.arange(len(ROWS))[:, None] == best.argmax(axis=0)
        chart = np.where(changing, codes, chart).astype(np.int8)
    raise RuntimeError("the chart does not settle")


def _with_pair_fallbacks(chart: np.ndarray, found: np.ndarray, case: Columns) -> np.ndarray:
    """A pair's second letter never applies under these rules, so it says what is next best."""
    pairs, (stand, hit, split) = chart[FIRST_PAIR_ROW:], (found[CODES.index(code), FIRST_PAIR_ROW:] for code in "SHP")
    first = charts.first_actions(chart[OPENING_ROW], chart, Allowed.under(case))[PAIRS]
    otherwise = np.where(hit > stand, "h", "s")
    surrendering = np.where((split > np.maximum(hit, stand)) & (case["max_hands"][0] > 1), "p", otherwise)
    names = np.choose(first, ["S", "H", np.char.add("D", otherwise), "P", np.char.add("R", surrendering)])
    pairs[:] = [[CODES.index(name) for name in row] for row in names.tolist()]
    return chart
