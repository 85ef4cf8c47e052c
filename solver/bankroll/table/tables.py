"""Whole chips by table. One table answers every bankroll and every smaller deck under the same rules."""

from collections.abc import Iterable, Iterator
from itertools import tee
from math import comb
from typing import Protocol

import numpy as np

from cutcard.gpu_kernels.bankroll.layout import GAIN, MOVE, RUIN, VALUE, VARIANCE
from cutcard.solver.bankroll.policy import Policy, policy_of_runs
from cutcard.solver.bankroll.rules import Rules
from cutcard.solver.bankroll.solution import ANSWER, Solved
from cutcard.solver.bankroll.table.plan import (
    Layer,
    StakeTable,
    as_value,
    check_shape,
    plainly_fits,
    plan_table,
    shape_of,
)
from cutcard.solver.betting.tables import TooLargeError


class Kernels(Protocol):
    tables_per_batch: int

    def fill(self, tables: Iterable[StakeTable]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each table in turn: the answers to its queries, and the moves that it keeps."""


def check(rules: Rules, starts: np.ndarray, keep: bool) -> None:
    if not plainly_fits(rules, starts):
        check_shape(rules, shape_of(rules, starts), keep)


def solve(
    kernels: Kernels, groups: Iterable[tuple[Rules, np.ndarray, np.ndarray]], keep: bool, with_moments: bool
) -> Iterator[tuple[Rules, Solved]]:
    """`groups` are (rules, indices, starts). The kernels get all the tables, so that a GPU can take many at once."""
    planned, for_kernels = tee(
        (rules, indices[which], starts[which], table._replace(with_moments=with_moments or rules.objective == "mean"))
        for rules, indices, starts in groups
        for which, table in _tables(rules, starts, np.arange(len(starts)), keep)
    )
    for (rules, indices, starts, table), filled in zip(
        planned, kernels.fill(each[-1] for each in for_kernels), strict=True
    ):
        yield rules, _solved(rules, indices, starts, table, *filled)


def _tables(rules: Rules, starts: np.ndarray, which: np.ndarray, keep: bool) -> Iterator[tuple[np.ndarray, StakeTable]]:
    """One table, unless it would be too large, or the bankrolls are so far apart that they share no wealth."""
    if len(which) == 1:
        check(rules, start := starts[which], keep)
        yield which, plan_table(rules, start, shape_of(rules, start), keep)
        return
    cards, bankrolls = starts["red"][which] + starts["black"][which], starts["bankroll"][which]
    by_cards, by_bankroll = which[np.argsort(cards, kind="stable")], np.lexsort((starts["red"][which], bankrolls))
    reach = (cards.max() + 1) * min(rules.max_bet, rules.target) * float(1 + rules.payout)
    ends = np.flatnonzero(np.diff(bankrolls[by_bankroll]) > reach) + 1
    if not len(ends):
        shape = shape_of(rules, starts[by_cards])
        try:
            check_shape(rules, shape, keep)
        except TooLargeError:
            ends = np.array([len(which) // 2])
        else:
            yield by_cards, plan_table(rules, starts[by_cards], shape, keep)
            return
    for part in np.split(which[by_bankroll], ends):
        yield from _tables(rules, starts, part, keep)


def _solved(
    rules: Rules, indices: np.ndarray, starts: np.ndarray, table: StakeTable, found: np.ndarray, moves: np.ndarray
) -> Solved:
    answers = np.zeros(len(starts), ANSWER)
    answers["mean"] = answers["value"] = starts["bankroll"] + found[:, GAIN]
    answers["variance"] = found[:, VARIANCE]
    answers["ruin_prob"] = found[:, RUIN]
    answers["first_move"] = found[:, MOVE]
    if rules.objective != "mean":
        decks = table.queries[["cards", "red"]].tolist()
        orders = {deck: as_value(comb(*deck)) for deck in set(decks)}
        answers["value"] = found[:, VALUE] / [orders[deck] for deck in decks]
    return Solved(indices, answers, lambda index: _policy(rules, starts[[index]], table, moves))


def _policy(rules: Rules, start: np.ndarray, table: StakeTable, moves: np.ndarray) -> Policy:
    """The part of the table that one start can reach."""
    runs = []
    for cards, own in list(enumerate(map(Layer._make, shape_of(rules, start).layers)))[: rules.cut : -1]:
        first_red, _, low, width, _, _, first_kept = table.layers[cards].tolist()
        for red in range(own.first_red, own.first_red + own.states):
            first = first_kept + (red - first_red) * width + own.low - low
            runs.append(
                (red, cards - red, own.low, moves[first : first + own.width], own.low + own.width >= rules.target)
            )
    return policy_of_runs(runs)
