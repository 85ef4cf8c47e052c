"""What a back end does for counting."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from cutcard.solver.counting.chances import PileKernels

# A corner adds (sign 1) or takes away (sign -1) all states from its depth and its column on.
CORNER = np.dtype([("depth", "i4"), ("column", "i4"), ("sign", "f8")], align=True)


class Showdowns(NamedTuple):
    """The player's distinct holdings against one upcard. A column is the dealer's hands of one term and outcome."""

    # [holding, column]: the sum of their orderings times W of all the cards.
    chances: np.ndarray
    outcomes: np.ndarray  # [column]
    # Holdings of one kind have one term, and `terms` is [kind, column]: the place of the whole round's term.
    kinds: np.ndarray
    terms: np.ndarray


class Entries(NamedTuple):
    regions: np.ndarray
    amounts: np.ndarray  # [entry, quantity]


class Corners(NamedTuple):
    """Regions as sums of corners. Cards are estimated in steps, so a region's first column changes at few depths."""

    # Where each region's corners start, then their count.
    starts: np.ndarray
    corners: np.ndarray  # CORNER

    @classmethod
    def of(cls, first_columns: np.ndarray, width: int) -> "Corners":
        """From [region, depth]."""
        before = np.column_stack([np.full(len(first_columns), width), first_columns[:, :-1]])
        columns = np.stack([first_columns, before], axis=-1)
        region, depth, closes = np.nonzero((first_columns != before)[..., None] & (columns < width))
        corners = np.empty(len(region), CORNER)
        corners["depth"], corners["column"], corners["sign"] = depth, columns[region, depth, closes], 1 - 2 * closes
        return cls(np.searchsorted(region, np.arange(len(first_columns) + 1)), corners)


class Kernels(PileKernels, Protocol):
    def term_adder(self, sums: np.ndarray, entries: Entries, regions: Corners) -> Callable[..., None]:
        """A function of (table, first_column, start, end, last_row), for those entries of one term.

        It adds each amount times Q to sums[row, depth, column], in the states of the entry's region. A quantity goes to
        the row of its number, but the last one to `last_row`.
        """

    def tally(
        self, table: np.ndarray, rows: np.ndarray, holdings: np.ndarray, amounts: np.ndarray, showdowns: Showdowns
    ) -> None:
        """Add hands to table[row, term, quantity]. Their amounts are [hand, outcome, quantity]."""

    def add_gains(
        self,
        gains: np.ndarray,
        table: np.ndarray,
        first_column: int,
        weights: np.ndarray,
        entries: Entries,
        regions: Corners,
    ) -> None:
        """Add one term to gains[change, index]: each entry's amount, times the sum of weight * Q over a region.

        An entry's label is its number of cards seen and their tags, times the changes, plus its change. `regions` has
        one for each of the former and each index.
        """
