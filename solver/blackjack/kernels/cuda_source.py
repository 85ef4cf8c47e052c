"""The dealer's sums as straight-line CUDA code, for gpu_kernels/blackjack/dealer.cu.

Let H be the player's cards with the upcard, and D the cards that the dealer draws. Then W(H + D) is the product of

    the ways to draw H's cards of the ranks 2 to T                   the same for every term
    for each of those ranks, the ways to draw D's cards after H's    r2_1, r2_2 ... rT_2
    the ways to draw the aces of H and D together                    aces_0, aces_1 ...
    the divisor for so many cards                                    over_0, over_1 ...

The terms of one ending with equally many cards and aces are summed first, in Horner's form. That sum serves all the
multisets of a row, each of which has one more ace than the last. Under a ten, for one:

    cell = r7_1;                                   // one card, no ace: T,7
    size0 += cell * aces_0;  size1 += cell * aces_1;  size2 += cell * aces_2;
    total0 += size0 * over_1;  total1 += size1 * over_2;  total2 += size2 * over_3;
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cutcard.gpu_kernels.blackjack.layout import ACES_PER_ROW
from cutcard.solver.blackjack.cards import ACE, RANKS
from cutcard.solver.blackjack.plan.dealer import dealer_terms

_MULTISETS = range(ACES_PER_ROW)
# Three resident blocks of 128 threads leave each thread 168 registers. The lowest upcards have more factors, and
# get two blocks: an ace and a two, and with the terms of 22 a three as well.
_LOW_UPCARDS = 2
_KERNEL = """
extern "C" __global__ void __launch_bounds__(THREADS, {blocks}) sum_upcard_{upcard}(
    const double* __restrict__ ways, const int* __restrict__ sizes, int shoe_count, const Row* __restrict__ rows,
    int row_count, const int* __restrict__ depths, double* __restrict__ chances)
{{
    sum_rows<{upcard}>(ways, sizes, shoe_count, rows, row_count, depths, chances);
}}
"""


class Term(NamedTuple):
    orderings: float
    factors: frozenset[str]


def dealer_source(hit_soft_17: bool, with_22: bool) -> str:
    terms, lines = dealer_terms(hit_soft_17, with_22), []
    for upcard in range(10):
        own = terms.upcards == upcard
        drawn = terms.cards[own] - (np.arange(10) == upcard)
        lines.append(f"template <> __device__ void sum_endings<{upcard}>(")
        lines.append("const Shoe& shoe, const Row& row, int depth, const Sums& sums) {")
        lines += _factors(upcard, drawn)
        for ending in np.unique(terms.endings[own]).tolist():
            these = terms.endings[own] == ending
            lines += _ending(ending, drawn[these], terms.orderings[own][these])
        lines += ["}", _KERNEL.format(upcard=upcard, blocks=2 if upcard < _LOW_UPCARDS + with_22 else 3)]
    return "\n".join(lines)


def _factors(upcard: int, drawn: np.ndarray) -> Iterator[str]:
    held = [f"row.cards[{rank}] + {int(rank == upcard)}" for rank in range(10)]
    yield "const double step = shoe.depletion();"
    yield "const double common = " + " * ".join(f"shoe.ways({rank}, {held[rank]})" for rank in range(1, 10)) + ";"
    for rank in range(1, 10):
        name = f"r{RANKS[rank]}"
        yield f"const double {name}_1 = shoe.left({rank}, {held[rank]});"
        # Counting down passes through zero, so a rank that runs out needs no test.
        for count in range(2, drawn[:, rank].max() + 1):
            yield f"const double {name}_{count} = {name}_{count - 1} * ({name}_1 - {count - 1} * step);"
    yield f"const double aces_left = shoe.left(ACE, {held[ACE]}), aces_0 = common * shoe.ways(ACE, {held[ACE]});"
    for count in range(1, drawn[:, ACE].max() + ACES_PER_ROW):
        yield f"const double aces_{count} = aces_{count - 1} * (aces_left - {count - 1} * step);"
    for count in range(drawn.sum(axis=1).min(), drawn.sum(axis=1).max() + ACES_PER_ROW):
        yield f"const double over_{count} = shoe.ways(ALL_RANKS, row.size + {1 + count});"


def _ending(ending: int, drawn: np.ndarray, orderings: np.ndarray) -> Iterator[str]:
    yield f"if (depth > {ending}) {{"
    yield "double cell, " + ", ".join(f"size{each}, total{each} = 0" for each in _MULTISETS) + ";"
    sizes = drawn.sum(axis=1)
    for size in np.unique(sizes).tolist():
        for place, aces in enumerate(np.unique(drawn[sizes == size, ACE]).tolist()):
            these = np.flatnonzero((sizes == size) & (drawn[:, ACE] == aces))
            yield f"cell = {_horner([Term(orderings[index], _factor_names(drawn[index])) for index in these])};"
            yield " ".join(f"size{each} {'+=' if place else '='} cell * aces_{aces + each};" for each in _MULTISETS)
        yield " ".join(f"total{each} += size{each} * over_{size + each};" for each in _MULTISETS)
    yield " ".join(f"sums.put({each}, {ending}, total{each});" for each in _MULTISETS) + " }"


def _factor_names(cards: np.ndarray) -> frozenset[str]:
    return frozenset(f"r{RANKS[rank]}_{cards[rank]}" for rank in range(1, 10) if cards[rank])


def _horner(terms: list[Term]) -> str:
    """Takes out the factor that most terms have, again and again."""
    parts = [f"{term.orderings:.1f}" for term in terms if not term.factors]
    while terms := [term for term in terms if term.factors]:
        counts = Counter(factor for term in terms for factor in term.factors)
        factor = max(sorted(counts), key=counts.__getitem__)
        inner = [Term(term.orderings, term.factors - {factor}) for term in terms if factor in term.factors]
        parts.append(f"{factor} * ({_horner(inner)})")
        terms = [term for term in terms if factor not in term.factors]
    return " + ".join(parts)
