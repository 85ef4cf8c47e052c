"""Solving queries. Those with the same rules and the same upcard share a call of the kernels, whatever their shoes."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache

import numpy as np

from cutcard.solver.blackjack.cards import OPENING_COUNT, OPENING_OF, PAIRS
from cutcard.solver.blackjack.kernels.interface import PLAY, TIE, HostKernels, Request, policy_page
from cutcard.solver.blackjack.parameters import RULE_COLUMNS
from cutcard.solver.blackjack.plan.decisions import (
    DEALT_ROOT,
    HIT,
    OPTION,
    ROOTS,
    UNBEATEN_ROOT,
    part_below,
)
from cutcard.solver.blackjack.plan.first_decision import SPLIT
from cutcard.solver.blackjack.plan.hands import unsplit_family
from cutcard.solver.blackjack.plan.split_weights import UNSPLIT_LAYERS
from cutcard.solver.blackjack.results import NO_ACTION
from cutcard.solver.blackjack.rules import hand_limits
from cutcard.solver.blackjack.shoes import counts_of
from cutcard.solver.blackjack.stages import Stages
from cutcard.solver.blackjack.strategy.fixed import strategies_of, strategy_keys
from cutcard.solver.blackjack.values.run_out import is_tiny, short_cells
from cutcard.solver.blackjack.values.splits import split_values
from cutcard.solver.core.cancel import check_stop
from cutcard.solver.core.columns import Columns, Pieces, distinct, equal_rows, take
from cutcard.solver.core.errors import blaming
from cutcard.solver.hand.options import ACTIONS, Hand, Offer, Options
from cutcard.solver.hand.parameters import first_ranks

# A multiple of the CPU's lanes, and few enough for each query's options to have the place of a two-card hand's.
_QUERIES_PER_REQUEST = 48


def _by_rules(cases: Columns) -> list[np.ndarray]:
    return equal_rows(*(cases[name] for name in RULE_COLUMNS), strategy_keys(cases)[1])


def check_hands(cases: Columns, outputs: Collection[str]) -> None:
    for rows in _by_rules(cases):
        options, some = Options(take(cases, rows[:1])), take(cases, rows)
        for row in distinct(*(some[name] for name in ("hand", "after_split", "free_bet", "doubled")))[0].tolist():
            with blaming(int(rows[row])):
                options.offered_to(Hand.of(some, row))


@dataclass(frozen=True)
class HandSolver:
    kernels: HostKernels
    # Among more queries, more are alike, and so need the same few hands.
    groups_per_batch = 2048

    def solve(self, cases: Columns, outputs: Collection[str]) -> Pieces:
        for rows in _by_rules(cases):
            values = _Queries(self.kernels, take(cases, rows)).values(
                not {"split_ev", "best_action"}.isdisjoint(outputs)
            )
            results = {f"{action}_ev": own for action, own in zip(ACTIONS, values.T, strict=True)}
            yield rows, results | {"best_action": _best_actions(values)}


def _best_actions(values: np.ndarray) -> np.ndarray:
    """The first of equally good ones. Infinity stands for a value that is not known, and is then made NaN."""
    is_unknown = np.isinf(values)
    values[is_unknown] = np.nan
    best = np.argmax(values >= np.fmax.reduce(values, axis=1, keepdims=True) - TIE, axis=1)
    return np.where(is_unknown.any(axis=1), NO_ACTION, best).astype(np.int8)


class _Queries:
    """Under one set of rules and one strategy."""

    def __init__(self, kernels: HostKernels, cases: Columns) -> None:
        self._kernels = kernels
        self._options = Options(take(cases, np.zeros(1, int)))
        self._fixed = strategies_of(cases).plays
        self._hands = [Hand.of(cases, row) for row in range(len(cases["hand"]))]
        self._upcards = first_ranks(cases["upcard"])
        self._offers: list[Offer] = [*map(cache(self._options.offered_to), self._hands)]
        # A split hand is on its own at a table with one pair card gone, and room for one hand fewer.
        self._pairs, is_split = first_ranks(cases["hand"]), cases["after_split"]
        shoes = (cases["shoe"] - (self._pairs[:, None] == np.arange(10)) * is_split[:, None]).clip(min=0)
        methods = np.where(is_split, "exact", cases["split_method"])
        self._cases = cases | {"shoe": shoes, "max_hands": cases["max_hands"] - is_split, "split_method": methods}

    def values(self, with_splits: bool) -> np.ndarray:
        """[case, action]: NaN where it is not allowed, and infinite where the shoe may run out."""
        cases, values = self._cases, np.empty((len(self._hands), len(ACTIONS)))
        for rows in equal_rows(self._upcards, np.where(cases["after_split"], self._pairs, -1)):
            rows = np.array(sorted(rows, key=lambda row: sorted(self._hands[row].cards)))
            for start in range(0, len(rows), _QUERIES_PER_REQUEST):
                part = rows[start : start + _QUERIES_PER_REQUEST]
                values[part] = self._without_splits(part)
        if with_splits and len(splitting := np.flatnonzero(values[:, SPLIT] == 0)):
            for rows in equal_rows(*(each[splitting] for each in (self._upcards, self._pairs, cases["after_split"]))):
                for part in np.array_split(splitting[rows], len(rows) // (2 * _QUERIES_PER_REQUEST) + 1):
                    values[part, SPLIT] = self._splits(part)
        for row in np.flatnonzero(is_tiny(cases)):
            hand = self._hands[row]
            short = short_cells(take(cases, np.array([row])))[0, :, OPENING_OF[hand.cards[:2]], self._upcards[row]]
            is_short = np.append(short, [False, False]) if len(hand.cards) == 2 else short[HIT]
            values[row, is_short & ~np.isnan(values[row])] = np.inf
        return values

    def _without_splits(self, rows: np.ndarray) -> np.ndarray:
        check_stop()
        hand, upcard, count = self._hands[rows[0]], int(self._upcards[rows[0]]), len(rows)
        roots, checked = np.zeros((ROOTS, OPENING_COUNT), OPTION), self._options.decision.checked[0, 0]
        roots[:, :count] = np.stack([self._offers[row].roots for row in rows], axis=1, dtype=OPTION)
        graph, numbers = part_below(self._options.graph, roots, self._options.origin(hand))
        plays, policies = np.zeros(count, PLAY), np.zeros((1, 10, len(numbers)), bool)
        plays["shoe"] = range(count)
        plays["policy"] = len(self._fixed) - 1
        plays["checked"] = checked @ (1 << np.arange(10))
        for play in self._fixed:
            policies[0] = play.policy[policy_page(hand.family, 0, play.reoptimised)][:, numbers]
        families = [(unsplit_family()._replace(openings=np.arange(count)), UNSPLIT_LAYERS)]
        counts, hit_soft_17 = counts_of(take(self._cases, rows)), bool(self._cases["hit_soft_17"][0])
        upcards, no_layers = range(upcard, upcard + 1), np.zeros((count, 0), bool)
        request = Request(counts, hit_soft_17, plays, families, [graph], policies, upcards, no_layers)
        returns = self._kernels.hand_tables(request)[np.arange(count), :, np.arange(count), upcard]
        weights = np.array([self._offers[row].weights[upcard, :, : graph.roots] for row in rows])
        played = returns[:, [UNBEATEN_ROOT if checked[upcard] else DEALT_ROOT]]
        sums = (weights * returns[:, None]).sum(axis=-1)
        return np.divide(sums, played, out=sums + np.inf, where=played > 0)

    def _splits(self, rows: np.ndarray) -> np.ndarray:
        """Of a pair, or of all the hands that come from resplitting this one."""
        check_stop()
        cases, everyone = take(self._cases, rows), np.arange(len(rows))
        pair, upcard = int(self._pairs[rows[0]]), int(self._upcards[rows[0]])
        fixed = strategies_of(cases)
        cases["max_hands"] = hand_limits(cases)[:, pair]
        stages = Stages(cases, fixed, only_cell=(pair, upcard))
        openings = stages.openings(self._kernels.hand_tables(stages.request), everyone)
        weights = stages.weights_of(everyone)
        # If this hand's bet is free, so are those of all that come from it.
        is_free = cases["free_bet"]
        weights[is_free] = weights[is_free].sum(axis=2, keepdims=True) * np.array([0, 1])[:, None, None]
        return (
            split_values(openings, everyone, cases, weights)[:, pair, upcard] / openings.played[:, PAIRS[pair], upcard]
        )
