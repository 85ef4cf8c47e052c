"""All that the rounds of a case depend on, but for its indices."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cutcard.solver.blackjack.cards import NATURAL_RANK, WIDE_CARD
from cutcard.solver.blackjack.payoffs import DEALER_NATURAL, LIVE, needs_22
from cutcard.solver.blackjack.plan.dealer import finished_terms
from cutcard.solver.blackjack.plan.decisions import Graph
from cutcard.solver.blackjack.plan.first_decision import FirstDecision
from cutcard.solver.blackjack.plan.options import graph_of
from cutcard.solver.blackjack.side_bets.cards import spread_over_kinds
from cutcard.solver.blackjack.strategy.charts import Allowed
from cutcard.solver.blackjack.strategy.fixed import strategies_of
from cutcard.solver.blackjack.systems import Count, tags_by_card
from cutcard.solver.core.columns import Columns
from cutcard.solver.counting.hands import Player
from cutcard.solver.counting.indices import Indices
from cutcard.solver.counting.kernels.interface import Kernels
from cutcard.solver.counting.payments import Cashier
from cutcard.solver.counting.play import play_of
from cutcard.solver.counting.states import Regions, States


class DealerHands(NamedTuple):
    cards: np.ndarray  # packed wide
    outcomes: np.ndarray
    orderings: np.ndarray


def count_of(cases: Columns, row: int = 0) -> Count:
    tags, count_by, start, estimate = (
        cases[name][row] for name in ("tags", "count_by", "start_count", "deck_estimate")
    )
    return Count(tags, count_by == "true", float(start), int(estimate))


@dataclass(frozen=True)
class Setting:
    case: Columns
    # The states are those before this many cards are gone.
    depths: int
    kernels: Kernels
    # In place of the case's own.
    other_count: Count | None = None

    def __getitem__(self, name: str) -> np.ndarray:
        return self.case[name][0]

    @cached_property
    def shoe(self) -> np.ndarray:
        return self["shoe"].astype(int)

    @cached_property
    def states(self) -> States:
        count = self.other_count or count_of(self.case)
        tags = tags_by_card(str(self["system"]), count.tags)
        return States(count, self.depths, tags, spread_over_kinds(self.shoe, str(self["deck"])))

    @cached_property
    def chart(self) -> np.ndarray:
        (play,), _ = strategies_of(self.case)
        assert play.chart is not None
        return play.chart

    @cached_property
    def graph(self) -> Graph:
        return graph_of(self.case)

    @cached_property
    def decision(self) -> FirstDecision:
        return FirstDecision(self.case)

    @cached_property
    def allowed(self) -> Allowed:
        return Allowed.under(self.case)

    @cached_property
    def cashier(self) -> Cashier:
        return Cashier(self.graph, self.decision)

    def player(self, indices: Indices = ()) -> Player:
        play = play_of(self.chart, self.graph, self.decision, self.allowed, indices)
        return Player(play, self.graph, self.decision, Regions(self.states), self.states)

    def dealer_hands(self, upcard: int, draws: bool) -> DealerHands:
        """A dealer who does not draw has a natural or not. Any other outcome can then stand for the rest."""
        if not draws:
            outcomes = np.where(np.arange(10) == NATURAL_RANK[upcard], DEALER_NATURAL, LIVE)
            return DealerHands(WIDE_CARD[upcard] + WIDE_CARD, outcomes, np.ones(10))
        terms = finished_terms(bool(self["hit_soft_17"]), needs_22(self.graph.payouts))
        own = terms.upcards == upcard
        return DealerHands(terms.cards[own] @ WIDE_CARD, terms.endings[own], terms.orderings[own])
