"""The dealer's endings together with one or two of the player's hands, in Numba, for one shoe.

Two hands H and H' meet the dealer's ending with the chance sum over D of orderings(D) * W(H + H' + D). That depends
only on their union, and many pairs have the same one. So the distinct unions are listed, each is summed against the
dealer by the three steps of plan/dealer.py, and each pair then adds its union's chances to the tally of its two kinds.

The lanes of a vector are the endings here.
"""

from typing import NamedTuple

import numpy as np

from cutcard.solver.blackjack.cards import WIDE_BITS
from cutcard.solver.blackjack.kernels.cpu.dealer import REMOVALS_PER_PASS
from cutcard.solver.blackjack.kernels.interface import Holdings
from cutcard.solver.blackjack.plan.dealer import DealerPlan
from cutcard.solver.blackjack.shoes import WIDE_SPAN
from cutcard.solver.cpu.jit import helper, kernel
from cutcard.solver.cpu.simd import LANES, keep_rolled, load, load_at, multiply_add, prefetch, splat, store

_PAIRS_AHEAD = 8


class Shoe(NamedTuple):
    left: np.ndarray
    ways: np.ndarray
    pair_rank: int
    inner_rank: int
    # [other cards * WIDE_SPAN + pair cards]: the pair rank's factor of W, over W's divisor.
    pair_ways: np.ndarray


class Room(NamedTuple):
    held: np.ndarray  # [rank]
    products: np.ndarray  # [prefix]
    by_bin: np.ndarray  # [bin, ending]
    by_cell: np.ndarray  # [cell, ending]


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
def add_pairs(
    holdings: Holdings,
    mixed: np.ndarray,
    ends: np.ndarray,
    union_of: np.ndarray,
    chances: np.ndarray,
    tally: np.ndarray,
) -> None:
    """Half of the tally, which its transpose completes. `chances` is flat.

    `mixed[holding, mix, removal, class]` is a holding's weights, already summed with the mixes. There are two classes.
    A mix has no weight from the removal `ends[mix]` on.
    """
    pair, union_size = 0, mixed.shape[2] * LANES
    for one in range(len(holdings.cards)):
        for other in range(one, len(holdings.cards)):
            share, start = 0.5 if one == other else 1.0, union_of[pair] * union_size
            first, second = share * holdings.weights[other, 0], share * holdings.weights[other, 1]
            # The unions come in no order, and are too many for the cache.
            soon = union_of[min(pair + _PAIRS_AHEAD, len(union_of) - 1)] * union_size
            for place in range(soon, soon + union_size, LANES):
                prefetch(chances, place)
                keep_rolled()
            for mix in range(len(ends)):
                own, total = mixed[one, mix], splat(0.0)
                for removed in range(ends[mix]):
                    weight = own[removed, 0] * first + own[removed, 1] * second
                    total = multiply_add(splat(weight), load_at(chances, start + removed * LANES), total)
                    keep_rolled()
                kinds = holdings.kinds[one], holdings.kinds[other], mix
                store(tally, kinds, load(tally, kinds) + total)
            pair += 1


@kernel
def fill_chances(
    cards: np.ndarray, order: np.ndarray, shoe: Shoe, dealer: DealerPlan, upcard: int, room: Room, chances: np.ndarray
) -> None:
    """Fill `chances[multiset, removal, ending]`. In `order`, the packed multisets come by outer and then inner cards."""
    start, end = dealer.upcards[upcard], dealer.upcards[upcard + 1]
    cells, held = dealer.cells[start.first_cell : end.first_cell], room.held
    for index in order:
        new_group = new_cells = index == order[0]
        size = 0
        for rank in range(10):
            count = cards[index] >> WIDE_BITS * rank & 2**WIDE_BITS - 1
            if count != held[rank] and rank != shoe.pair_rank:
                new_group, new_cells = new_group or rank != shoe.inner_rank, True
            held[rank], size = count, size + count
        if new_group:
            _fill_bins(shoe, dealer, upcard, room)
        if new_cells:
            _fill_cells(cells, shoe.ways[shoe.inner_rank, held[shoe.inner_rank] :], room)
        _sum_cells(cells, size - held[shoe.pair_rank], held[shoe.pair_rank], shoe.pair_ways, room, chances[index])


@helper
def _fill_bins(shoe: Shoe, dealer: DealerPlan, upcard: int, room: Room) -> None:
    start, end = dealer.upcards[upcard], dealer.upcards[upcard + 1]
    prefixes, held, products = dealer.prefixes[start.first_prefix : end.first_prefix], room.held, room.products
    products[0] = 1
    for rank in range(10):
        if rank != shoe.pair_rank and rank != shoe.inner_rank:
            products[0] *= shoe.ways[rank, held[rank]]
    for index in range(1, len(prefixes)):
        prefix = prefixes[index]
        products[index] = products[prefix.parent] * shoe.left[prefix.rank, np.uintp(held[prefix.rank] + prefix.seen)]
    for index in range(end.first_bin - start.first_bin):
        store(room.by_bin, index, splat(0.0))
    for term in dealer.terms[
        dealer.bins[start.first_bin].first_term[0] : dealer.bins[end.first_bin - 1].first_term[-1]
    ]:
        room.by_bin[term.bin - start.first_bin, term.ending] += term.orderings * products[term.prefix]


@helper
def _fill_cells(cells: np.ndarray, inner_ways: np.ndarray, room: Room) -> None:
    for index in range(len(cells)):
        total, inner_cards = splat(0.0), np.uintp(cells[index].inner_cards)
        for place in range(cells[index].first_bin, cells[index].end_bin):
            total = multiply_add(load(room.by_bin, place), splat(inner_ways[inner_cards]), total)
            inner_cards += np.uintp(1)
            keep_rolled()
        store(room.by_cell, index, total)


@helper
def _sum_cells(
    cells: np.ndarray, other_cards: int, pair_cards: int, pair_ways: np.ndarray, room: Room, chances: np.ndarray
) -> None:
    for removed in range(0, len(chances), REMOVALS_PER_PASS):
        factors = pair_ways[other_cards * WIDE_SPAN + pair_cards + removed :]
        total0 = total1 = total2 = total3 = total4 = splat(0.0)
        for index in range(len(cells)):
            weight, cell = load(room.by_cell, index), cells[index]
            place = np.uintp(cell.other_cards * WIDE_SPAN + cell.pair_cards)
            total0 = multiply_add(weight, splat(factors[place]), total0)
            total1 = multiply_add(weight, splat(factors[place + np.uintp(1)]), total1)
            total2 = multiply_add(weight, splat(factors[place + np.uintp(2)]), total2)
            total3 = multiply_add(weight, splat(factors[place + np.uintp(3)]), total3)
            total4 = multiply_add(weight, splat(factors[place + np.uintp(4)]), total4)
        for further, total in enumerate((total0, total1, total2, total3, total4)):
            if removed + further < len(chances):
                store(chances, removed + further, total)
