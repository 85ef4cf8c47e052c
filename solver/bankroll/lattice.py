"""The (red left, black left) states that some decks can reach."""

from collections.abc import Iterator
from functools import cache
from operator import add
from typing import NamedTuple

import numpy as np

from cutcard.solver.bankroll.parameters import MAX_CARDS


class Lattice(NamedTuple):
    red: int
    black: int
    cards: int

    @classmethod
    def covering(cls, starts: np.ndarray) -> "Lattice":
        reds, blacks = starts["red"].tolist(), starts["black"].tolist()
        return cls(max(reds), max(blacks), max(map(add, reds, blacks)))

    def reds(self, cards: int) -> range:
        """The red cards that can be among so many."""
        return range(max(0, cards - self.black), min(cards, self.red) + 1)

    def layers(self, cut: int) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """(cards, red, black) for each layer that is dealt from, the last one first."""
        for cards in range(cut + 1, self.cards + 1):
            red = np.array(self.reds(cards))
            yield cards, red, cards - red

    def filled(self, value: object, dtype: type = np.float64) -> np.ndarray:
        """An array by (red, black). Its spare row and column stand, at index -1, for a colour that has run out."""
        return np.full((self.red + 2, self.black + 2), value, dtype)


@cache
def orders() -> np.ndarray:
    """[cards, red]: how many orders they can be in. Exact up to 2**53, and the same for the two colours."""
    counts = np.zeros((MAX_CARDS + 1, MAX_CARDS + 1))
    counts[:, 0] = 1
    for cards in range(1, MAX_CARDS + 1):
        counts[cards, 1:] = counts[cards - 1, 1:] + counts[cards - 1, :-1]
    return counts
