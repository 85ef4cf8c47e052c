"""The dealer's sums as straight-line CUDA code, for gpu_kernels/blackjack/dealer.cu.

Let H be the player's cards with the upcard, and D the cards that the dealer draws. Then W(H + D) is the product of

    the ways to draw H's cards of the ranks 2 to T                   the same for every term
    for each of those ranks, the ways to draw D's cards after H's    r2_1, r2_2 ... rT_2
    the ways to draw the aces of H and D together                    aces_0, aces_1 ...
    the divisor for so many cards                                    over_0, over_1 ...

The terms of one ending with equally many cards and aces form a cell, and are summed first, in Horner's form. That sum
serves all the multisets of a row, each of which has one more ace than the last. Under a ten, for one:

    const double cell_1_0 = r7_1;                  // one card and no ace: T,7
    if (row.needs(0, ending)) total0 += (cell_1_0 * aces_0) * over_1;
    if (row.needs(1, ending)) total1 += (cell_1_0 * aces_1) * over_2;
"""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import chain, combinations
from typing import NamedTuple

import numpy as np

from cutcard.gpu_kernels.blackjack.layout import ACES_PER_ROW
from cutcard.solver.blackjack.cards import ACE, RANKS, TWO
from cutcard.solver.blackjack.plan.dealer import dealer_terms

# A cell that waits to be used takes two registers, and so does a product of two factors that is kept.
_CELLS_AT_ONCE, _FEWEST_USES = 10, 5
# Three resident blocks of 128 threads leave each thread 168 registers. Lower upcards have more factors, and get two.
# So does every upcard where the terms of 22 are summed too.
_LOW_UPCARDS = 8
_KERNEL = """
extern "C" __global__ void __launch_bounds__(THREADS, {blocks}) sum_upcard_{upcard}(
    const Shoes shoes, const Dealer dealer)
{{
    sum_chains<{upcard}>(shoes, dealer);
}}
"""


# A term is the product of some factors. One is its number of orderings, and the others are variables.
Term = frozenset[str]


class Cell(NamedTuple):
    ending: int
    size: int
    aces: int

    @property
    def name(self) -> str:
        return f"cell_{self.size}_{self.aces}"


Cells = dict[Cell, list[Term]]


def dealer_source(hit_soft_17: bool, with_22: bool) -> str:
    terms, lines = dealer_terms(hit_soft_17, with_22), []
    for upcard in range(10):
        own = terms.upcards == upcard
        drawn = terms.cards[own] - (np.arange(10) == upcard)
        cells: Cells = {}
        for ending, cards, orderings in zip(
            terms.endings[own].tolist(), drawn.tolist(), terms.orderings[own], strict=True
        ):
            factors = [f"r{RANKS[rank]}_{cards[rank]}" for rank in range(1, 10) if cards[rank]]
            factors += [f"{orderings:.1f}"] if orderings > 1 else []
            cells.setdefault(Cell(ending, sum(cards), cards[ACE]), []).append(Term(factors))
        lines.append(f"template <> __device__ void sum_endings<{upcard}>(Row& row) {{")
        lines += _factors(upcard, drawn)
        lines += _take_out_products(cells, most=4 if with_22 else 12)
        for ending in sorted({cell.ending for cell in cells}):
            lines += _ending(ending, {cell: cells[cell] for cell in sorted(cells) if cell.ending == ending})
        lines += ["}", _KERNEL.format(upcard=upcard, blocks=2 if upcard < _LOW_UPCARDS or with_22 else 3)]
    return "\n".join(lines)


def _factors(upcard: int, drawn: np.ndarray) -> Iterator[str]:
    held = [f"row.cards({rank}) + {int(rank == upcard)}" for rank in range(10)]
    yield "const double step = row.depletion();"
    yield "double common = 1;"
    for rank in range(1, 10):
        name = f"r{RANKS[rank]}"
        yield f"if ({held[rank]}) common *= row.shoe.ways({rank}, {held[rank]});"
        yield f"const double {name}_1 = row.left({rank}, {held[rank]});"
        # Counting down passes through zero, so a rank that runs out needs no test.
        for count in range(2, drawn[:, rank].max() + 1):
            yield f"const double {name}_{count} = {name}_{count - 1} * fma({1 - count}.0, step, {name}_1);"
    yield f"const double aces_left = row.left(ACE, {held[ACE]}), aces_0 = common * row.shoe.ways(ACE, {held[ACE]});"
    for count in range(1, drawn[:, ACE].max() + ACES_PER_ROW):
        yield f"const double aces_{count} = aces_{count - 1} * fma({1 - count}.0, step, aces_left);"
    for count in range(drawn.sum(axis=1).min(), drawn.sum(axis=1).max() + ACES_PER_ROW):
        # A reference is read from shared memory at each use. The deuce has too many factors to keep these in registers.
        yield f"const double{'&' * (upcard == TWO)} over_{count} = row.divisor({count});"


def _take_out_products(cells: Cells, most: int) -> Iterator[str]:
    """Define the products that Horner's form would multiply most often, and put them in place of their two factors."""
    # Most cells stay as they are from one product to the next.
    pairs_in = cache(lambda *terms: list(_lone_pairs(list(terms))))
    for _ in range(most):
        pairs = Counter(chain.from_iterable(pairs_in(*terms) for terms in cells.values()))
        (one, other), uses = pairs.most_common(1)[0]
        if uses < _FEWEST_USES:
            return
        product = f"{one}_{other}"
        yield f"const double {product} = {one} * {other};"
        for terms in cells.values():
            terms[:] = [term - {one, other} | {product} if {one, other} <= term else term for term in terms]


def _lone_pairs(terms: list[Term]) -> Iterator[tuple[str, str]]:
    """Pairs of the variables that a term shares with no other in Horner's form."""
    for factor, inner in _branches(terms):
        if len(inner) > 1:
            yield from _lone_pairs(inner)
        else:
            yield from combinations(sorted(filter(str.isidentifier, inner[0] | {factor})), 2)


def _ending(ending: int, cells: Cells) -> Iterator[str]:
    yield f"if (row.needs({ending})) {{"
    yield "double " + ", ".join(f"total{multiset} = 0" for multiset in range(ACES_PER_ROW)) + ";"
    for start in range(0, len(cells), _CELLS_AT_ONCE):
        some = list(cells)[start : start + _CELLS_AT_ONCE]
        yield from (f"const double {cell.name} = {_horner(cells[cell])};" for cell in some)
        for multiset in range(ACES_PER_ROW):
            yield f"if (row.needs({multiset}, {ending})) {{"
            for size in sorted({cell.size for cell in some}):
                with_aces = " + ".join(
                    f"{cell.name} * aces_{cell.aces + multiset}" for cell in some if cell.size == size
                )
                yield f"total{multiset} += ({with_aces}) * over_{size + multiset};"
            if start + _CELLS_AT_ONCE >= len(cells):
                yield f"row.add({multiset}, {ending}, total{multiset});"
            yield "}"
    yield "}"


def _horner(terms: list[Term]) -> str:
    constants = ["1.0" for term in terms if not term]
    return " + ".join(constants + [f"{factor} * ({_horner(inner)})" for factor, inner in _branches(terms)])


def _branches(terms: list[Term]) -> Iterator[tuple[str, list[Term]]]:
    """Takes out the factor that most terms have, again and again. Each comes with those terms, less that factor."""
    while terms := [term for term in terms if term]:
        counts = Counter(chain.from_iterable(terms))
        factor = max(sorted(counts), key=counts.__getitem__)
        yield factor, [term - {factor} for term in terms if factor in term]
        terms = [term for term in terms if factor not in term]
