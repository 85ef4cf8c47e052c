"""Solving a batch of cases, each distinct stage once."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Protocol, cast, runtime_checkable

import numpy as np

from cutcard.solver.blackjack import rules
from cutcard.solver.blackjack.cards import ACE, TEN
from cutcard.solver.blackjack.kernels.interface import Kernels
from cutcard.solver.blackjack.parameters import RULE_NAMES
from cutcard.solver.blackjack.shoes import drawn_from
from cutcard.solver.blackjack.stages import Stages, codes, distinct, take
from cutcard.solver.blackjack.strategy.charts import ROWS
from cutcard.solver.blackjack.strategy.fixed import FixedPlay, best_play
from cutcard.solver.blackjack.values.distribution import net_win_results
from cutcard.solver.blackjack.values.rounds import round_results
from cutcard.solver.blackjack.values.run_out import is_tiny, may_run_out, short_dealer
from cutcard.solver.blackjack.values.splits import split_values
from cutcard.solver.core.game import Columns

_NET_WINS = ("net_win_prob", "round_variance", "net_win_exact")
_NEED_ROUND = {"round_ev", "removal_effect", *_NET_WINS}
_NEED_SPLITS = _NEED_ROUND | {"split_ev", "best_action"}
_NEED_HANDS = _NEED_SPLITS | {"stand_ev", "hit_ev", "double_ev"}
# A hand table takes 130 kB with four hands, and 330 kB with eight.
_PLAYS_PER_REQUEST = 1024
_CASES_PER_PIECE = 128
_NO_CHART = np.full((len(ROWS), 10), -1, np.int8)


@runtime_checkable
class FinishingKernels(Protocol):
    """A GPU solves shoes faster than their hand tables could be fetched and finished on the host."""

    def finish_rounds(self, stages: Stages, cases: Columns, outputs: Collection[str]) -> tuple[np.ndarray, Columns]:
        """An order of the cases, and in it the player's results: for exact splits, in shoes that cannot run out."""


@dataclass(frozen=True)
class BlackjackSolver:
    kernels: Kernels

    @property
    def groups_per_batch(self) -> int:
        return self.kernels.shoes_per_batch

    def solve(self, cases: Columns, outputs: Collection[str]) -> Iterator[tuple[np.ndarray, Columns]]:
        outputs = {*outputs, *["round_ev"] * (not _NEED_ROUND.isdisjoint(outputs))}
        # Where a case is finished depends on that case alone, so that its neighbours change none of its bits.
        on_device = np.zeros(len(cases["shoe"]), bool)
        if isinstance(self.kernels, FinishingKernels) and outputs & _NEED_HANDS and outputs.isdisjoint(_NET_WINS):
            on_device = (cases["split_method"] == "exact") & ~is_tiny(cases)
        # Tables that stay on the device take no host memory, and the launcher fits them to the GPU's.
        for finishing, most_plays in ((False, _PLAYS_PER_REQUEST), (True, self.groups_per_batch)):
            chosen = np.flatnonzero(on_device == finishing)
            for indices in (chosen[part] for part in _requests(take(cases, chosen), most_plays)):
                for piece, results in self._solve_request(take(cases, indices), outputs, finishing):
                    yield indices[piece], results

    def _solve_request(
        self, cases: Columns, outputs: set[str], on_device: bool
    ) -> Iterator[tuple[np.ndarray, Columns]]:
        need_hands, need_splits = bool(_NEED_HANDS & outputs), bool(_NEED_SPLITS & outputs)
        stages = Stages(self.kernels, cases, need_splits, every_pair="split_ev" in outputs)
        if "dealer_prob" in outputs:
            dealer_prob = _given_upcard(self.kernels.dealer_outcomes(stages.counts, stages.hit_soft_17), stages.counts)
        if "removal_effect" in outputs:
            after_removal = self._after_removals(cases)

        # A distribution takes about a second, so each is saved as it comes.
        order, size = np.argsort(stages.rule_set_of, kind="stable"), 1 if outputs & {*_NET_WINS} else _CASES_PER_PIECE
        finished: Columns = {}
        if on_device:
            order, finished = cast(FinishingKernels, self.kernels).finish_rounds(stages, cases, outputs)
            size = len(order)
        for start in range(0, len(order), size):
            piece = order[start : start + size]
            some, fixed = take(cases, piece), [stages.fixed[index] for index in piece.tolist()]
            results = dict(finished)
            if need_hands and not on_device:
                sample, rule_set = stages.rule_sets(piece)
                openings, their_shoes = stages.openings(sample), stages.shoes[stages.shoe_of[sample]]
                split = split_values(openings, their_shoes, rule_set, some) if need_splits else np.zeros((1, 10, 10))
                results = round_results(openings, rule_set, split, some, outputs, stages.first_actions(piece))
            if "dealer_prob" in outputs:
                by_case = dealer_prob[stages.shoe_of[piece]]
                results["dealer_prob"] = np.where(short_dealer(some)[:, :, None], np.nan, by_case)
            if "may_run_out" in outputs:
                results["may_run_out"] = may_run_out(some)
            if "chart" in outputs:
                results["chart"] = np.array(
                    [_NO_CHART if not play or play.chart is None else play.chart for play in fixed]
                )
            if "removal_effect" in outputs:
                results["removal_effect"] = after_removal[piece] - results["round_ev"][:, None]
            if "insurance_ev" in outputs:
                results["insurance_ev"] = _insurance(some["shoe"])
            if outputs & {*_NET_WINS}:
                results |= _net_wins(some, fixed[0], results["round_ev"][0])
            yield piece, results

    def _after_removals(self, cases: Columns) -> np.ndarray:
        """[case, rank]: the value of a round with one card gone. The infinite deck stays as it is."""
        shoes = cases["shoe"]
        infinite, values = ~shoes.any(axis=1, keepdims=True), np.full(shoes.shape, np.nan)
        case, rank = np.nonzero(infinite | ((shoes > 0) & (shoes.sum(axis=1, keepdims=True) > 1)))
        smaller = take(cases, case)
        smaller["shoe"] = np.maximum(smaller["shoe"] - np.eye(10, dtype=shoes.dtype)[rank], 0)
        for rows, results in self.solve(smaller, ["round_ev"]):
            values[case[rows], rank[rows]] = results["round_ev"]
        return values


def _requests(cases: Columns, most_plays: int) -> Iterator[np.ndarray]:
    """The cases in parts of one dealer's rule and bounded memory. A shoe is divided only if it is played many ways."""
    for hit_soft_17 in (False, True):
        if len(indices := np.flatnonzero(cases["hit_soft_17"] == hit_soft_17)):
            some = take(cases, indices)
            keys = [some["shoe"], some["charlie"], rules.removals_choosing(some)]
            if (fixed := some["strategy"] != "optimal").any():
                names = ("strategy", "chart_codes", *RULE_NAMES)
                keys += [some["full_shoe"] * fixed[:, None], *((codes(some[name]) + 1) * fixed for name in names)]
            (_, shoe_of), (sample, play_of) = distinct(some["shoe"]), distinct(*keys)
            plays = np.bincount(shoe_of[sample])
            last_play = np.where(plays[shoe_of] > most_plays, play_of, np.cumsum(plays)[shoe_of] - 1)
            for part in np.unique(last_play // most_plays):
                yield indices[last_play // most_plays == part]


def _given_upcard(joint: np.ndarray, counts: np.ndarray) -> np.ndarray:
    counts = drawn_from(counts)
    upcard_chance = (counts / counts.sum(axis=1, keepdims=True))[:, :, None]
    return joint / np.where(upcard_chance > 0, upcard_chance, np.nan)


def _insurance(shoes: np.ndarray) -> np.ndarray:
    """It pays 2 to 1 if the hole card is a ten."""
    finite = shoes.sum(axis=1) > 0
    shoes = drawn_from(shoes)
    others = shoes.sum(axis=1) - finite
    return np.where((shoes[:, ACE] > 0) & (others > 0), 3 * shoes[:, TEN] / np.maximum(others, 1) - 1, np.nan)


def _net_wins(case: Columns, play: FixedPlay | None, round_ev: float) -> Columns:
    labels = case.get("net_win", np.empty((1, 0)))[0]
    found = np.full(len(labels), np.nan), np.nan, False
    if not np.isnan(round_ev):
        found = net_win_results(case, play or best_play(case), labels)
    return {name: np.array([value]) for name, value in zip(_NET_WINS, found, strict=True)}
