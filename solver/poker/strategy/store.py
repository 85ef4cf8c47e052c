"""A solved spot's tables, as the arrays of the results `poker_strategy` and `poker_report`."""

from collections.abc import Callable, Collection
from functools import lru_cache
from itertools import pairwise

import numpy as np

from cutcard.gpu_kernels.poker.layout import DEAL, FOLD
from cutcard.solver.poker.kernels.numpy import strategy_of
from cutcard.solver.poker.model.cards import SUITS, SWAPS, hand_names, names
from cutcard.solver.poker.model.lines import node_arrays, nodes_of
from cutcard.solver.poker.model.ranges import live_weights
from cutcard.solver.poker.model.showdowns import facing
from cutcard.solver.poker.model.spot import Plan
from cutcard.solver.poker.results import STRATEGY, Parts
from cutcard.solver.poker.strategy.lookup import Strategy
from cutcard.solver.poker.strategy.report import report_arrays, report_lines

# Given where to end: the start of the flat action values, and of the flat strategy sums.
Download = Callable[[int], tuple[np.ndarray, np.ndarray]]
# A hand's value is a ratio to the reach that it faces, and below this float32 has too few digits for either.
_LEAST_FACING = 1e-30


def stored_strategy(plan: Plan, download: Download) -> dict[str, np.ndarray]:
    nodes = sum(len(street.nodes) for street in plan.streets[: plan.spot.kept_streets])
    return _strategy_arrays(plan, download, plan.spot.kept_streets, range(nodes))


def stored_report(plan: Plan, download: Download) -> dict[str, np.ndarray]:
    """From a strategy that holds only the decisions on the way to the report's, and those just after."""
    spot, lines, nodes = plan.spot, report_lines(plan.spot), nodes_of(plan.spot.betting)
    wanted = {node for line in lines for node in (*nodes.path(line.node), *nodes.children(line.node))}
    streets = 1 + max((len(line.cards) for line in lines), default=0)
    strategy = Strategy(names(spot.board), _strategy_arrays(plan, download, streets, wanted))
    return report_arrays(strategy, spot.ranges, lines)


def _strategy_arrays(plan: Plan, download: Download, streets: int, wanted: Collection[int]) -> dict[str, np.ndarray]:
    spot, parts = plan.spot, Parts(STRATEGY)
    parts.add(suit_swap=["".join(SUITS[suit] for suit in SWAPS[swap]) for swap in plan.runouts[0][0].symmetry])
    for player, own in enumerate(plan.players):
        parts.add(hand_cards=hand_names(own.hands), hand_player=[player] * len(own.hands))
        parts.add(hand_weight=live_weights(spot.board, spot.ranges[player])[own.hands])
    parts.add(**node_arrays(spot.betting, streets))

    average = _Average(plan, *download(int(plan.table_starts[2 * streets])))
    first_node = entries = 0
    for depth, street in enumerate(plan.streets[:streets]):
        dealt = np.array([names(runout.dealt) for runout in plan.runouts[depth]], "S4")
        for node in np.flatnonzero(street.nodes["kind"] < FOLD).tolist():
            if first_node + node in wanted:
                frequency, value = average.tables(depth, node, first_node + node)
                parts.add(decision_node=[first_node + node] * len(dealt), decision_cards=dealt)
                parts.add(first_entry=entries + np.arange(len(dealt)) * frequency[0].size)
                parts.add(frequency=frequency, value=value)
                entries += frequency.size
        first_node += len(street.nodes)
    return parts.joined()


class _Average:
    """The average strategy, a decision at a time."""

    def __init__(self, plan: Plan, action_values: np.ndarray, sums: np.ndarray) -> None:
        self._plan, self._action_values, self._sums = plan, action_values, sums
        self._nodes = nodes_of(plan.spot.betting)
        self._first_nodes = np.cumsum([0, *(len(street.nodes) for street in plan.streets)])
        self._live = lru_cache(None)(plan.live)

    def tables(self, depth: int, node: int, number: int) -> tuple[np.ndarray, np.ndarray]:
        """The frequencies and the values, [run-out, action, hand]. `number` counts through the streets."""
        plan, street = self._plan, self._plan.streets[depth]
        position, (row, actions) = street.positions[node], street.nodes[["first_row", "actions"]][node]
        player = position.kind
        dead = np.where(self._live(depth, player), 0, np.nan)[:, None]
        frequency = strategy_of(plan, depth, node, self._sums).swapaxes(0, 1) + dead
        met = facing(plan, player, self._reach(1 - player, number))
        met[met <= _LEAST_FACING] = np.nan
        in_pots = 0.5 + plan.table(self._action_values, depth, player)[:, row : row + actions] / met[:, None] + dead
        value = in_pots * plan.spot.betting.pot + position.before + position.totals[player]
        if position.totals[0] != position.totals[1]:
            value[:, 0] = np.where(np.isnan(value[:, 0]), np.nan, 0)  # a fold, without its rounding
        return frequency, value

    def _reach(self, player: int, number: int) -> np.ndarray:
        """[run-out, hand]"""
        plan, nodes, depth = self._plan, self._nodes, 0
        reach = plan.players[player].weights[None]
        for node, following in pairwise(nodes.path(number)):
            if nodes.kind[node] == DEAL:
                depth += 1
                reach = reach[[runout.parent for runout in plan.runouts[depth]]] * self._live(depth, player)
            elif nodes.kind[node] == player:
                chances = strategy_of(plan, depth, node - self._first_nodes[depth], self._sums)
                reach = reach * chances[following - nodes.first_child[node]]
        return reach
