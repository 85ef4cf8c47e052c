"""The distinct work of some cases that have one soft-17 rule."""

import math
from functools import cached_property

import numpy as np

from cutcard.solver.blackjack import rules
from cutcard.solver.blackjack.cards import PAIRS, TEN
from cutcard.solver.blackjack.kernels.interface import PLAY, Kernels, Request
from cutcard.solver.blackjack.plan.hands import Family, split_family, unsplit_family
from cutcard.solver.blackjack.shoes import tables_of_shoes
from cutcard.solver.blackjack.strategy.charts import SPLIT
from cutcard.solver.blackjack.strategy.fixed import fixed_plays
from cutcard.solver.blackjack.values.openings import Openings, opening_values
from cutcard.solver.core.game import Columns


class Stages:
    def __init__(self, kernels: Kernels, cases: Columns, need_splits: bool = True, every_pair: bool = True) -> None:
        """Without `every_pair`, the pairs that no fixed strategy splits are left out."""
        self._kernels, self._cases, self.need_splits, self._every_pair = kernels, cases, need_splits, every_pair
        self._solved: np.ndarray | None = None
        self.hit_soft_17 = bool(cases["hit_soft_17"][0])
        sample, self.shoe_of = distinct(cases["shoe"])
        self.counts = cases["shoe"][sample]

        self.fixed = fixed_plays(cases)
        self.distinct_fixed = [play for play in dict.fromkeys(self.fixed) if play]
        first_layers = np.cumsum([0, *(len(play.hits) for play in self.distinct_fixed)]).tolist()
        starts = dict(zip([None, *self.distinct_fixed], [-1, *first_layers], strict=False))
        policy = np.array([starts[play] for play in self.fixed])
        choosing = np.where(
            policy < 0, rules.removals_choosing(cases), [play.choosing if play else 0 for play in self.fixed]
        )

        sample, self.play_of = distinct(self.shoe_of, cases["charlie"], choosing, policy + 1)
        self._plays = np.zeros(len(sample), PLAY)
        self._plays["shoe"], self._plays["charlie"] = self.shoe_of[sample], cases["charlie"][sample]
        self._plays["choosing"], self._plays["policy"] = choosing[sample], policy[sample]

        # Cases that differ only in surrender or in how split hands are summed share their two-card hands.
        _, self.rule_set_of = distinct(
            self.play_of,
            rules.checked_upcards(cases),
            cases["double_after_split"],
            *(codes(cases[name]) for name in ("double", "split_aces", "blackjack_pays")),
        )

    @cached_property
    def shoes(self) -> np.ndarray:
        return tables_of_shoes(self.counts)

    def request(self, families: list[tuple[Family, int]]) -> Request:
        layers = [play.hits for play in self.distinct_fixed] or [np.zeros((1, 10, len(unsplit_family().hands)), bool)]
        return Request(self.counts, self.hit_soft_17, self._plays, families, np.concatenate(layers))

    def whole_request(self) -> Request:
        return self.request([(unsplit_family(), 1), *self._split_families()])

    def rule_sets(self, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """One of these cases for each distinct set of two-card hands, and each case's place among those."""
        sample, rule_set = distinct(self.rule_set_of[indices])
        return indices[sample], rule_set

    def openings(self, indices: np.ndarray) -> Openings:
        if self._solved is None:
            self._solved = self._kernels.hand_tables(self.whole_request())
        tables, shoes = self._solved[self.play_of[indices]], self.shoes[self.shoe_of[indices]]
        fixed = {row: play.after_split for row, index in enumerate(indices.tolist()) if (play := self.fixed[index])}
        return opening_values(tables, shoes, take(self._cases, indices), fixed)

    def first_actions(self, indices: np.ndarray) -> dict[int, np.ndarray]:
        """For those of these cases whose strategy is fixed."""
        return {row: play.first for row, index in enumerate(indices.tolist()) if (play := self.fixed[index])}

    def _split_families(self) -> list[tuple[Family, int]]:
        removals = rules.removals_needed(self._cases).max(axis=0) * self.need_splits
        if not self._every_pair and all(self.fixed):
            split = np.any([(play.first[PAIRS] == SPLIT).any(axis=1) for play in self.distinct_fixed], axis=0)
            # A hand table is as large as its families need, so one with every removal is kept.
            removals *= split | (np.arange(10) == TEN)
        may_draw = np.logical_or.reduce(rules.split_may_hit(self._cases)).tolist()
        return [(split_family(rank, may_draw[rank]), int(removals[rank])) for rank in range(10) if removals[rank]]


def distinct(*keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A case for each distinct row of the keys (whole, from 0), in rising order; and each case's place among those."""
    rows = np.column_stack(keys)
    sizes = [most + 1 for most in rows.max(axis=0).tolist()]
    if math.prod(sizes) < 2**63:  # numbers sort several times faster than rows do
        packed = rows @ np.cumprod([1, *sizes[:0:-1]])[::-1]
    else:
        packed = rows.astype(">u4", order="C").view(f"V{4 * len(sizes)}").ravel()
    _, sample, place = np.unique(packed, return_index=True, return_inverse=True)
    return sample, place


def codes(values: np.ndarray) -> np.ndarray:
    if (values == values[0]).all():  # sorting text is slow
        return np.zeros(len(values), np.intp)
    return np.unique(values, return_inverse=True)[1]


def take(cases: Columns, indices: np.ndarray) -> Columns:
    if len(indices) == len(cases["shoe"]) and (indices == np.arange(len(indices))).all():
        return dict(cases)
    return {name: column.take(indices, axis=0) for name, column in cases.items()}
