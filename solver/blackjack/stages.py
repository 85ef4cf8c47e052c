"""The distinct work of some cases that have the same dealer: one rule for soft 17, and one for 22."""

from functools import cached_property

import numpy as np

from cutcard.solver.blackjack import rules
from cutcard.solver.blackjack.cards import PAIRS, TEN
from cutcard.solver.blackjack.kernels.interface import PLAY, HostKernels, Request
from cutcard.solver.blackjack.parameters import RULE_COLUMNS
from cutcard.solver.blackjack.plan.decisions import PLAYED
from cutcard.solver.blackjack.plan.hands import Family, split_family, unsplit_family
from cutcard.solver.blackjack.plan.options import decision_graph
from cutcard.solver.blackjack.shoes import counts_of, tables_of_shoes
from cutcard.solver.blackjack.strategy.charts import SPLIT
from cutcard.solver.blackjack.strategy.play import FixedPlay, Strategies
from cutcard.solver.blackjack.values.openings import Openings, opening_values
from cutcard.solver.blackjack.values.rounds import first_decisions, reported_actions
from cutcard.solver.blackjack.values.splits import split_values
from cutcard.solver.blackjack.variants import hand_rules
from cutcard.solver.core.columns import Columns, distinct, rows_of, take


class Stages:
    def __init__(self, cases: Columns, fixed: Strategies, need_splits: bool = True, every_pair: bool = True) -> None:
        """Without `every_pair`, the pairs that no fixed strategy splits are left out."""
        self._cases, self.fixed, self.need_splits = cases, fixed, need_splits
        self.hit_soft_17 = bool(cases["hit_soft_17"][0])
        counts = counts_of(cases)
        sample, self.shoe_of = distinct(counts)
        self.counts = counts[sample]
        sample, self.rules_of = distinct(*(cases[name] for name in RULE_COLUMNS), fixed.of_case)
        # A case for each distinct set of rules and strategy; and that strategy's place.
        self.rules, self.fixed_of_rules = take(cases, sample), fixed.of_case[sample]
        self._families = [(unsplit_family(), 1), *self._split_families(every_pair)]

        distinct_rules, graphs = hand_rules(self.rules)
        self.graphs = [decision_graph(each) for each in distinct_rules]
        most_removals = max((removals for _, removals in self._families[1:]), default=0)
        styles = np.zeros(len(sample), PLAY)
        styles["graph"], styles["policy"] = graphs, -1
        checks_matter = np.array([PLAYED in graph.sources for graph in self.graphs])[graphs]
        styles["checked"] = checks_matter * (rules.checked_upcards(self.rules) @ (1 << np.arange(10)))
        styles["choosing"] = np.minimum(rules.removals_choosing(self.rules), most_removals)
        first_layers = np.cumsum([0, *(len(play.policy) for play in fixed.plays)])
        for row, play in fixed.by_row(sample).items():
            styles["choosing"][row], styles["policy"][row] = play.choosing, first_layers[self.fixed_of_rules[row]]

        _, style_of = distinct(styles["graph"], styles["choosing"], styles["policy"], styles["checked"])
        sample, self.play_of = distinct(self.shoe_of, style_of[self.rules_of])
        self._plays = styles[self.rules_of[sample]]
        self._plays["shoe"] = self.shoe_of[sample]

    @cached_property
    def shoes(self) -> np.ndarray:
        return tables_of_shoes(self.counts)

    @cached_property
    def request(self) -> Request:
        layers = [layer for play in self.fixed.plays for layer in play.policy]
        policies = np.zeros((max(len(layers), 1), 10, max(len(graph.meanings) for graph in self.graphs)), bool)
        for padded, layer in zip(policies, layers, strict=False):
            padded[:, : layer.shape[1]] = layer
        return Request(self.counts, self.hit_soft_17, self._plays, self._families, self.graphs, policies)

    @cached_property
    def rule_set_of(self) -> np.ndarray:
        """Cases that differ only in surrender or in how split hands are summed share their two-card hands."""
        names = ("double_after_split", "double", "split_aces", "blackjack_pays", "natural_wins", "suit_decks")
        choosing = rules.removals_choosing(self.rules)
        _, own = distinct(rules.checked_upcards(self.rules), choosing, *(self.rules[name] for name in names))
        return distinct(self.play_of, own[self.rules_of])[1]

    def rule_sets(self, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """One of these cases for each distinct set of two-card hands, and each case's place among those."""
        sample, rule_set = distinct(self.rule_set_of[indices])
        return indices[sample], rule_set

    def openings(self, hand_tables: np.ndarray, indices: np.ndarray) -> Openings:
        tables, shoes = rows_of(hand_tables, self.play_of[indices]), rows_of(self.shoes, self.shoe_of[indices])
        fixed = {row: play.after_split for row, play in self.fixed.by_row(indices).items()}
        return opening_values(tables, shoes, take(self._cases, indices), fixed)

    def _split_families(self, every_pair: bool) -> list[tuple[Family, int]]:
        removals = rules.removals_needed(self.rules).max(axis=0) * self.need_splits
        if not every_pair and (self.fixed_of_rules >= 0).all():
            split = np.any([(play.first[:, PAIRS] == SPLIT).any(axis=(0, 2)) for play in self.fixed.plays], axis=0)
            # A hand table is as large as its families need, so one with every removal is kept.
            removals *= split | (np.arange(10) == TEN)
        may_draw = np.logical_or.reduce(rules.split_may_draw(self.rules)).tolist()
        return [(split_family(rank, may_draw[rank]), int(removals[rank])) for rank in range(10) if removals[rank]]


def best_plays(kernels: HostKernels, cases: Columns) -> list[FixedPlay]:
    """The optimal strategy for each case's shoe, as a table."""
    everyone = np.arange(len(cases["shoe"]))
    stages = Stages(cases, Strategies([], np.full(len(everyone), -1)))
    tables, policies = kernels.solve(stages.request)
    openings = stages.openings(tables, everyone)
    split = split_values(openings, stages.shoes[stages.shoe_of], everyone, cases)
    _, actions = first_decisions(openings, everyone, split, cases)
    first = np.maximum([reported_actions(each, openings.played, cases) for each in actions], 0)
    found = []
    for row, play in enumerate(stages.play_of.tolist()):
        options = len(stages.graphs[stages.request.plays["graph"][play]].meanings)
        after_split = (
            openings.split_choices[:, :, row] if openings.split_choices.size else np.zeros((1, 10, 10, 10), np.int8)
        )
        found.append(FixedPlay.of(policies[play][..., :options], first[:, row], after_split))
    return found
