"""Solving a batch of cases, each distinct stage once."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Protocol, cast, runtime_checkable

import numpy as np

from cutcard.solver.blackjack.kernels.interface import Kernels
from cutcard.solver.blackjack.parameters import RULE_COLUMNS
from cutcard.solver.blackjack.plan.options import MOST_GRAPHS, graphs_of
from cutcard.solver.blackjack.plan.split_weights import removals_reoptimised
from cutcard.solver.blackjack.results import FROM_HAND_TABLES, NET_WINS
from cutcard.solver.blackjack.routing import by_polynomial, dealer_kinds
from cutcard.solver.blackjack.shoes import counts_of
from cutcard.solver.blackjack.stages import Stages, best_plays
from cutcard.solver.blackjack.strategy.charts import ROWS, empty_chart
from cutcard.solver.blackjack.strategy.compiled import polynomial_of
from cutcard.solver.blackjack.strategy.fixed import strategies_of, strategy_keys
from cutcard.solver.blackjack.values.distribution import net_win_results
from cutcard.solver.blackjack.values.insurance import insurance_values
from cutcard.solver.blackjack.values.rounds import round_results
from cutcard.solver.blackjack.values.run_out import is_tiny, may_run_out, short_dealer
from cutcard.solver.blackjack.values.splits import split_values
from cutcard.solver.blackjack.values.wager import average_wager
from cutcard.solver.core.columns import Columns, Pieces, distinct, equal_rows, equals, rows_of, take

# A hand table takes about 100 kB, and 540 kB at most with one bet.
_PLAYS_PER_REQUEST = 1024
# A set of rules takes about 200 kB on a GPU.
_RULE_SETS_PER_REQUEST = 256
_CASES_PER_PIECE = 256
# This many fill the CPU's lanes. A distribution takes some tenths of a second, so more would delay saving.
_DISTRIBUTIONS_PER_PIECE = 16
# A polynomial is so cheap that its batch has this many shoes for each one of an ordinary batch.
_POLYNOMIAL_SHOES = 32
_OF_FIXED_PLAYS = frozenset({"average_wager", *NET_WINS})


@runtime_checkable
class FinishingKernels(Protocol):
    """A GPU solves shoes faster than their hand tables could be fetched and finished on the host."""

    shoes_per_warp: int

    def finish_rounds(self, stages: Stages, outputs: Collection[str]) -> tuple[np.ndarray, Columns]:
        """An order of the cases, and in it the player's results: for exact splits, in shoes that cannot run out."""


@dataclass(frozen=True)
class BlackjackSolver:
    kernels: Kernels

    @property
    def groups_per_batch(self) -> int:
        return self.kernels.shoes_per_batch

    def lanes(self, outputs: Collection[str]) -> int:
        # Where the host has most of the work, it matters more that every thread gets some.
        if isinstance(self.kernels, FinishingKernels) and _OF_FIXED_PLAYS.isdisjoint(outputs):
            return self.kernels.shoes_per_warp
        return 1

    def solve(self, cases: Columns, outputs: Collection[str]) -> Pieces:
        outputs = set(outputs)
        if outputs & {"removal_effect", *_OF_FIXED_PLAYS}:
            outputs.add("round_ev")
        kinds = dealer_kinds(cases)
        for kind in np.flatnonzero(np.bincount(kinds)):
            chosen = np.flatnonzero(kinds == kind)
            some = take(cases, chosen)
            for rows, results in self._player_results(some, outputs):
                for part, complete in self._completed(take(some, rows), results, outputs):
                    yield chosen[rows[part]], complete

    def _player_results(self, cases: Columns, outputs: set[str]) -> Pieces:
        """Solve for round_ev, and for the other results that come from the values of two-card hands."""
        if outputs.isdisjoint({"round_ev", *FROM_HAND_TABLES}):
            yield from ((rows, {}) for rows in _parts(np.arange(len(cases["shoe"])), _PLAYS_PER_REQUEST))
            return
        # How a case is solved depends on that case alone, so that its neighbours change none of its bits.
        compiled, on_device = by_polynomial(cases, outputs), np.zeros(len(cases["shoe"]), bool)
        if isinstance(self.kernels, FinishingKernels):
            on_device = ~compiled & equals(cases["split_method"], "exact") & ~is_tiny(cases)
        for rows in _parts(np.flatnonzero(compiled), _POLYNOMIAL_SHOES * self.groups_per_batch):
            yield rows, {"round_ev": self._evaluate(take(cases, rows))}

        need_splits = not outputs.isdisjoint({"round_ev", "split_ev", "best_action"})
        # Tables that stay on the device take no host memory, and the launcher fits them to the GPU's.
        for finishing, chosen in ((False, ~compiled & ~on_device), (True, on_device)):
            most_plays, indices = 2 * self.groups_per_batch if finishing else _PLAYS_PER_REQUEST, np.flatnonzero(chosen)
            parts = _by_rule_sets(cases, indices) if finishing else [indices]
            for rows in (rows for part in parts for rows in _requests(cases, part, most_plays)):
                some = take(cases, rows)
                stages = Stages(some, strategies_of(some), need_splits, every_pair="split_ev" in outputs)
                if finishing:
                    order, results = cast(FinishingKernels, self.kernels).finish_rounds(stages, outputs)
                    yield rows[order], results
                else:
                    pieces = _finish_on_host(stages, self.kernels.hand_tables(stages.request), some, outputs)
                    yield from ((rows[part], results) for part, results in pieces)

    def _evaluate(self, cases: Columns) -> np.ndarray:
        keys, of_case = strategy_keys(cases)
        values, counts = np.empty(len(of_case)), counts_of(cases)
        for place, key in enumerate(keys):
            values[of_case == place] = self.kernels.evaluate(polynomial_of(key), counts[of_case == place])
        return values

    def _completed(self, cases: Columns, results: Columns, outputs: set[str]) -> Pieces:
        """Add the results that do not come from the values of two-card hands."""
        everyone = np.arange(len(cases["shoe"]))
        if "dealer_prob" in outputs:
            sample, shoe_of = distinct(counts := counts_of(cases))
            joint = self.kernels.dealer_outcomes(counts[sample], bool(cases["hit_soft_17"][0]))
            by_case = _given_upcard(joint, counts[sample])[shoe_of]
            results["dealer_prob"] = np.where(short_dealer(cases)[:, :, None], np.nan, by_case)
        if "may_run_out" in outputs:
            results["may_run_out"] = may_run_out(cases)
        for name, rows in (("chart", slice(len(ROWS))), ("variant_chart", slice(len(ROWS), None))):
            if name in outputs:
                plays, of_case = strategies_of(cases)
                charts = [*(empty_chart() if play.chart is None else play.chart for play in plays), empty_chart()]
                results[name] = np.array(charts)[of_case, rows]
        if "removal_effect" in outputs:
            results["removal_effect"] = self._after_removals(cases) - results["round_ev"][:, None]
        if "insurance_ev" in outputs:
            results["insurance_ev"] = insurance_values(cases)
        if outputs.isdisjoint(_OF_FIXED_PLAYS):
            yield everyone, results
            return
        for part in _parts(everyone, _DISTRIBUTIONS_PER_PIECE):
            own = take(results, part)
            yield part, own | self._of_fixed_plays(take(cases, part), ~np.isnan(own["round_ev"]), outputs)

    def _of_fixed_plays(self, cases: Columns, has_value: np.ndarray, outputs: set[str]) -> Columns:
        """The results that need each case's strategy as a table."""
        host, count = self.kernels.on_host, len(has_value)
        plays = strategies_of(cases).by_row(np.arange(count))
        if optimal := [row for row in range(count) if row not in plays]:
            plays |= zip(optimal, best_plays(host, take(cases, np.array(optimal))), strict=True)
        labels = cases["net_win"][0] if "net_win" in cases else np.empty(0)
        chances, variances, exact = np.full((count, len(labels)), np.nan), np.full(count, np.nan), np.zeros(count, bool)
        wagers = np.full(count, np.nan)
        for row in np.flatnonzero(has_value).tolist():
            case = take(cases, np.array([row]))
            if outputs & NET_WINS:
                chances[row], variances[row], exact[row] = net_win_results(host, case, plays[row], labels)
            if "average_wager" in outputs:
                wagers[row] = average_wager(host, case, plays[row])
        return {"net_win_prob": chances, "round_variance": variances, "net_win_exact": exact, "average_wager": wagers}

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


def _parts(indices: np.ndarray, size: int) -> Iterator[np.ndarray]:
    return (indices[start : start + size] for start in range(0, len(indices), size))


def _by_rule_sets(cases: Columns, indices: np.ndarray) -> list[np.ndarray]:
    """Divide these cases into parts that have few enough sets of rules for a GPU's tables of their first decisions."""
    if not len(indices):
        return []
    part_of = distinct(*(rows_of(cases[name], indices) for name in RULE_COLUMNS))[1] // _RULE_SETS_PER_REQUEST
    return [indices[rows] for rows in equal_rows(part_of)]


def _requests(cases: Columns, indices: np.ndarray, most_plays: int) -> Iterator[np.ndarray]:
    """Divide these cases into parts of bounded memory. A shoe is divided only if it is played many ways."""
    if not len(indices):
        return
    some = take(cases, indices)
    graph_of = graphs_of(some)[1]
    if graph_of.max() >= MOST_GRAPHS:
        for part in range(graph_of.max() // MOST_GRAPHS + 1):
            yield from _requests(cases, indices[graph_of // MOST_GRAPHS == part], most_plays)
        return
    if len(indices) <= most_plays:
        yield indices
        return
    _, shoe_of = distinct(some["shoe"])
    sample, play_of = distinct(shoe_of, graph_of, removals_reoptimised(some), strategy_keys(some)[1])
    plays = np.bincount(shoe_of[sample])
    last_play = np.where(plays[shoe_of] > most_plays, play_of, np.cumsum(plays)[shoe_of] - 1)
    for part in np.unique(last_play // most_plays):
        yield indices[last_play // most_plays == part]


def _finish_on_host(stages: Stages, tables: np.ndarray, cases: Columns, outputs: set[str]) -> Pieces:
    for piece in _parts(np.argsort(stages.rule_set_of, kind="stable"), _CASES_PER_PIECE):
        some, (sample, rule_set) = take(cases, piece), stages.rule_sets(piece)
        openings = stages.openings(tables, sample, layers := stages.layers_of(piece))
        split = (
            split_values(openings, rule_set, some, stages.weights_of(piece)[:, layers])
            if stages.need_splits
            else np.zeros((1, 10, 10))
        )
        first_actions = {row: play.first for row, play in stages.fixed.by_row(piece).items()}
        yield piece, round_results(openings, rule_set, split, some, outputs, first_actions)


def _given_upcard(joint: np.ndarray, counts: np.ndarray) -> np.ndarray:
    upcard_chance = (counts / counts.sum(axis=1, keepdims=True))[:, :, None]
    return joint / np.where(upcard_chance > 0, upcard_chance, np.nan)
