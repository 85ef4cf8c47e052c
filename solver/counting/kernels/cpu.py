"""The loops of interface.py, compiled. Each innermost loop runs along a row, where the compiler uses vectors."""

from collections.abc import Callable
from functools import partial

import numpy as np

from cutcard.solver.counting.kernels.interface import Corners, Entries, Showdowns
from cutcard.solver.cpu.jit import helper, kernel

Array = np.ndarray


@helper
def _add_product(sums: Array, factors: Array, others: Array) -> None:
    for place in range(len(sums)):
        sums[place] += factors[place] * others[place]


@helper
def _clear(row: Array) -> None:
    for place in range(len(row)):
        row[place] = 0


@kernel
def _add_card(table: Array, size: int, kept: int, drawn: int, grown: Array) -> None:
    for depth in range(len(grown)):
        is_drawn, row = min(depth / size, 1.0), grown[depth]
        without, with_it = table[depth, kept:], table[max(depth - 1, 0), drawn:]
        for column in range(len(row)):
            row[column] = (1 - is_drawn) * without[column] + is_drawn * with_it[column]


@kernel
def _add_term(
    sums: Array,
    entries: Entries,
    regions: Corners,
    room: tuple[Array, Array, Array],
    table: Array,
    first_column: int,
    start: int,
    end: int,
    last_row: int,
) -> None:
    """`room` is all zeros, and is left so."""
    at_corners, spans, amounts = room
    quantities, width = amounts.shape
    for entry in range(start, end):
        region = entries.regions[entry]
        for corner in regions.corners[regions.starts[region] : regions.starts[region + 1]]:
            # How far from the row's end the first corner at this depth is.
            spans[corner.depth] = max(spans[corner.depth], width - corner.column)
            for quantity in range(quantities):
                at_corners[corner.depth, quantity, corner.column] += corner.sign * entries.amounts[entry, quantity]
    for depth in range(len(table)):
        first, spans[depth] = width - spans[depth], 0
        for quantity in range(quantities):
            changes, by_column, change = at_corners[depth, quantity, first:], amounts[quantity, first:], 0.0
            for column in range(len(changes)):
                change += changes[column]
                by_column[column] += change
                changes[column] = 0
            row = last_row if quantity == quantities - 1 else quantity
            _add_product(sums[row, depth], amounts[quantity], table[depth, first_column:])
    for quantity in range(quantities):
        _clear(amounts[quantity])


@kernel
def _tally(table: Array, rows: Array, holdings: Array, amounts: Array, showdowns: Showdowns) -> None:
    for hand in range(len(rows)):
        chances, terms = showdowns.chances[holdings[hand]], showdowns.terms[showdowns.kinds[holdings[hand]]]
        sums, own = table[rows[hand]], amounts[hand]
        for quantity in range(own.shape[1]):
            for column in range(len(chances)):
                sums[np.uint64(terms[column]), quantity] += (
                    chances[column] * own[np.uint64(showdowns.outcomes[column]), quantity]
                )


@kernel
def _add_gains(
    gains: Array,
    table: Array,
    first_column: int,
    weights: Array,
    entries: Entries,
    regions: Corners,
    room: tuple[Array, Array, Array],
) -> None:
    """In `room`, `below` starts as zeros, and `in_region` is NaN until it is needed."""
    from_corner, below, in_region = room
    depths, width = weights.shape
    for depth in range(depths - 1, -1, -1):
        _add_product(below, weights[depth], table[depth, first_column:])
        total, row = 0.0, from_corner[depth]
        for column in range(width - 1, -1, -1):
            total += below[column]
            row[column] = total
    for entry in range(len(entries.regions)):
        seen, change = divmod(entries.regions[entry], len(gains))
        own, amount, gain = in_region[seen], entries.amounts[entry, 0], gains[change]
        if np.isnan(own[0]):
            for index in range(len(own)):
                region, total = seen * len(own) + index, 0.0
                for corner in regions.corners[regions.starts[region] : regions.starts[region + 1]]:
                    total += corner.sign * from_corner[corner.depth, corner.column]
                own[index] = total
        for index in range(len(own)):
            gain[index] += amount * own[index]


class CpuKernels:
    def add_card(self, table: Array, size: int, kept: int, drawn: int, width: int) -> Array:
        _add_card(table, size, kept, drawn, grown := np.empty((len(table), width)))
        return grown

    def term_adder(self, sums: Array, entries: Entries, regions: Corners) -> Callable[..., None]:
        (depths, width), quantities = sums.shape[1:], entries.amounts.shape[1]
        room = np.zeros((depths, quantities, width)), np.zeros(depths, int), np.zeros((quantities, width))
        return partial(_add_term, sums, entries, regions, room)

    tally = staticmethod(_tally)

    def add_gains(
        self, gains: Array, table: Array, first_column: int, weights: Array, entries: Entries, regions: Corners
    ) -> None:
        in_region = np.full(((len(regions.starts) - 1) // gains.shape[1], gains.shape[1]), np.nan)
        room = np.empty(weights.shape), np.zeros(weights.shape[1]), in_region
        _add_gains(gains, table, first_column, weights, entries, regions, room)
