"""A hand's options, found by playing its cards in turn through the graph of a round."""

from functools import cache
from typing import NamedTuple

import numpy as np

from cutcard.solver.blackjack import suits
from cutcard.solver.blackjack.cards import OPENING_COUNT, OPENING_OF, RANKS
from cutcard.solver.blackjack.plan import first_decision
from cutcard.solver.blackjack.plan.decisions import (
    DEALT_ROOT,
    DOUBLE,
    FREE,
    HIT,
    RESCUE,
    ROOTS,
    STAND,
    SUITED_21,
    UNBEATEN_ROOT,
    origin_of,
)
from cutcard.solver.blackjack.plan.first_decision import SPLIT, FirstDecision, FirstOption
from cutcard.solver.blackjack.plan.hands import Family, split_family, unsplit_family
from cutcard.solver.blackjack.plan.options import graph_of
from cutcard.solver.core.columns import Columns
from cutcard.solver.core.errors import InputError

ACTIONS = (*first_decision.ACTIONS, "rescue")
# A hand that may be rescued has doubled, and cannot hit. So a rescue can take the root of hitting.
_ACTION_AND_ROOT = {STAND: (STAND, STAND), HIT: (HIT, HIT), DOUBLE: (DOUBLE, DOUBLE), RESCUE: (len(ACTIONS) - 1, HIT)}


class Hand(NamedTuple):
    # In the order dealt. A split hand's first card is the pair's, and a doubled hand's last cards are its doubles'.
    cards: tuple[int, ...]
    after_split: bool
    free_bet: bool
    doubles: int

    @classmethod
    def of(cls, cases: Columns, row: int) -> "Hand":
        cards = tuple(map(RANKS.index, cases["hand"][row].split(",")))
        return cls(cards, bool(cases["after_split"][row]), bool(cases["free_bet"][row]), int(cases["doubled"][row]))

    @property
    def family(self) -> Family:
        return split_family(self.cards[0]) if self.after_split else unsplit_family()


class Offer(NamedTuple):
    # [root]: the options that stand in for a two-card hand's.
    roots: np.ndarray
    # [upcard, action, root]: an action's value, times the chance that the hand is played, is this sum of their returns.
    # It is NaN where the action is not allowed, and 0 for a split, which has no root.
    weights: np.ndarray


class Options:
    """Under one set of rules."""

    def __init__(self, case: Columns) -> None:
        self.graph, self.decision = graph_of(case), (decision := FirstDecision(case))
        self._first = decision.options(suit=None)
        self._after_split = [decision.after_split(None, bet) for bet in decision.bets]
        self._suit_extras = suits.mean_extras(case)[0]
        self._weights_of = cache(self._two_card_weights)

    def origin(self, hand: Hand) -> int:
        return origin_of(hand.family, len(self.graph.options))

    def offered_to(self, hand: Hand) -> Offer:
        """Raises InputError if the rules would not have let the hand draw its cards."""
        options, opening = self.graph.options[self.origin(hand)], int(OPENING_OF[hand.cards[:2]])
        numbers = OPENING_COUNT * np.arange(FREE) + opening
        numbers[:DEALT_ROOT] += OPENING_COUNT * FREE * hand.free_bet
        roots = np.zeros(ROOTS, options.dtype)
        weights = self._weights_of(hand._replace(cards=hand.cards[:2], doubles=0), opening).copy()
        roots[: len(numbers)] = options[numbers]
        if hand.cards[0] != hand.cards[1] or self.decision.limits[0, hand.cards[0]] <= 1 + hand.after_split:
            weights[:, SPLIT] = np.nan
        if len(hand.cards) == 2:
            return Offer(roots, weights)

        offered = {action: numbers[action] for action in (STAND, HIT, DOUBLE) if not np.isnan(weights[0, action, 0])}
        for held, card in enumerate(hand.cards[2:], start=2):
            action = DOUBLE if held >= len(hand.cards) - hand.doubles else HIT
            if action not in offered:
                raise InputError(
                    f"under these rules the hand cannot {ACTIONS[action]} on its first {held} cards. Give its cards in "
                    "the order dealt, or change the rules."
                )
            held_hand, first, end = self.graph.nodes[options["child"][offered[action], card]].item()
            offered = dict(zip(self.graph.meanings["action"][first:end].tolist(), range(first, end), strict=True))
        roots[:DEALT_ROOT], roots["hand"][[DEALT_ROOT, UNBEATEN_ROOT]], weights[:] = 0, held_hand, np.nan
        for meaning, number in offered.items():
            (action, root), lost = _ACTION_AND_ROOT[meaning], -float(self.graph.meanings["lose"][number])
            roots[root], weights[:, action] = options[number], 0
            weights[:, action, root] = 1
            weights[np.arange(10), action, np.where(self.decision.checked[0, 0], UNBEATEN_ROOT, DEALT_ROOT)] = lost
        if len(hand.cards) == 3 and hand.cards[2] == suits.COMPLETING_RANK[opening] and not hand.doubles:
            weights[:, STAND, SUITED_21] = self._suit_extras[opening]
        return Offer(roots, weights)

    def _two_card_weights(self, hand: Hand, opening: int) -> np.ndarray:
        """Those of the sum in plan/first_decision.py."""
        options = self._after_split[hand.free_bet] if hand.after_split else self._first
        cell, shape = (hand.cards[:2], (10, 10)) if hand.after_split else ((opening,), (OPENING_COUNT,))
        weights = np.full((10, len(ACTIONS), ROOTS), np.nan)
        weights[:, SPLIT] = 0
        for action, option in enumerate(options):
            own = FirstOption(*(np.broadcast_to(each, (1, *shape, 10))[0, *cell] for each in option))
            by_root = np.zeros((ROOTS, 10))
            by_root[option.root % FREE], by_root[SUITED_21] = own.plays_on, own.suited
            by_root[DEALT_ROOT], by_root[UNBEATEN_ROOT] = own.natural, own.unbeaten - own.natural
            weights[:, action] = np.where(own.allowed, by_root, np.nan).T
        return weights
