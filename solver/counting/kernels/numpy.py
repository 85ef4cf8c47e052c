"""The loops of interface.py in NumPy."""

from collections.abc import Callable

import numpy as np

from cutcard.solver.counting.kernels.interface import Corners, Entries, Showdowns

_PRODUCTS_AT_ONCE = 1_000_000


def _corners_in(regions: Corners, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """All the corners of the chosen regions, and for each its place among those regions."""
    first, counts = regions.starts[chosen], regions.starts[chosen + 1] - regions.starts[chosen]
    owner = np.arange(len(chosen)).repeat(counts)
    return regions.corners[np.arange(len(owner)) + (first - counts.cumsum() + counts)[owner]], owner


class NumpyKernels:
    def add_card(self, table: np.ndarray, size: int, kept: int, drawn: int, width: int) -> np.ndarray:
        is_drawn = np.minimum(np.arange(len(table)) / size, 1)[:, None]
        grown = (1 - is_drawn) * table[:, kept : kept + width]
        grown[1:] += is_drawn[1:] * table[:-1, drawn : drawn + width]
        return grown

    def term_adder(self, sums: np.ndarray, entries: Entries, regions: Corners) -> Callable[..., None]:
        depths, width = sums.shape[1:]

        def add(table: np.ndarray, first_column: int, start: int, end: int, last_row: int) -> None:
            amounts = entries.amounts[start:end]
            corners, entry = _corners_in(regions, entries.regions[start:end])
            # The sum of the amounts changes only at these depths.
            changing, level = np.unique(np.append(0, corners["depth"]), return_inverse=True)
            places, heights = level[1:] * width + corners["column"], np.diff(changing, append=depths)
            for row, own in zip([*range(amounts.shape[1] - 1), last_row], amounts.T, strict=True):
                if own.any():
                    at_corners = np.bincount(places, corners["sign"] * own[entry], len(changing) * width)
                    by_state = at_corners.reshape(-1, width).cumsum(axis=1).cumsum(axis=0).repeat(heights, axis=0)
                    sums[row] += by_state * table[:, first_column : first_column + width]

        return add

    def tally(
        self, table: np.ndarray, rows: np.ndarray, holdings: np.ndarray, amounts: np.ndarray, showdowns: Showdowns
    ) -> None:
        by_place, step = table.reshape(-1, table.shape[-1]), _PRODUCTS_AT_ONCE // len(showdowns.outcomes)
        for part in (slice(first, first + step) for first in range(0, len(rows), step)):
            places = rows[part, None] * table.shape[1] + showdowns.terms[showdowns.kinds[holdings[part]]]
            chances = showdowns.chances[holdings[part]]
            for quantity, own in enumerate(np.moveaxis(amounts[part], -1, 0)):
                by_place[:, quantity] += np.bincount(
                    places.ravel(), (chances * own[:, showdowns.outcomes]).ravel(), len(by_place)
                )

    def add_gains(
        self,
        gains: np.ndarray,
        table: np.ndarray,
        first_column: int,
        weights: np.ndarray,
        entries: Entries,
        regions: Corners,
    ) -> None:
        weighted = weights * table[:, first_column : first_column + weights.shape[1]]
        from_corner = weighted[::-1, ::-1].cumsum(axis=0).cumsum(axis=1)[::-1, ::-1]
        seen, change = np.divmod(entries.regions, len(gains))
        seen, which = np.unique(seen, return_inverse=True)
        corners, owner = _corners_in(regions, (seen[:, None] * gains.shape[1] + np.arange(gains.shape[1])).ravel())
        in_region = np.bincount(
            owner, corners["sign"] * from_corner[corners["depth"], corners["column"]], len(seen) * gains.shape[1]
        )
        amounts = np.bincount(change * len(seen) + which, entries.amounts[:, 0], len(gains) * len(seen))
        gains += amounts.reshape(len(gains), -1) @ in_region.reshape(len(seen), -1)
