"""The best chart for a shoe, and what any one change to a chart is worth.

No hand meets one cell twice, and exact splits are linear in their hands. So a change gains exactly its gain on each
hand of that cell, times the number of ways to come to that hand.
"""

from functools import lru_cache

import numpy as np

from cutcard.solver.blackjack import rules
from cutcard.solver.blackjack.cards import OPENING_COUNT, OPENING_OF, PAIRS
from cutcard.solver.blackjack.kernels.interface import SLOTS_PER_REMOVAL
from cutcard.solver.blackjack.kernels.numpy import play, report, sources_of
from cutcard.solver.blackjack.payoffs import EVEN_MONEY
from cutcard.solver.blackjack.plan.decisions import ROOTS, decision_graph, flows, taking_hits
from cutcard.solver.blackjack.plan.hands import all_hands, split_family, unsplit_family
from cutcard.solver.blackjack.shoes import tables_of_shoes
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
from cutcard.solver.blackjack.values.openings import opening_values
from cutcard.solver.blackjack.values.rounds import ORDERS, first_options
from cutcard.solver.blackjack.values.splits import exact_weights, second_card_weights
from cutcard.solver.core.columns import Columns

# Below this a gain is rounding.
_LEAST_GAIN = 1e-15
_ROUNDS_OF_MANY_CHANGES = 4


def chart_policy(chart: np.ndarray, charlie: int) -> np.ndarray:
    """[1, upcard, option]"""
    hits = charts.HITS_OTHERWISE[chart][charts.total_row(all_hands()["cards"])].T
    return taking_hits(decision_graph(charlie), hits[None])


@lru_cache(maxsize=3)
def _sources(counts: tuple[int, ...], hit_soft_17: bool, removals: int) -> list[np.ndarray]:
    """For the unsplit family, and then for each pair's."""
    shoe = tables_of_shoes(np.array([counts]))[0]
    families = [(unsplit_family(), 1), *((split_family(pair), removals) for pair in range(10))]
    return [sources_of(shoe, family, count, hit_soft_17, EVEN_MONEY) for family, count in families]


def gains(chart: np.ndarray, case: Columns) -> np.ndarray:
    """[code, row, upcard]: the change in a round's value on the full shoe, with exact splits, if one cell changes."""
    allowed, charlie = Allowed.under(case), int(case["charlie"][0])
    graph, policy = decision_graph(charlie), chart_policy(chart, charlie)
    removals = max(2 * int(case["max_hands"][0]) - 3, 5)
    families = [unsplit_family(), *map(split_family, range(10))]
    sources = _sources(tuple(case["full_shoe"][0].tolist()), bool(case["hit_soft_17"][0]), removals)
    returns = [play(graph, family, own, policy) for family, own in zip(families, sources, strict=True)]
    table = np.zeros((ROOTS, OPENING_COUNT + SLOTS_PER_REMOVAL * removals, 10))
    for family, own in zip(families, returns, strict=True):
        report(family, own, table)
    openings = opening_values(table[None], tables_of_shoes(case["full_shoe"]), case)
    split_options = np.array(openings.split_options)[:, 0]
    # [removal, pair, second card, 1]: how often a split hand counts.
    weights = second_card_weights(rules.hand_limits(case)[0], removals)[..., None]
    split_options = (split_options * weights).sum(axis=1)

    first = charts.first_actions(chart[OPENING_ROW], chart, allowed)
    after_split = charts.split_actions(chart[OPENING_TOTAL_ROW], allowed)
    split_hands = np.choose(after_split, split_options)
    options = [each[0] for each in first_options(openings, np.zeros(1, int), split_hands.sum(axis=1)[None], case)]
    splits = (first[PAIRS] == SPLIT)[:, None]

    # The ways to come to each node: unsplit; and for each pair, with a second card of another rank and of its own.
    starts = np.zeros((ROOTS, OPENING_COUNT, 21, 10))
    starts[HIT, :, 0] = ORDERS * (first == HIT)
    pair, second = np.indices((10, 10))
    starts[HIT, OPENING_OF, 1 + 2 * pair + (pair == second)] = splits * (after_split == HIT)
    flow = flows(graph, policy[0].T[:, None], starts)
    stand, hit = graph.nodes["first_option"], graph.nodes["end_option"] - 1
    ways = flow[stand] + flow[hit]
    gained = ways[:, 0] * (returns[0][hit] - returns[0][stand])[:, 0]
    for rank, (own, limit) in enumerate(zip(returns[1:], rules.hand_limits(case)[0], strict=True)):
        by_class = exact_weights()[:removals, limit].T @ (own[hit] - own[stand])
        gained += (ways[:, 1 + 2 * rank : 3 + 2 * rank] * by_class).sum(axis=1)
    by_hitting = np.zeros(chart.shape)
    np.add.at(by_hitting, charts.total_row(all_hands()["cards"])[graph.nodes["hand"]], gained)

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
