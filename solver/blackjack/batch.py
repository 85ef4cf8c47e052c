"""Solving a batch of cases, each distinct stage once."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from solver.blackjack import rules
from solver.blackjack.cards import ONE_DECK
from solver.blackjack.hand_plan import Family, split_family, unsplit_family
from solver.blackjack.kernels import PLAY, Kernels, Request
from solver.blackjack.openings import opening_values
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
        hit_soft_17 = bool(cases["hit_soft_17"][0])
        sample, shoe_of = _distinct(cases["shoe"])
        infinite = np.isinf(cases["decks"][sample])
        shoes = shoe_tables(np.where(infinite[:, None], ONE_DECK, cases["shoe"][sample]), infinite)

        sample, play_of = _distinct_plays(cases, shoe_of)
        plays = np.zeros(len(sample), PLAY)
        plays["shoe"], plays["charlie"] = shoe_of[sample], cases["charlie"][sample]
        plays["choosing"] = rules.removals_choosing(cases)[sample]

        need_hands, need_splits = not _NEED_HANDS.isdisjoint(outputs), not _NEED_SPLITS.isdisjoint(outputs)
        if need_hands:
            families = [(unsplit_family(), 1), *(_split_families(cases) if need_splits else [])]
            tables = self.kernels.hand_tables(Request(shoes, hit_soft_17, plays, families))
        if "dealer_prob" in outputs:
            dealer_prob = _given_upcard(self.kernels.dealer_outcomes(shoes, hit_soft_17), shoes)

        # Cases that differ only in surrender or in how split hands are summed share their two-card hands.
        _, rule_set_of = _distinct(
            play_of,
            rules.checked_upcards(cases),
            cases["double_after_split"],
            *(_codes(cases[name]) for name in ("double", "split_aces", "blackjack_pays")),
        )
        order = np.argsort(rule_set_of, kind="stable")
        for start in range(0, len(order), _CASES_PER_PIECE):
            piece = order[start : start + _CASES_PER_PIECE]
            some = _take(cases, piece)
            results = {}
            if need_hands:
                sample, rule_set = _distinct(rule_set_of[piece])
                their_shoes = shoes[shoe_of[piece[sample]]]
                openings = opening_values(tables[play_of[piece[sample]]], their_shoes, _take(some, sample))
                split = split_values(openings, their_shoes, rule_set, some) if need_splits else np.empty(0)
                results = round_results(openings, rule_set, split, some, outputs)
            if "dealer_prob" in outputs:
                results["dealer_prob"] = np.where(short_dealer(some)[:, :, None], np.nan, dealer_prob[shoe_of[piece]])
            if "may_run_out" in outputs:
                results["may_run_out"] = may_run_out(some)
            yield piece, results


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
