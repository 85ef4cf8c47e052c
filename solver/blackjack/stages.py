"""The distinct work of some cases that have the same dealer: one rule for soft 17, and one for 22."""

from functools import cached_property

import numpy as np

from cutcard.solver.blackjack import rules
from cutcard.solver.blackjack.cards import OPENING_COUNT, PAIRS
from cutcard.solver.blackjack.kernels.interface import PLAY, SLOTS_PER_LAYER, HostKernels, Request
from cutcard.solver.blackjack.parameters import RULE_COLUMNS, TWO_CARD_COLUMNS
from cutcard.solver.blackjack.plan.decisions import PLAYED
from cutcard.solver.blackjack.plan.first_decision import SPLIT, FirstDecision
from cutcard.solver.blackjack.plan.hands import split_family, unsplit_family
from cutcard.solver.blackjack.plan.options import decision_graph, graphs_of
from cutcard.solver.blackjack.plan.split_weights import (
    UNSPLIT_LAYERS,
    Split,
    layers_for,
    removals_needed,
    removals_reoptimised,
)
from cutcard.solver.blackjack.shoes import counts_of
from cutcard.solver.blackjack.strategy.play import FixedPlay, Strategies
from cutcard.solver.blackjack.values.openings import Openings, opening_values
from cutcard.solver.blackjack.values.rounds import first_decisions, reported_actions
from cutcard.solver.blackjack.values.splits import split_values
from cutcard.solver.core.columns import Columns, as_bytes, distinct, equals, take


class Stages:
    def __init__(
        self,
        cases: Columns,
        fixed: Strategies,
        need_splits: bool = True,
        every_pair: bool = True,
        every_removal: bool = False,
        only_cell: tuple[int, int] | None = None,
    ) -> None:
        """Without `every_pair`, the pairs that no fixed strategy splits are left out.

        With `every_removal`, each is a layer of its own in the hand tables. With `only_cell`, a pair and an upcard, no
        other pair is split and no other upcard is solved.
        """
        self.cases, self.fixed, self.need_splits = cases, fixed, need_splits
        self.hit_soft_17 = bool(cases["hit_soft_17"][0])
        counts = counts_of(cases)
        sample, self.shoe_of = distinct(counts)
        self.counts = counts.take(sample, axis=0)
        sample, self.rules_of = distinct(*(cases[name] for name in RULE_COLUMNS), fixed.of_case)
        # A case for each distinct set of rules and strategy; and that strategy's place.
        self.rules, self.fixed_of_rules = take(cases, sample), fixed.of_case[sample]

        graph_rules, graphs = graphs_of(self.rules)
        self.graphs = [*map(decision_graph, graph_rules)]
        styles = np.zeros(len(sample), PLAY)
        styles["graph"], styles["policy"], styles["reoptimised"] = graphs, -1, removals_reoptimised(self.rules)
        checks_matter = np.array([PLAYED in graph.sources for graph in self.graphs])[graphs]
        styles["checked"] = checks_matter * (rules.checked_upcards(self.rules) @ (1 << np.arange(10)))
        first_pages = np.cumsum([0, *(len(play.policy) for play in fixed.plays)])
        for row, play in fixed.by_row(sample).items():
            styles["reoptimised"][row], styles["policy"][row] = play.reoptimised, first_pages[self.fixed_of_rules[row]]

        removals = removals_needed(self.rules) * need_splits * (every_pair or self._pairs_split())
        self._upcards = range(only_cell[1], only_cell[1] + 1) if only_cell else range(10)
        if only_cell:
            removals = removals * (np.arange(10) == only_cell[0])
        is_exact = equals(self.rules["split_method"], "exact")
        self._plan_splits(removals, np.where(is_exact & (not every_removal), styles["reoptimised"], removals.max()))
        chooses = styles["policy"] < 0
        styles["reoptimised"][chooses] = np.minimum(styles["reoptimised"][chooses], self.split_weights.shape[1])
        _, style_of = distinct(styles["graph"], styles["reoptimised"], styles["policy"], styles["checked"])
        sample, self.play_of = distinct(self.shoe_of, style_of[self.rules_of])
        self._plays = styles.take(self.rules_of[sample])
        self._plays["shoe"] = self.shoe_of[sample]

    def _pairs_split(self) -> np.ndarray | bool:
        """[pair]: some case may split it."""
        if (self.fixed_of_rules < 0).any():
            return True
        return np.any([(play.first[:, PAIRS] == SPLIT).any(axis=(0, 2)) for play in self.fixed.plays], axis=0)

    def _plan_splits(self, removals: np.ndarray, kept_apart: np.ndarray) -> None:
        """Choose the families and their layers, and weigh those for each distinct way of splitting."""
        limits, free_splits = rules.hand_limits(self.rules), rules.free_splits(self.rules)
        columns = limits, free_splits, removals, np.minimum(kept_apart[:, None], removals)
        table = np.stack(columns, axis=-1, dtype=np.int8)
        sample, self.split_of_rules = distinct(as_bytes(table))
        by_pair = [layers_for(tuple(Split(*row) for row in own)) for own in table[sample].swapaxes(0, 1).tolist()]
        # [way of splitting, layer, the bet is free, pair, the second card is of the pair's rank]
        self.split_weights = np.zeros((len(sample), max(len(layers.mixes) for layers, _ in by_pair), 2, 10, 2))
        # A sweep of payouts may have a million sets of rules, but only a few differ in what a hand may do.
        may_draw = FirstDecision(take(self.rules, distinct(rules.hand_rules(self.rules)[1])[0])).split_may_draw()
        self._families = [(unsplit_family(), UNSPLIT_LAYERS)]
        for pair, (layers, weights) in enumerate(by_pair):
            self.split_weights[:, : len(layers.mixes), :, pair] = weights
            if len(layers.mixes):
                self._families.append((split_family(pair, bool(may_draw[:, pair].any())), layers))
        # [way of splitting, layer]. In a sweep of rules, the other layers serve other limits and other ways to play.
        is_kept_apart = np.arange(self.split_weights.shape[1]) < table[sample, :, -1].max(axis=1, keepdims=True)
        self._uses_layer = self.split_weights.any(axis=(2, 3, 4)) | is_kept_apart

    @cached_property
    def request(self) -> Request:
        layers = [layer for play in self.fixed.plays for layer in play.policy]
        policies = np.zeros((max(len(layers), 1), 10, max(len(graph.meanings) for graph in self.graphs)), bool)
        for padded, layer in zip(policies, layers, strict=False):
            padded[:, : layer.shape[1]] = layer
        ways = np.zeros((len(self._plays), len(self._uses_layer)), bool)
        ways[self.play_of, self.split_of_rules[self.rules_of]] = True
        work = self.counts, self.hit_soft_17, self._plays, self._families, self.graphs, policies
        return Request(*work, self._upcards, ways @ self._uses_layer)

    @cached_property
    def rule_set_of(self) -> np.ndarray:
        """Cases that differ only in how split hands are summed share their two-card hands."""
        _, own = distinct(*(self.rules[name] for name in TWO_CARD_COLUMNS))
        return distinct(self.play_of, own[self.rules_of])[1]

    def rule_sets(self, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """One of these cases for each distinct set of two-card hands, and each case's place among those."""
        sample, rule_set = distinct(self.rule_set_of[indices])
        return indices[sample], rule_set

    def openings(self, hand_tables: np.ndarray, indices: np.ndarray, layers: np.ndarray | None = None) -> Openings:
        """Given `layers`, only those are kept, and the weights must be thinned alike."""
        fixed = {row: play.after_split for row, play in self.fixed.by_row(indices).items()}
        plays = self.play_of[indices]
        if layers is not None and len(layers) < self.split_weights.shape[1]:
            slots = OPENING_COUNT + SLOTS_PER_LAYER * layers[:, None] + np.arange(SLOTS_PER_LAYER)
            needed, plays = np.unique(plays, return_inverse=True)
            hand_tables = hand_tables[needed].take(np.append(np.arange(OPENING_COUNT), slots), axis=2)
        return opening_values(hand_tables, take(self.cases, indices), fixed, plays)

    def layers_of(self, indices: np.ndarray) -> np.ndarray:
        """Those that these cases use."""
        return np.flatnonzero(self._uses_layer[self.split_of_rules[self.rules_of[indices]]].any(axis=0))

    def weights_of(self, indices: np.ndarray) -> np.ndarray:
        """The `split_weights` of these cases."""
        return self.split_weights[self.split_of_rules[self.rules_of[indices]]]


def best_plays(kernels: HostKernels, cases: Columns) -> list[FixedPlay]:
    """The optimal strategy for each case's shoe, as a table."""
    everyone = np.arange(len(cases["shoe"]))
    stages = Stages(cases, Strategies([], np.full(len(everyone), -1)))
    tables, policies = kernels.solve(stages.request)
    openings = stages.openings(tables, everyone)
    split = split_values(openings, everyone, cases, stages.weights_of(everyone))
    _, actions = first_decisions(openings, everyone, split, cases)
    first = np.maximum([reported_actions(each, openings.played, cases) for each in actions], 0)
    found = []
    for row, play in enumerate(stages.play_of.tolist()):
        options = len(stages.graphs[stages.request.plays["graph"][play]].meanings)
        choices = openings.split_choices[:, :, openings.split_row[row]]
        after_split = choices if choices.size else np.zeros((1, 10, 10, 10), np.int8)
        found.append(FixedPlay.of(policies[play][..., :options], first[:, row], after_split))
    return found
