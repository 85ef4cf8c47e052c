"""A sum of c(M) * W(M) over multisets M, laid out to be evaluated for many shoes.

W(M) is a product over ranks, divided by a number that depends only on the size of M. The ranks are cut into three
parts: low (A to 3), middle (4 to 6) and high. Far fewer distinct parts occur than terms, so each part's product is
worked out once for a shoe, as is each divisor. These are the factors. Terms that differ only in their low part, and not
in its size, form a run:

    value = sum over runs of (middle * high * divisor) * (sum over the run's terms of c * low)

That leaves one multiply-add for a term.
"""

from typing import NamedTuple

import numpy as np

from cutcard.solver.blackjack.cards import WIDE_CARD, unpack_wide
from cutcard.solver.blackjack.plan.hands import run_bounds
from cutcard.solver.blackjack.shoes import ALL_RANKS

_PARTS = (range(3), range(3, 6), range(6, 10))

# The product of ways[ranks[i], counts[i]]. A count of 0 gives 1.
FACTOR = np.dtype([("ranks", "u1", (4,)), ("counts", "u1", (4,))], align=True)
RUN = np.dtype([("first_term", "i4"), ("end_term", "i4"), ("factors", "i4", (3,))], align=True)


class Polynomial(NamedTuple):
    factors: np.ndarray  # FACTOR
    runs: np.ndarray  # RUN
    # By term.
    coefficients: np.ndarray
    low_factors: np.ndarray


def lay_out(multisets: np.ndarray, coefficients: np.ndarray) -> Polynomial:
    """`multisets` are distinct, and packed wide."""
    factors: list[np.ndarray] = []
    numbers, sizes = [], []
    for ranks in _PARTS:
        distinct, which = np.unique(multisets & 63 * WIDE_CARD[ranks].sum(), return_inverse=True)
        own = np.zeros(len(distinct), FACTOR)
        own["ranks"][:, : len(ranks)], own["counts"][:, : len(ranks)] = ranks, unpack_wide(distinct)[:, ranks]
        numbers.append(sum(map(len, factors)) + which)
        sizes.append(own["counts"].sum(axis=1, dtype=np.intp)[which])
        factors.append(own)
    divisors = np.zeros(np.sum(sizes, axis=0).max(initial=0) + 1, FACTOR)
    divisors["ranks"][:, 0], divisors["counts"][:, 0] = ALL_RANKS, np.arange(len(divisors))
    (low, middle, high), divisor = numbers, sum(map(len, factors)) + np.sum(sizes, axis=0)
    count = sum(map(len, factors)) + len(divisors)

    # Runs whose low parts have one size come together, which keeps those factors in the cache. Among them, runs of one
    # length come together, so that a processor predicts where each ends.
    _, run, lengths = np.unique((sizes[0] * count + high) * count + middle, return_inverse=True, return_counts=True)
    order = np.argsort((sizes[0] * (lengths.max() + 1) + lengths[run]) * len(lengths) + run, kind="stable")
    bounds = run_bounds(run[order])
    runs, first = np.zeros(len(lengths), RUN), order[bounds[:-1]]
    runs["first_term"], runs["end_term"] = bounds[:-1], bounds[1:]
    runs["factors"] = np.column_stack([middle[first], high[first], divisor[first]])
    return Polynomial(np.concatenate([*factors, divisors]), runs, coefficients[order], low[order].astype(np.int32))
