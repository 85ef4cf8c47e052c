"""The cards to come. Those that differ only by a suit swap which keeps the board, ranges and locks are dealt once."""

from functools import cache
from typing import NamedTuple

import numpy as np

from cutcard.solver.poker.model.cards import SWAPPED_CARDS, SWAPPED_HANDS, SWAPS

# Indices into SWAPS.
Symmetry = tuple[int, ...]


class Runout(NamedTuple):
    dealt: tuple[int, ...]
    # Its index on the street before.
    parent: int
    # The chance, given two hands and the parent, of its last card or a twin of that.
    chance: float
    symmetry: Symmetry


def symmetry_of(board: tuple[int, ...], weights: list[np.ndarray], cards: list[int]) -> Symmetry:
    """The swaps that keep the board, each of these arrays by hand, and each of these cards."""
    keeps = (np.sort(SWAPPED_CARDS[:, list(board)]) == sorted(board)).all(axis=1)
    keeps &= (SWAPPED_CARDS[:, cards] == cards).all(axis=1)
    swaps = np.flatnonzero(keeps).tolist()
    return tuple(swap for swap in swaps if all((each[SWAPPED_HANDS[swap]] == each).all() for each in weights))


def runouts_of(board: tuple[int, ...], symmetry: Symmetry) -> list[list[Runout]]:
    """By street, from the first one played. The children of a run-out are neighbours."""
    streets = [[Runout((), 0, 1.0, symmetry)]]
    for known in range(len(board), 5):
        unseen = 52 - known - 4
        streets.append(
            [
                Runout((*parent.dealt, card), index, twins / unseen, left)
                for index, parent in enumerate(streets[-1])
                for card, twins, left in _distinct_cards(parent.symmetry)
                if card not in board and card not in parent.dealt
            ]
        )
    return streets


@cache
def _distinct_cards(symmetry: Symmetry) -> list[tuple[int, int, Symmetry]]:
    """(card, how many it stands for, the symmetry that is left once it is dealt)"""
    found = []
    for card in range(52):
        twins = {SWAPS[swap][card % 4] for swap in symmetry}
        if card % 4 == min(twins):
            found.append((card, len(twins), tuple(swap for swap in symmetry if SWAPS[swap][card % 4] == card % 4)))
    return found
