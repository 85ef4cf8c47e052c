"""A pass in NumPy and float64: the readable statement of what the other back ends do.

A pass serves one player. Going down, the opponent's reach at a child is that at its parent times the action's chance.
At a fold or a showdown, a hand's value is its payoff summed over the reach of the hands that it does not block. Coming
up, values add at the opponent's decisions and are mixed at the player's own, where the regrets change by the rule in
cfr.py.

Reaches and values are [node, run-out, hand], for one street at a time.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from cutcard.gpu_kernels.poker.layout import (
    DEAL,
    DRIFT,
    EVALUATE,
    FOLD,
    NEGLIGIBLE,
    NO_LOCK,
    PREDICTION,
    RESPOND,
    SHOWDOWN,
    TRAIN,
)
from cutcard.solver.core.cancel import check_stop
from cutcard.solver.poker.memory import reserved, table_bytes
from cutcard.solver.poker.model.showdowns import beaten, facing, showdown_lists
from cutcard.solver.poker.model.spot import Plan

# Float64 tables, a reach and a value for each node, and the running sums.
_MEMORY_OVER_TABLES = 12


def strategy_of(plan: Plan, depth: int, node: int, scores: np.ndarray) -> np.ndarray:
    """The chances at a decision, [action, run-out, hand], from flat regrets or strategy sums and from the locks."""
    player, actions, row = plan.streets[depth].nodes[["kind", "actions", "first_row"]][node].tolist()
    positive = np.maximum(plan.table(scores, depth, player)[:, row : row + actions].swapaxes(0, 1), 0, dtype=np.float64)
    total = positive.sum(axis=0)
    return _with_locks(
        plan, depth, node, np.where(total > NEGLIGIBLE, positive / np.maximum(total, NEGLIGIBLE), 1 / actions)
    )


def _with_locks(plan: Plan, depth: int, node: int, chances: np.ndarray) -> np.ndarray:
    if (first := plan.streets[depth].nodes["first_lock"][node]) == NO_LOCK:
        return chances
    actions, runouts, hands = chances.shape
    locks = plan.locks[first : first + runouts * actions, :hands].reshape(runouts, actions, hands).swapaxes(0, 1)
    return np.where(locks == NO_LOCK, chances, locks)


def _reaches(plan: Plan, player: int, scores: np.ndarray) -> list[np.ndarray]:
    """By street. A node is filled only if it is a root or follows an action of the player."""
    found = [plan.players[player].weights[None, None]]
    for depth, street in enumerate(plan.streets):
        live = plan.live(depth, player)
        reach = np.empty((len(street.nodes), *live.shape))
        parents = [runout.parent for runout in plan.runouts[depth]]
        reach[street.lines["first_node"]] = found[-1][street.lines["reach"][:, player]][:, parents] * live
        for node, children, _ in decisions(plan, depth, player):
            reach[children] = reach[street.nodes["reach"][node, player]] * strategy_of(plan, depth, node, scores)
        found.append(reach)
    return found[1:]


def decisions(plan: Plan, depth: int, *players: int) -> list[tuple[int, slice, slice]]:
    """(node, its children, its rows), parents first."""
    nodes = plan.streets[depth].nodes[["kind", "first_child", "actions", "first_row"]].tolist()
    return [
        (node, slice(child, child + actions), slice(row, row + actions))
        for node, (kind, child, actions, row) in enumerate(nodes)
        if kind in players
    ]


class NumpyKernels:
    spots_per_batch = 1

    def load(self, plans: Iterable[Plan]) -> Iterator["NumpyTables"]:
        for plan in plans:
            with reserved(_MEMORY_OVER_TABLES * table_bytes(plan)):
                yield NumpyTables(plan)


class NumpyTables:
    def __init__(self, plan: Plan) -> None:
        self.plans, self._plan = [plan], plan
        self._regrets, self._sums = np.zeros((2, plan.table_starts[-1]))
        # What the current play is in proportion to.
        self.scores = self._regrets.copy() if plan.predicts else self._regrets
        self._roots = [np.zeros(len(player.hands)) for player in plan.players]
        self._lists = [showdown_lists(plan, player) for player in (0, 1)]

    def run(self, steps: np.ndarray, spots: Sequence[int]) -> list[list[np.ndarray]]:
        for step in steps:
            check_stop()
            self._roots[step["player"]] = self._pass(step)
        return [self._roots.copy()]

    def download(self, spot: int, end: int) -> tuple[np.ndarray, np.ndarray]:
        return self._regrets[:end], self._sums[:end]

    def _pass(self, step: np.void) -> np.ndarray:
        plan, player, training = self._plan, int(step["player"]), step["mode"] == TRAIN
        reach = _reaches(plan, 1 - player, self.scores if training else self._sums)
        by_line = np.empty(0)
        for depth in reversed(range(len(plan.streets))):
            if training:
                sums = plan.table(self._sums, depth, 1 - player)
                sums *= step["keep_sum"][int(plan.predicts)]
                for _, children, rows in decisions(plan, depth, 1 - player):
                    sums[:, rows] += reach[depth][children].swapaxes(0, 1)
            values = self._leaves(depth, player, reach[depth], by_line)
            self._back_up(depth, step, values)
            runouts = plan.runouts[depth]
            shares = np.array([[runout.chance] for runout in runouts]) * plan.live(depth, player)
            first_children = np.flatnonzero(np.diff([runout.parent for runout in runouts], prepend=-1))
            by_line = np.add.reduceat(values[plan.streets[depth].lines["first_node"]] * shares, first_children, axis=1)
        return by_line[0, 0]

    def _leaves(self, depth: int, player: int, reach: np.ndarray, by_line: np.ndarray) -> np.ndarray:
        plan, nodes = self._plan, self._plan.streets[depth].nodes
        values = np.empty((*reach.shape[:2], len(plan.players[player].hands)))
        ends, showdowns, deals = (np.isin(nodes["kind"], kinds) for kinds in ([FOLD, SHOWDOWN], SHOWDOWN, DEAL))
        source = nodes["reach"][:, 1 - player]
        faced = facing(plan, player, reach[source[ends]])
        values[ends] = nodes["losing"][ends, player, None, None] * faced
        if showdowns.any():
            wins = beaten(
                plan, player, self._lists[player], reach[source[showdowns]], faced[showdowns[ends]], slice(None)
            )
            values[showdowns] += nodes["stake"][showdowns, None, None] * wins
        else:
            values[deals] = by_line

        # A card stands for its twins once the values of twin hands are averaged. It also keeps their play the same.
        leaves = np.flatnonzero(ends | deals)
        symmetries = np.array([plan.symmetries[runout.symmetry] for runout in plan.runouts[depth]])
        for number, first in enumerate(plan.first_twins[player]):
            if (first != np.arange(len(first))).any():
                cells = np.ix_(leaves, np.flatnonzero(symmetries == number))
                totals = np.zeros_like(values[cells])
                np.add.at(totals.T, first, values[cells].T)
                values[cells] = totals[..., first] / np.bincount(first)[first]
        return values

    def _back_up(self, depth: int, step: np.void, values: np.ndarray) -> None:
        plan, player, mode = self._plan, int(step["player"]), step["mode"]
        regrets, scores = (plan.table(each, depth, player) for each in (self._regrets, self.scores))
        for node, children, rows in reversed(decisions(plan, depth, 0, 1)):
            options = values[children]
            if plan.streets[depth].nodes["kind"][node] != player:
                values[node] = options.sum(axis=0)
                continue
            if mode == RESPOND:
                best = np.arange(len(options))[:, None, None] == options.argmax(axis=0)
                chances = _with_locks(plan, depth, node, best)
            else:
                chances = strategy_of(plan, depth, node, self.scores if mode == TRAIN else self._sums)
            values[node] = (chances * options).sum(axis=0)
            if mode == EVALUATE:
                regrets[:, rows] = options.swapaxes(0, 1)
            elif mode == TRAIN:
                gains = (options - values[node]).swapaxes(0, 1)
                regrets[:, rows] *= np.where(regrets[:, rows] > 0, step["keep_positive"], step["keep_negative"])
                regrets[:, rows] += gains - DRIFT
                if plan.predicts:
                    scores[:, rows] = np.maximum(regrets[:, rows], 0) + PREDICTION * gains
