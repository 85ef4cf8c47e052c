"""One decision of a solved spot, for both players.

A hand's reach is its weight in the range times the chance that it plays the line. Two hands come here together in
proportion to the product of their reaches, or never if they share a card. A hand's chance is that product summed over
the opponent's hands, so every mean here is weighted by chance, and allows for card removal.
"""

from dataclasses import dataclass
from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np

from cutcard.solver.poker.model.cards import CARD_BITS, HAND_BITS, bits_of
from cutcard.solver.poker.model.evaluator import strength


class Seat(NamedTuple):
    """A player's hands, without those that use a card of the board."""

    # Indices into HANDS.
    hands: np.ndarray
    weight: np.ndarray
    reach: np.ndarray
    # That the deal and the play come here with this hand, given the case's board.
    chance: np.ndarray
    # Chips collected less chips added from here on. It and the equity are NaN if no opponent comes here.
    value: np.ndarray
    equity: np.ndarray

    def comes_here(self, least: float) -> np.ndarray:
        """For each hand: it plays the line more than `least` times as often as the hand that plays it most."""
        plays = self.reach / self.weight
        return plays > least * plays.max(initial=0)


@dataclass(frozen=True)
class Decision:
    board: tuple[int, ...]
    player: int
    seats: tuple[Seat, ...]
    actions: list[str]
    # [the actor's hand, action]
    frequency: np.ndarray
    action_values: np.ndarray


def mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Over the first axis of `values` and the last of `weights`. It passes over NaN, and is NaN without any weight."""
    known = ~np.isnan(values)
    total = weights @ known
    return (weights @ np.where(known, values, 0)) / np.where(total > 0, total, np.nan)


def apart(own: np.ndarray, other: np.ndarray) -> np.ndarray:
    """[own hand, other hand]: 1 if they share no card, or else 0."""
    return (HAND_BITS[own, None] & HAND_BITS[other] == 0).astype(float)


def pair_equities(board: tuple[int, ...], own: np.ndarray, other: np.ndarray) -> np.ndarray:
    """[own hand, other hand]: the first one's chance to win plus half the chance to tie, if they can be dealt."""
    to_come = 5 - len(board)
    deck = [bit for card, bit in enumerate(CARD_BITS.tolist()) if card not in board]
    rivers = bits_of(board) | np.array([sum(cards) for cards in combinations(deck, to_come)])[:, None]
    # A hand loses where the run-out takes one of its cards. Both hands lose equally many that way, which cancels.
    ours, theirs = (strength(rivers | HAND_BITS[each]) * (rivers & HAND_BITS[each] == 0) for each in (own, other))
    wins_less_losses = np.zeros((len(own), len(other)), np.int32)
    for one, two in zip(ours, theirs, strict=True):
        wins_less_losses += np.sign(one[:, None] - two)
    return 0.5 + wins_less_losses / (2 * comb(len(deck) - 4, to_come))
