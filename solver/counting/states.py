"""The states of a shoe, as a table [depth, column]. The depth is the cards gone, and a column is one running count."""

from fractions import Fraction
from functools import cached_property
from math import gcd, lcm

import numpy as np

from cutcard.solver.counting.chances import Pile, pile_without
from cutcard.solver.counting.kernels.numpy import NumpyKernels

MOST_COUNT = 20
COUNTS = np.arange(-MOST_COUNT, MOST_COUNT + 1)
# A state that fewer shoes than this pass through is left out.
LEAST_CHANCE = 1e-14


def whole_tags(tags: np.ndarray) -> tuple[np.ndarray, Fraction]:
    """The least whole numbers in the tags' proportions, and what 1 of those stands for."""
    fractions = [Fraction(str(tag)) for tag in tags.tolist()]
    unit = Fraction(gcd(*(each.numerator for each in fractions)), lcm(*(each.denominator for each in fractions)))
    return np.array([int(each / unit) for each in fractions]), unit


class States:
    def __init__(self, shoe: np.ndarray, tags: np.ndarray, deck_estimate: int, start_count: float, depths: int) -> None:
        self.shoe, self.depths, self._deck_estimate, self._start_count = shoe, depths, deck_estimate, start_count
        self.tags, self._unit = whole_tags(tags)
        self.is_balanced = not self.tags @ shoe
        # Ranks with one tag form a class. The largest tags come first, which keeps the tables of chances.py narrow.
        self.class_tags = np.array(sorted(set(self.tags.tolist()), key=lambda tag: (-abs(tag), tag)))
        self.class_of_rank = 1 * (self.tags[:, None] == self.class_tags)
        self.class_sizes = shoe @ self.class_of_rank

        reach = np.clip(self.tags, None, 0) @ shoe, np.clip(self.tags, 0, None) @ shoe
        every = self._chances(np.zeros_like(self.class_sizes), range(reach[0], reach[1] + 1))
        used = np.flatnonzero((every > LEAST_CHANCE).any(axis=0))
        # By column, in whole tags.
        self.running = range(reach[0] + used[0], reach[0] + used[-1] + 1)
        self.chance = every[:, used[0] : used[-1] + 1]
        self.shape = self.chance.shape

    def pile(self, running: range) -> Pile:
        return Pile(self.class_tags.tolist(), self.class_sizes.tolist(), self.depths, running)

    def _chances(self, gone: np.ndarray, running: range) -> np.ndarray:
        return pile_without(NumpyKernels(), self.pile(running), tuple(gone.tolist()))

    @cached_property
    def per_shoe(self) -> np.ndarray:
        """Turns a chance together with the state into one given the state."""
        return (self.chance > LEAST_CHANCE) / np.maximum(self.chance, LEAST_CHANCE)

    @cached_property
    def next_card(self) -> np.ndarray:
        """[class, depth, column]: the chance that the next card is of that class."""
        shares = self.class_sizes / self.shoe.sum()
        return (
            np.array(
                [
                    share * self._chances(gone, self.running)
                    for share, gone in zip(shares, np.diag(1 * (shares > 0)), strict=True)
                ]
            )
            * self.per_shoe
        )

    def least_running(self, count: np.ndarray | float, cards_seen: np.ndarray | int) -> np.ndarray:
        """[..., depth]: the least running count, in whole tags, that is `count` with so many more cards seen."""
        unseen = self.shoe.sum() - np.arange(self.depths) - np.asarray(cards_seen)[..., None]
        estimate = np.maximum((2 * unseen + self._deck_estimate) // (2 * self._deck_estimate), 1) * self._deck_estimate
        running = np.asarray(count)[..., None] * (estimate / 52 if self.is_balanced else np.ones_like(estimate))
        # The margin keeps rounding from lifting a whole number to the next.
        return np.ceil((running - self._start_count) / float(self._unit) - 1e-9).astype(int)

    def first_column(
        self, count: np.ndarray | float, cards_seen: np.ndarray | int, tags_seen: np.ndarray | int
    ) -> np.ndarray:
        """[..., depth]: the first column in which those further cards bring the count to `count` or more."""
        running = self.least_running(count, cards_seen) - np.asarray(tags_seen)[..., None]
        return np.clip(running - self.running.start, 0, len(self.running))

    @cached_property
    def count_places(self) -> np.ndarray:
        """[depth, column]: the place among COUNTS of the count that a bet goes by."""
        return (np.arange(len(self.running)) >= self.first_column(COUNTS[1:], 0, 0)[..., None]).sum(axis=0)

    def by_count(self, values: np.ndarray) -> np.ndarray:
        """From [depth, column], for some first depths, to their sums [count]."""
        return np.bincount(self.count_places[: len(values)].ravel(), values.ravel(), len(COUNTS))


class Regions:
    """Sets of states, by number. Each has a first column at every depth, and holds the states from there on.

    The states where an index is reached are one. So is the overlap of two, which starts at the later of their columns.
    """

    EVERYWHERE, NOWHERE = 0, 1

    def __init__(self, states: States) -> None:
        self._states = states
        self._first_columns: list[np.ndarray] = []
        self._numbers: dict[bytes, int] = {}
        for column in (0, len(states.running)):
            self._number(np.full(states.depths, column))

    def _number(self, first_columns: np.ndarray) -> int:
        number = self._numbers.setdefault(first_columns.tobytes(), len(self._numbers))
        if number == len(self._first_columns):
            self._first_columns.append(first_columns)
        return number

    def reaching(self, regions: np.ndarray, indices: np.ndarray, cards: np.ndarray, tags: np.ndarray) -> np.ndarray:
        """The part of each region in which so many more cards, with that sum of tags, bring the count to the index."""
        distinct, which = np.unique(np.column_stack([regions, indices, cards, tags]), axis=0, return_inverse=True)
        whole = distinct.astype(int)
        own = self._states.first_column(distinct[:, 1], whole[:, 2], whole[:, 3])
        numbers = [
            self._number(np.maximum(self._first_columns[region], columns))
            for region, columns in zip(whole[:, 0], own, strict=True)
        ]
        return np.array(numbers, int)[which.ravel()]

    @property
    def first_columns(self) -> np.ndarray:
        """[region, depth]"""
        return np.array(self._first_columns, np.int32)
