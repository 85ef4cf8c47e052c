"""The best chart for a shoe, and what any one change to a chart is worth.

No hand meets one cell twice, and exact splits are linear in their hands. So a change gains exactly its gain on each
hand of that cell, times the number of ways to come to that hand.
"""

from functools import lru_cache

import numpy as np

from cutcard.solver.blackjack import rules, suits
from cutcard.solver.blackjack.cards import OPENING_COUNT, OPENING_OF, PAIRS
from cutcard.solver.blackjack.kernels.interface import SLOTS_PER_LAYER
from cutcard.solver.blackjack.kernels.numpy import play, report, sources_of
from cutcard.solver.blackjack.plan.decisions import FREE, ROOTS, Graph, flows
from cutcard.solver.blackjack.plan.first_decision import ORDERS, FirstDecision
from cutcard.solver.blackjack.plan.hands import Family, split_family, unsplit_family
from cutcard.solver.blackjack.plan.options import graph_of
from cutcard.solver.blackjack.plan.split_weights import second_card_weights, weights_by_bet
from cutcard.solver.blackjack.rules import bonus_payouts
from cutcard.solver.blackjack.shoes import counts_of, tables_of_shoes
from cutcard.solver.blackjack.strategy import charts
from cutcard.solver.blackjack.strategy.charts import (
    CODES,
    DOUBLE,
    FIRST_PAIR_ROW,
    HIT,
    OPENING_ROW,
    ROWS,
    SPLIT,
    SPLIT_HAND_ROW,
    Allowed,
    Section,
)
from cutcard.solver.blackjack.values.openings import returns_in
from cutcard.solver.core.cancel import check_stop
from cutcard.solver.core.columns import Columns

# Below this a gain is rounding.
_LEAST_GAIN = 1e-15
_ROUNDS_OF_MANY_CHANGES = 4
# A double may pay only if it is rescued or redoubled well, and a cell that no hand comes to gains nothing. So a chart
# with further sections starts with some rounds in which a small share of hands strays from it.
_ROUNDS_OF_STRAYING, _SHARE_STRAYING = 8, 1e-3
_PAIR_ROWS = slice(FIRST_PAIR_ROW, len(ROWS))


def _families() -> list[Family]:
    return [unsplit_family(), *map(split_family, range(10))]


@lru_cache(maxsize=3)
def _sources(counts: tuple[int, ...], hit_soft_17: bool, removals: int, graph: Graph) -> list[np.ndarray]:
    shoe = tables_of_shoes(np.array([counts]))[0]
    return [
        sources_of(shoe, each, np.eye(removals if each.other_pair_cards else 1), hit_soft_17, [graph])
        for each in _families()
    ]


def _node_rows(case: Columns) -> np.ndarray:
    """[node]: its row in the best chart, which tells hands apart by their number of cards as far as the rules do."""
    has_bonus = {name: (bonus_payouts(case[name]) != 1).any() for name in ("bonus_cards", *suits.BONUSES)}
    if case["charlie"][0]:
        most_cards = int(case["charlie"][0]) - 1
    elif has_bonus["bonus_cards"]:
        most_cards = 6
    else:
        most_cards = 3 if any(has_bonus.values()) else 2
    return charts.chart_rows(graph_of(case), most_cards)


def gains(chart: np.ndarray, case: Columns, straying: float = 0) -> np.ndarray:
    """[code, row, upcard]: the change in a round's value on the full shoe, with exact splits, if one cell changes."""
    chart, allowed, graph = charts.filled_in(chart), Allowed.under(case), graph_of(case)
    policy, counts = charts.chart_policy(chart, graph), counts_of(case | {"shoe": case["full_shoe"]})
    removals, checked = max(2 * int(case["max_hands"][0]) - 3, 5), rules.checked_upcards(case)[0]
    sources = _sources(tuple(counts[0].tolist()), bool(case["hit_soft_17"][0]), removals, graph)
    returns = [play(graph, family, own, checked, policy) for family, own in zip(_families(), sources, strict=True)]
    tables = np.zeros((1, graph.roots, OPENING_COUNT + SLOTS_PER_LAYER * removals, 10))
    for family, own in zip(_families(), returns, strict=True):
        report(family, own, tables[0])
    decision = FirstDecision(case)
    (unsplit, split), bets = returns_in(tables, decision), len(decision.bets)
    # [option, the bet is free, pair, second card, upcard], each counted as often as it comes in a split.
    weights = second_card_weights(case, removals)[:bets, ..., None]
    by_bet = [[split.value(option)[:, 0] for option in decision.after_split(None, bet)] for bet in decision.bets]
    split_options = (np.swapaxes(by_bet, 0, 1) * weights).sum(axis=2)

    first = charts.first_actions(chart[OPENING_ROW], chart, allowed)
    after_split = charts.split_actions(chart[SPLIT_HAND_ROW[:bets]], allowed)
    split_hands = np.choose(after_split, split_options)
    options = [unsplit.value(option)[0] for option in decision.options(None)]
    options[SPLIT][PAIRS] = split_hands.sum(axis=(0, 2))
    splits = np.maximum(first[PAIRS] == SPLIT, straying)[:, None]

    # The ways to come to each node: unsplit; and for each pair, with a second card of another rank and of its own.
    starts = np.zeros((ROOTS, OPENING_COUNT, 21, 10))
    pair, second = np.indices((10, 10))
    for root in (HIT, DOUBLE):
        starts[root, :, 0] = ORDERS * np.maximum(first == root, straying)
        for bet, actions in enumerate(after_split):
            starts[FREE * bet + root, OPENING_OF, 1 + 2 * pair + (pair == second)] = splits * (actions == root)
    columns = [unsplit_family(), *(family for family in _families()[1:] for _ in range(2))]
    taken = np.broadcast_to(np.maximum(policy[0].T, straying)[:, None], (len(graph.meanings), 21, 10))
    found = _later_gains(chart, case, returns, flows(graph, columns, taken, starts))

    for code, gain in enumerate(found):
        everywhere = np.full((OPENING_COUNT, 10), code)
        actions = charts.first_actions(everywhere, chart, allowed)
        np.add.at(gain, OPENING_ROW, ORDERS * (np.choose(actions, options) - np.choose(first, options)))
        changed = np.choose(charts.split_actions(everywhere, allowed), split_options) - split_hands
        np.add.at(gain, SPLIT_HAND_ROW[:bets, OPENING_OF], splits * changed)
        if charts.PAIR_ONLY[code]:
            gain[:FIRST_PAIR_ROW] = gain[len(ROWS) :] = -np.inf
        if charts.HITS_OTHERWISE[code]:
            gain[charts.first_row(Section(doubles=1)) :] = -np.inf
    return found


def _later_gains(chart: np.ndarray, case: Columns, returns: list[np.ndarray], flow: np.ndarray) -> np.ndarray:
    """As `gains`, on hands of three cards or more."""
    graph, first = graph_of(case), ROOTS * OPENING_COUNT
    sizes = graph.nodes["end_option"] - graph.nodes["first_option"]
    ways, node_of = np.add.reduceat(flow, graph.nodes["first_option"]), np.arange(len(sizes)).repeat(sizes)
    is_free = graph.meanings["lose"][first:] == 0
    # [option, upcard]: its return, times the ways to come to its node.
    worth = ways[node_of, 0] * returns[0][first:, 0]
    for pair, (limit, free) in enumerate(zip(rules.hand_limits(case)[0], rules.free_splits(case)[0], strict=True)):
        own_ways = ways[:, 1 + 2 * pair : 3 + 2 * pair]
        reached = np.flatnonzero(own_ways.any(axis=(1, 2)).take(node_of))
        own, weights = returns[1 + pair][first + reached], weights_by_bet()[:, :, int(free), limit]
        by_class = weights[: own.shape[1]].transpose(1, 2, 0)[1 * is_free[reached]] @ own
        worth[reached] += (own_ways[node_of[reached]] * by_class).sum(axis=1)

    rows, by_code = _node_rows(case), worth[charts.options_by_code(graph) - first]
    gained = by_code - np.take_along_axis(by_code, chart[rows][None].astype(int), 0)
    found, order = np.zeros((len(CODES), *chart.shape)), np.argsort(rows, kind="stable")
    used, starts = np.unique(rows[order], return_index=True)
    found[:, used] = np.add.reduceat(gained[:, order], starts, axis=1)
    return found


def _first_guess(case: Columns) -> np.ndarray:
    """The dealer's strategy, in every row where these rules leave a choice."""
    graph, chart = graph_of(case), charts.empty_chart()
    chart[: len(ROWS)] = chart[_node_rows(case)[graph.nodes["end_option"] - graph.nodes["first_option"] > 1]] = 0
    if case["free_split"][0]:
        chart[SPLIT_HAND_ROW[1]] = 0
    for section in (each for each in charts.SECTIONS if not each.doubles):
        for low, high in (("hard 4", "hard 17"), ("soft 12", "soft 18")):
            rows = charts.totals_in(chart, section)[ROWS.index(low) : ROWS.index(high)]
            rows[rows == 0] = CODES.index("H")
    return chart


def best_chart(case: Columns) -> np.ndarray:
    """No single change improves it. Upcards are independent, so each takes its own best change in every round."""
    chart = _first_guess(case)
    # A code that only matters under other rules is never chosen.
    usable = [CODES.index(code) for code in ("S", "H", "Dh", "Ds", "Rh", "Rs", *["P"] * bool(case["max_hands"][0] > 1))]
    for turn in range(-_ROUNDS_OF_STRAYING if (chart[len(ROWS) :] >= 0).any() else 0, 10_000):
        check_stop()
        found = gains(chart, case, _SHARE_STRAYING if turn < 0 else 0)
        least = _LEAST_GAIN * (_SHARE_STRAYING**4 if turn < 0 else 1)
        best = np.where(chart >= 0, found[usable].max(axis=0), 0)
        codes = np.array(usable)[(found[usable] >= best - least / 2).argmax(axis=0)]
        changing = best > least
        if turn >= 0 and not changing.any():
            return _with_pair_fallbacks(chart, found, case)
        if turn >= _ROUNDS_OF_MANY_CHANGES:
            changing &= np.arange(len(chart))[:, None] == best.argmax(axis=0)
        chart = np.where(changing, codes, chart).astype(np.int8)
    raise RuntimeError("the chart does not settle")


def _with_pair_fallbacks(chart: np.ndarray, found: np.ndarray, case: Columns) -> np.ndarray:
    """A pair's second letter never applies under these rules, so it says what is next best."""
    pairs, (stand, hit, split) = chart[_PAIR_ROWS], (found[CODES.index(code), _PAIR_ROWS] for code in "SHP")
    first = charts.first_actions(chart[OPENING_ROW], chart, Allowed.under(case))[PAIRS]
    otherwise = np.where(hit > stand, "h", "s")
    surrendering = np.where((split > np.maximum(hit, stand)) & (case["max_hands"][0] > 1), "p", otherwise)
    names = np.choose(first, ["S", "H", np.char.add("D", otherwise), "P", np.char.add("R", surrendering)])
    pairs[:] = [[CODES.index(name) for name in row] for row in names.tolist()]
    return chart
