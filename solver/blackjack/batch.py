"""Solving a batch of cases, each distinct stage once."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from solver.blackjack import rules
from solver.blackjack.cards import ONE_DECK
from solver.blackjack.hand_plan import Family, split_family, unsplit_family
from solver.blackjack.kernels import PLAY, Kernels, Request
from solver.blackjack.openings import Openings, opening_values
from solver.blackjack.rounds import round_results
from solver.blackjack.run_out import may_run_out, short_dealer
from solver.blackjack.shoes import ALL_RANKS, shoe_tables
from solver.blackjack.splits import split_values
from solver.game import Columns

_NEED_SPLITS = {"round_ev", "split_ev", "best_action"}
_NEED_HANDS = _NEED_SPLITS | {"stand_ev", "hit_ev", "double_ev"}
# A hand table takes 130 kB with four hands, and 330 kB with eight.
_PLAYS_PER_REQUEST = 1024
_CASES_PER_PIECE = 128


@dataclass(frozen=True)
class BlackjackSolver:
    kernels: Kernels

    @property
    def groups_per_batch(self) -> int:
        return self.kernels.shoes_per_batch

    def solve(self, cases: Columns, outputs: Collection[str]) -> Iterator[tuple[np.ndarray, Columns]]:
        for indices in _requests(cases):
            for piece, results in self._solve_request(_take(cases, indices), outputs):
                yield indices[piece], results

    def _solve_request(self, cases: Columns, outputs: Collection[str]) -> Iterator[tuple[np.ndarray, Columns]]:
        need_hands, need_splits = not _NEED_HANDS.isdisjoint(outputs), not _NEED_SPLITS.isdisjoint(outputs)
        stages = Stages(self.kernels, cases, need_splits)
        if "dealer_prob" in outputs:
            dealer_prob = _given_upcard(self.kernels.dealer_outcomes(stages.shoes, stages.hit_soft_17), stages.shoes)

        order = np.argsort(stages.rule_set_of, kind="stable")
        for start in range(0, len(order), _CASES_PER_PIECE):
            piece = order[start : start + _CASES_PER_PIECE]
            some = _take(cases, piece)
            results = {}
            if need_hands:
                sample, rule_set = stages.rule_sets(piece)
                openings, their_shoes = stages.openings(sample), stages.shoes[stages.shoe_of[sample]]
                split = split_values(openings, their_shoes, rule_set, some) if need_splits else np.empty(0)
                results = round_results(openings, rule_set, split, some, outputs)
            if "dealer_prob" in outputs:
                by_case = dealer_prob[stages.shoe_of[piece]]
                results["dealer_prob"] = np.where(short_dealer(some)[:, :, None], np.nan, by_case)
            if "may_run_out" in outputs:
                results["may_run_out"] = may_run_out(some)
            yield piece, results


class Stages:
    """The distinct work of some cases that have one soft-17 rule."""

    def __init__(self, kernels: Kernels, cases: Columns, need_splits: bool = True) -> None:
        self._kernels, self._cases, self._need_splits = kernels, cases, need_splits
        self._solved: np.ndarray | None = None
        self.hit_soft_17 = bool(cases["hit_soft_17"][0])
        sample, self.shoe_of = _distinct(cases["shoe"])
        infinite = np.isinf(cases["decks"][sample])
        self.shoes = shoe_tables(np.where(infinite[:, None], ONE_DECK, cases["shoe"][sample]), infinite)

        sample, self._play_of = _distinct_plays(cases, self.shoe_of)
        self._plays = np.zeros(len(sample), PLAY)
        self._plays["shoe"], self._plays["charlie"] = self.shoe_of[sample], cases["charlie"][sample]
        self._plays["choosing"] = rules.removals_choosing(cases)[sample]

        # Cases that differ only in surrender or in how split hands are summed share their two-card hands.
        _, self.rule_set_of = _distinct(
            self._play_of,
            rules.checked_upcards(cases),
            cases["double_after_split"],
            *(_codes(cases[name]) for name in ("double", "split_aces", "blackjack_pays")),
        )

    def request(self, families: list[tuple[Family, int]]) -> Request:
        return Request(self.shoes, self.hit_soft_17, self._plays, families)

    def rule_sets(self, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """One of these cases for each distinct set of two-card hands, and each case's place among those."""
        sample, rule_set = _distinct(self.rule_set_of[indices])
        return indices[sample], rule_set

    def openings(self, indices: np.ndarray) -> Openings:
        tables, shoes = self._tables[self._play_of[indices]], self.shoes[self.shoe_of[indices]]
        return opening_values(tables, shoes, _take(self._cases, indices))

    @property
    def _tables(self) -> np.ndarray:
        # Before Python 3.12, a cached_property would make all threads take turns here.
        if self._solved is None:
            families = [(unsplit_family(), 1), *(_split_families(self._cases) if self._need_splits else [])]
            self._solved = self._kernels.hand_tables(self.request(families))
        return self._solved


def _requests(cases: Columns) -> Iterator[np.ndarray]:
    """The cases in parts of one dealer's rule and bounded memory; a shoe is never divided between two."""
    for hit_soft_17 in (False, True):
        if len(indices := np.flatnonzero(cases["hit_soft_17"] == hit_soft_17)):
            some = _take(cases, indices)
            _, shoe_of = _distinct(some["shoe"])
            sample, _ = _distinct_plays(some, shoe_of)
            part_of_shoe = (np.cumsum(np.bincount(shoe_of[sample])) - 1) // _PLAYS_PER_REQUEST
            for part in np.unique(part_of_shoe):
                yield indices[part_of_shoe[shoe_of] == part]


def _distinct_plays(cases: Columns, shoe_of: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return _distinct(shoe_of, cases["charlie"], rules.removals_choosing(cases))


def _split_families(cases: Columns) -> list[tuple[Family, int]]:
    removals = rules.removals_needed(cases).max(axis=0).tolist()
    may_draw = np.logical_or.reduce(rules.split_may_hit(cases)).tolist()
    return [(split_family(rank, may_draw[rank]), removals[rank]) for rank in range(10) if removals[rank]]


def _given_upcard(joint: np.ndarray, shoes: np.ndarray) -> np.ndarray:
    upcard_chance = (shoes["left"][:, :10, 0] / shoes["left"][:, ALL_RANKS, :1])[:, :, None]
    return joint / np.where(upcard_chance > 0, upcard_chance, np.nan)


def _distinct(*keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One case for each distinct row of the whole-number keys, in rising order; and each case's place among those."""
    rows = np.column_stack(keys).astype(">u4", order="C")
    _, sample, place = np.unique(rows.view(f"V{rows[0].nbytes}").ravel(), return_index=True, return_inverse=True)
    return sample, place


def _codes(values: np.ndarray) -> np.ndarray:
    return np.unique(values, return_inverse=True)[1]


def _take(cases: Columns, indices: np.ndarray) -> Columns:
    return {name: column[indices] for name, column in cases.items()}
