"""The dealer's endings together with one or two of the player's hands, in Numba, for one shoe.

Two hands H and H' meet the dealer's ending with the chance sum over D of orderings(D) * W(H + H' + D). That depends
only on their union, and many pairs have the same one. So the distinct unions are listed, each is summed against the
dealer in a lane of its own, and each pair then adds its union's chances to the tally of its two kinds.
"""

from typing import NamedTuple

import numpy as np

from cutcard.solver.blackjack.kernels.cpu.dealer import sum_terms
from cutcard.solver.blackjack.kernels.interface import Holdings
from cutcard.solver.blackjack.payoffs import ENDINGS
from cutcard.solver.blackjack.plan.dealer import MOST_DEALER_CARDS, DealerPlan
from cutcard.solver.blackjack.shoes import ALL_RANKS
from cutcard.solver.cpu.jit import helper, kernel
from cutcard.solver.cpu.simd import LANES, load, multiply_add, splat, store


class Room(NamedTuple):
    """Arrays of vectors, with a multiset in each lane."""

    # [rank, further cards]: for an outer rank, the cards left; for the others and ALL_RANKS, the shoe's `ways`.
    factors: np.ndarray
    products: np.ndarray  # [prefix]
    by_cell: np.ndarray  # [ending]
    totals: np.ndarray  # [removal, ending]


@kernel
def list_unions(cards: np.ndarray, places: np.ndarray, unions: np.ndarray, union_of: np.ndarray) -> int:
    """Fill `unions`, and `union_of` each pair i <= j. `places` is a hash table of zeros, of a power of two."""
    count = pair = 0
    for one in range(len(cards)):
        for other in range(one, len(cards)):
            union = cards[one] + cards[other]
            place = np.intp(np.uint64(union) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(36)) & len(places) - 1
            while places[place] and unions[places[place] - 1] != union:
                place = place + 1 & len(places) - 1
            if not places[place]:
                unions[count] = union
                count += 1
                places[place] = count
            union_of[pair] = places[place] - 1
            pair += 1
    return count


@kernel
def add_pairs(holdings: Holdings, union_of: np.ndarray, chances: np.ndarray, tally: np.ndarray) -> None:
    """Half of the tally, which is completed by its transpose. The lanes are endings here."""
    pair = 0
    for one in range(len(holdings.cards)):
        for other in range(one, len(holdings.cards)):
            weight = splat(holdings.weights[one] * holdings.weights[other] * (0.5 if one == other else 1.0))
            sums, union = tally[holdings.kinds[one], holdings.kinds[other]], union_of[pair]
            for removed in range(len(sums)):
                store(sums, removed, multiply_add(weight, load(chances, (union, removed)), load(sums, removed)))
            pair += 1


@kernel
def fill_chances(
    cards: np.ndarray,
    left: np.ndarray,
    ways: np.ndarray,
    dealer: DealerPlan,
    upcard: int,
    pair_rank: int,
    inner_rank: int,
    room: Room,
    chances: np.ndarray,
) -> None:
    """Fill `chances[multiset, removal, ending]`, by the three steps of plan/dealer.py."""
    start, end = dealer.upcards[upcard], dealer.upcards[upcard + 1]
    prefixes = dealer.prefixes[start.first_prefix : end.first_prefix]
    bins, cells = dealer.bins[start.first_bin : end.first_bin], dealer.cells[start.first_cell : end.first_cell]
    removals = chances.shape[1]
    for first in range(0, len(cards), LANES):
        for lane in range(LANES):
            _fill_lane(
                cards[min(first + lane, len(cards) - 1)], lane, left, ways, pair_rank, inner_rank, removals, room
            )
        for index in range(1, len(prefixes)):
            prefix = prefixes[index]
            one_more = load(room.factors, (prefix.rank, prefix.seen))
            store(room.products, index, load(room.products, prefix.parent) * one_more)
        for removed in range(removals):
            for ending in range(ENDINGS):
                store(room.totals, (removed, ending), splat(0.0))

        for cell in cells:
            for ending in range(ENDINGS):
                total = splat(0.0)
                for index in range(cell.first_bin, cell.end_bin):
                    runs = bins[index].first_term
                    if runs[ending] < runs[ending + 1]:
                        outer = sum_terms(dealer.terms, runs[ending], runs[ending + 1], room.products)
                        total = multiply_add(outer, load(room.factors, (inner_rank, bins[index].inner_cards)), total)
                store(room.by_cell, ending, total)
            for removed in range(removals):
                pairs = cell.pair_cards + removed
                factor = load(room.factors, (pair_rank, pairs)) * load(
                    room.factors, (ALL_RANKS, pairs + cell.other_cards)
                )
                for ending in range(ENDINGS):
                    total = multiply_add(load(room.by_cell, ending), factor, load(room.totals, (removed, ending)))
                    store(room.totals, (removed, ending), total)

        for lane in range(min(LANES, len(cards) - first)):
            for removed in range(removals):
                for ending in range(ENDINGS):
                    chances[first + lane, removed, ending] = room.totals[removed, ending, lane]


@helper
def _fill_lane(
    held: np.ndarray,
    lane: int,
    left: np.ndarray,
    ways: np.ndarray,
    pair_rank: int,
    inner_rank: int,
    removals: int,
    room: Room,
) -> None:
    product, size = 1.0, 0
    for rank in range(10):
        size += held[rank]
        # The dealer stops after so many cards of one rank, and one more can be the upcard.
        most = min(16 // (rank + 1) + 2, MOST_DEALER_CARDS)
        if rank in (pair_rank, inner_rank):
            for further in range(most + removals):
                room.factors[rank, further, lane] = ways[rank, held[rank] + further]
        else:
            product *= ways[rank, held[rank]]
            for further in range(most):
                room.factors[rank, further, lane] = left[rank, held[rank] + further]
    for further in range(MOST_DEALER_CARDS + removals):
        room.factors[ALL_RANKS, further, lane] = ways[ALL_RANKS, size + further]
    room.products[0, lane] = product
