"""Who else is at the table, and how many hands the counter plays.

Cards are exchangeable, so other hands do not change what a hand is worth on average. They only let its decisions see
more cards. A hand that sees k more is worth the mean of a lone hand's value over the states that k cards lead to.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cutcard.solver.core.columns import Case
from cutcard.solver.counting.states import States

MOST_PLAYERS, MOST_HANDS = 6, 3


class Seating(NamedTuple):
    players: int = 0
    # How many of them act before the counter.
    seat: int = 0
    hands: int = 1
    # Below this count the counter plays one hand; and at or below that one, leaves for a fresh shoe.
    hands_from: float = -math.inf
    leave_count: float = -math.inf

    @classmethod
    def of(cls, case: Case) -> "Seating":
        counts = (-math.inf if math.isnan(case[name]) else float(case[name]) for name in ("hands_from", "leave_count"))
        return cls(int(case["players"]), int(case["seat"]), int(case["hands"]), *counts)

    @property
    def is_lone(self) -> bool:
        return self.players + self.hands == 1

    @property
    def most_cards_seen(self) -> int:
        """A bound on those of the other hands, as `cards_seen` gives them."""
        return 3 * (self.players + self.hands - 1)

    def hands_in(self, states: States) -> np.ndarray:
        """[depth, column]"""
        return np.where(states.counts >= self.hands_from, self.hands, 1)

    def stays_in(self, states: States) -> np.ndarray:
        return (states.counts > self.leave_count) & (states.per_shoe > 0)

    def cards_seen(self, hands: int, cards_drawn: float) -> list[float]:
        """For each of so many hands: everyone else's first two cards, and on average those that are drawn before it."""
        return [2 * (self.players + hands - 1) + (self.seat + hand) * min(cards_drawn, 1) for hand in range(hands)]

    def over_hands(self, states: States, cards_drawn: float, values: np.ndarray) -> np.ndarray:
        """[..., depth, column]: the mean over the counter's hands, from a lone hand's values."""
        found, played = np.zeros_like(values), self.hands_in(states)
        for hands in np.unique(played).tolist():
            found += (played == hands) * _mean_after(self.cards_seen(hands, cards_drawn), states.before_a_card, values)
        return found

    def where_played(self, states: States, cards_drawn: float, bets: np.ndarray) -> np.ndarray:
        """[depth, column]: given the bets on each hand by state, their sum in the states where the hands are played."""
        played = self.hands_in(states)
        by_hands = [
            hands * _mean_after(self.cards_seen(hands, cards_drawn), states.after_a_card, bets * (played == hands))
            for hands in np.unique(played).tolist()
        ]
        return np.sum(by_hands, axis=0)


def _mean_after(cards: list[float], step: Callable[[np.ndarray], np.ndarray], values: np.ndarray) -> np.ndarray:
    """Over these numbers of steps. One that is not whole lies between its two neighbours."""
    found = np.zeros_like(values)
    for steps in range(math.ceil(max(cards)) + 1):
        values = step(values) if steps else values
        found += np.mean([max(1 - abs(steps - each), 0) for each in cards]) * values
    return found
