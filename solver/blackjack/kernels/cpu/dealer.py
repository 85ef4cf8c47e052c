"""The return of standing, in Numba. Each vector lane holds a different shoe, so all lanes follow the plan in step.

For the hand H with E pair cards gone, it is the sum over the dealer's terms D of orderings(D) * payback * W(H + E + D).
The three steps of plan/dealer.py take the factors of W in turn: the outer ranks, the inner rank, and then the pair
rank with the divisor. Only the hands that are marked as needed are summed.
"""

from typing import Any, NamedTuple

import numpy as np

from cutcard.solver.blackjack.payoffs import LIVE, STANDINGS, TOTAL_21, TOTAL_22
from cutcard.solver.blackjack.plan.dealer import DealerPlan, Finishes
from cutcard.solver.blackjack.plan.hands import Family
from cutcard.solver.blackjack.shoes import ALL_RANKS, SPAN
from cutcard.solver.cpu.jit import helper, kernel
from cutcard.solver.cpu.simd import keep_rolled, load, multiply_add, splat, store

# Counts of further pair cards that one pass over the cells serves: all that four hands need.
REMOVALS_PER_PASS = 5

Vector = Any


class Sums(NamedTuple):
    """All but the first two are arrays of vectors."""

    hands: np.ndarray
    needed: np.ndarray  # [hand]
    left: np.ndarray  # [rank, cards gone]
    ways: np.ndarray
    pair_ways: np.ndarray  # [other cards, pair cards]: the pair rank's factor of W, over W's divisor
    products: np.ndarray  # [prefix]
    paid: np.ndarray  # [standing, bin]
    by_cell: np.ndarray  # [cell]
    stand: np.ndarray  # [payout, hand, removal]


@helper
def fill_pair_ways(pair_rank: int, sums: Sums) -> None:
    for others in range(SPAN):
        for pairs in range(SPAN - others):
            factor = load(sums.ways, (pair_rank, pairs)) * load(sums.ways, (ALL_RANKS, others + pairs))
            store(sums.pair_ways, (others, pairs), factor)


@helper
def fill_stand_returns(
    family: Family, dealer: DealerPlan, upcard: int, removals: int, payout: Any, sums: Sums, stand: np.ndarray
) -> None:
    """Fill `stand[hand, removal]`."""
    start, end = dealer.upcards[upcard], dealer.upcards[upcard + 1]
    prefixes = dealer.prefixes[start.first_prefix : end.first_prefix]
    bins, cells = dealer.bins[start.first_bin : end.first_bin], dealer.cells[start.first_cell : end.first_cell]
    for group in family.groups:
        members, standings = family.members[group.first_member : group.end_member], 0
        for index in members:
            if sums.needed[index]:
                standings = sums.hands[index].standing + 1  # members are in order of standing
        if not standings:
            continue
        _fill_products(family, prefixes, sums.hands[members[0]].cards, sums)
        _fill_bins(dealer.terms, bins, standings, payout, sums)
        summed = -1, -1
        for index in members:
            if sums.needed[index]:
                hand = sums.hands[index]
                # Hands that differ only in their pair cards have the same cells.
                standing, inner_cards = np.intp(hand.standing), np.intp(hand.cards[family.inner_rank])
                if (standing, inner_cards) != summed:
                    _fill_cells(cells, bins, sums.paid[standing], sums.ways[family.inner_rank, inner_cards:], sums)
                    summed = standing, inner_cards
                _sum_cells(family, cells, hand, removals, sums, stand[index])


@helper
def _fill_products(family: Family, prefixes: np.ndarray, held: np.ndarray, sums: Sums) -> None:
    product = splat(1.0)
    for rank in range(10):
        if rank != family.pair_rank and rank != family.inner_rank:
            product = product * load(sums.ways, (rank, held[rank]))
    store(sums.products, 0, product)
    for index in range(1, len(prefixes)):
        prefix = prefixes[index]
        one_more = load(sums.left, (prefix.rank, held[prefix.rank] + prefix.seen))
        store(sums.products, index, load(sums.products, prefix.parent) * one_more)


@helper
def _fill_bins(terms: np.ndarray, bins: np.ndarray, standings: int, payout: Any, sums: Sums) -> None:
    """The sum of payoffs.py, from the highest total down."""
    for index in range(len(bins)):
        runs = bins[index].first_term
        unbeaten = splat(payout.win) * sum_terms(terms, runs[LIVE], runs[LIVE + 1], sums.products)
        if runs[TOTAL_22] < runs[TOTAL_22 + 1]:
            chance = sum_terms(terms, runs[TOTAL_22], runs[TOTAL_22 + 1], sums.products)
            unbeaten = multiply_add(splat(payout.dealer_22 - payout.win), chance, unbeaten)
        for standing in range(STANDINGS - 1):
            if standing == standings:
                break
            equal = sum_terms(terms, runs[TOTAL_21 + standing], runs[TOTAL_21 + standing + 1], sums.products)
            store(sums.paid, (standing, index), multiply_add(splat(payout.tie - payout.win), equal, unbeaten))
            unbeaten = multiply_add(splat(-payout.win), equal, unbeaten)
        else:
            store(sums.paid, (STANDINGS - 1, index), unbeaten)


@helper
def sum_terms(terms: np.ndarray, first: int, end: int, products: np.ndarray) -> Vector:
    total = splat(0.0)
    for index in range(first, end):
        term = terms[index]
        total = multiply_add(splat(term.orderings), load(products, term.prefix), total)
        keep_rolled()
    return total


@helper
def _fill_cells(cells: np.ndarray, bins: np.ndarray, paid: np.ndarray, inner_ways: np.ndarray, sums: Sums) -> None:
    for place in range(len(cells)):
        total = splat(0.0)
        for index in range(cells[place].first_bin, cells[place].end_bin):
            total = multiply_add(load(paid, index), load(inner_ways, bins[index].inner_cards), total)
            keep_rolled()
        store(sums.by_cell, place, total)


@helper
def _sum_cells(family: Family, cells: np.ndarray, hand: Any, removals: int, sums: Sums, stand: np.ndarray) -> None:
    other_cards = np.intp(hand.size) - np.intp(hand.cards[family.pair_rank])
    pair_cards = hand.cards[family.pair_rank] + family.other_pair_cards
    if removals == 1:
        total = splat(0.0)
        for place in range(len(cells)):
            factor = load(
                sums.pair_ways, (other_cards + cells[place].other_cards, pair_cards + cells[place].pair_cards)
            )
            total = multiply_add(load(sums.by_cell, place), factor, total)
        store(stand, 0, total)
        return
    for removed in range(0, removals, REMOVALS_PER_PASS):
        # Five names rather than an array, so that the sums stay in registers.
        total0 = total1 = total2 = total3 = total4 = splat(0.0)
        for place in range(len(cells)):
            weight, cell = load(sums.by_cell, place), cells[place]
            others, pairs = other_cards + cell.other_cards, pair_cards + cell.pair_cards + removed
            total0 = multiply_add(weight, load(sums.pair_ways, (others, pairs)), total0)
            total1 = multiply_add(weight, load(sums.pair_ways, (others, pairs + 1)), total1)
            total2 = multiply_add(weight, load(sums.pair_ways, (others, pairs + 2)), total2)
            total3 = multiply_add(weight, load(sums.pair_ways, (others, pairs + 3)), total3)
            total4 = multiply_add(weight, load(sums.pair_ways, (others, pairs + 4)), total4)
        for further, total in enumerate((total0, total1, total2, total3, total4)):
            store(stand, removed + further, total)


@kernel
def sum_finishes(finishes: Finishes, ways: np.ndarray, chances: np.ndarray) -> None:
    """Fill `chances[upcard and outcome]`."""
    for place in range(len(chances)):
        total = splat(0.0)
        for index in range(finishes.first[place], finishes.first[place + 1]):
            hand = finishes.hands[index]
            chance = load(ways, (ALL_RANKS, hand.size))
            for rank in range(10):
                chance = chance * load(ways, (rank, hand.cards[rank]))
            total = multiply_add(splat(hand.orderings), chance, total)
        store(chances, place, total)
