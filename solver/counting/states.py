"""The states of a shoe, as a table [depth, column]. The depth is the cards gone, and a column is one running count."""

from functools import cached_property

import numpy as np

from cutcard.solver.blackjack.side_bets.cards import VALUE, by_value
from cutcard.solver.blackjack.systems import SEVEN, Count, whole_tags
from cutcard.solver.counting.chances import Pile, pile_without
from cutcard.solver.counting.kernels.numpy import NumpyKernels

# A state that fewer shoes than this pass through is left out.
LEAST_CHANCE = 1e-14


class States:
    def __init__(self, count: Count, depths: int, card_tags: np.ndarray, cards: np.ndarray) -> None:
        """`cards` is the shoe by its 52 kinds, and `card_tags` has the tag of each. They need not go by value alone."""
        self.count, self.depths, self.cards, self.shoe = count, depths, cards, by_value(cards)
        self.card_tags, unit = whole_tags(card_tags)
        self.unit = float(unit)
        # Cards with one tag form a class. The largest tags come first, which keeps the tables of chances.py narrow.
        self.class_tags = np.array(sorted(set(self.card_tags.tolist()), key=lambda tag: (-abs(tag), tag)))
        # [kind, class] and [rank, class]: how many cards of the shoe.
        self.card_members = cards[:, None] * (self.card_tags[:, None] == self.class_tags)
        self.members = by_value(self.card_members.T).T
        # The main game knows one tag for each rank: that of its spade. Only the red sevens may count otherwise.
        self.tags = self.card_tags[VALUE.searchsorted(np.arange(10))]
        self.class_of_rank = 1 * (self.tags[:, None] == self.class_tags)
        self.red_sevens = int(cards @ ((VALUE == SEVEN) & (self.card_tags != self.tags[SEVEN])))
        self.class_sizes = self.members.sum(axis=0)

        reach = self.class_tags.clip(max=0) @ self.class_sizes, self.class_tags.clip(min=0) @ self.class_sizes
        every = self._chances(np.zeros_like(self.class_sizes), range(reach[0], reach[1] + 1))
        used = np.flatnonzero((every > LEAST_CHANCE).any(axis=0))
        # By column, in whole tags.
        self.running = range(reach[0] + used[0], reach[0] + used[-1] + 1)
        self.chance = every[:, used[0] : used[-1] + 1]
        self.shape = self.chance.shape

    @property
    def turning_red(self) -> np.ndarray:
        """[class]: the change when a black seven becomes a red one."""
        return 1 * (self.class_tags == 1) - (self.class_tags == 0)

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
        without_one = np.array([self._chances(gone, self.running) for gone in np.diag(1 * (shares > 0))])
        return shares[:, None, None] * without_one * self.per_shoe

    def before_a_card(self, values: np.ndarray) -> np.ndarray:
        """[..., depth, column]: in each state, the mean of these values once one more card is seen."""
        found = np.zeros_like(values)
        for tag, chances in zip(self.class_tags, self._moves, strict=True):
            found[..., :-1, :] += chances * np.roll(values[..., 1:, :], -tag, axis=-1)
        return found

    def after_a_card(self, rounds: np.ndarray) -> np.ndarray:
        """[depth, column]: where so many rounds in each state are, once one more card is seen."""
        found = np.zeros_like(rounds)
        for tag, chances in zip(self.class_tags, self._moves, strict=True):
            found[1:] += np.roll(chances * rounds[:-1], tag, axis=-1)
        return found

    @cached_property
    def _moves(self) -> np.ndarray:
        """`next_card` before the last depth, given that it leads to a state that is kept."""
        is_kept = np.pad(self.per_shoe[1:] > 0, ((0, 0), (margin := np.abs(self.class_tags).max(),) * 2))
        chances = self.next_card[:, :-1] * [is_kept[:, margin + tag :][:, : self.shape[1]] for tag in self.class_tags]
        return chances / np.maximum(chances.sum(axis=0), 1e-300)

    def first_column(self, count: np.ndarray, cards_seen: np.ndarray, tags_seen: np.ndarray) -> np.ndarray:
        """[..., depth]: the first column in which those further cards bring the count to `count` or more."""
        unseen = self.shoe.sum() - np.arange(self.depths) - cards_seen[..., None]
        least = np.ceil(self.count.least_tags(count[..., None], unseen) / self.unit).astype(int)
        return np.clip(least - tags_seen[..., None] - self.running.start, 0, len(self.running))

    @cached_property
    def counts(self) -> np.ndarray:
        """[depth, column]: the count that a bet goes by."""
        return self.count.of(self.unit * np.array(self.running), self.shoe.sum() - np.arange(self.depths)[:, None])

    def places_in(self, counts: range) -> np.ndarray:
        """[depth, column]: the place of its count among these. The two ends hold all beyond them."""
        return self.counts.clip(counts[0], counts[-1]) - counts[0]

    def by_count(self, values: np.ndarray, counts: range) -> np.ndarray:
        """From [depth, column], for some first depths, to their sums [count]."""
        return np.bincount(self.places_in(counts)[: len(values)].ravel(), values.ravel(), len(counts))


class Regions:
    """Sets of states, by number. Each has a first column at every depth, and holds the states from there on.

    The states where an index is reached are one. So is the overlap of two, which starts at the later of their columns.
    """

    # The region 0 is everywhere.
    NOWHERE = 1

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
