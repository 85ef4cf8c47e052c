"""The dealer's endings together with one or two of the player's hands, in Numba, for one shoe.

Two hands H and H' meet the dealer's ending with the chance sum over D of orderings(D) * W(H + H' + D). That depends
only on their union, and many pairs have the same one. So the distinct unions are listed, each is summed against the
dealer by the three steps of plan/dealer.py, and each pair then adds its union's chances to the tally of its two kinds.

The lanes of a vector are the endings here.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from cutcard.solver.blackjack.cards import WIDE_BITS, WIDE_MASK
from cutcard.solver.blackjack.kernels.cpu.dealer import REMOVALS_PER_PASS
from cutcard.solver.blackjack.kernels.interface import Holdings
from cutcard.solver.blackjack.plan.dealer import dealer_plan
from cutcard.solver.blackjack.shoes import WIDE_SPAN
from cutcard.solver.cpu.jit import helper, kernel
from cutcard.solver.cpu.simd import LANES, keep_rolled, load, load_at, multiply_add, prefetch, splat, store, store_at

_PAIRS_AHEAD = 8
_TERM = np.dtype([("orderings", "f8"), ("prefix", "u2"), ("place", "u2")], align=True)


class UpcardPlan(NamedTuple):
    prefixes: np.ndarray
    terms: np.ndarray
    bins: int
    cells: np.ndarray


@cache
def upcard_plan(pair_rank: int, hit_soft_17: bool, with_22: bool, upcard: int) -> UpcardPlan:
    """Terms come by prefix, so that one seldom waits for the last one's addition to the same bin."""
    dealer = dealer_plan(pair_rank, hit_soft_17, with_22)
    (first_prefix, first_bin, first_cell), (end_prefix, end_bin, end_cell) = dealer.upcards[upcard:][:2].tolist()
    own = np.sort(dealer.terms[(first_bin <= dealer.terms["bin"]) & (dealer.terms["bin"] < end_bin)], order="prefix")
    terms = np.zeros(len(own), _TERM)
    terms["orderings"], terms["prefix"] = own["orderings"], own["prefix"]
    terms["place"] = (own["bin"] - first_bin) * LANES + own["ending"]
    return UpcardPlan(
        dealer.prefixes[first_prefix:end_prefix], terms, end_bin - first_bin, dealer.cells[first_cell:end_cell]
    )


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
    by_bin: np.ndarray  # [bin * LANES + ending]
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

    `mixed[holding, mix, removal, class]` is a holding's weights, already summed with the mixes. Classes come in twos.
    A mix has no weight from the removal `ends[mix]` on.
    """
    pair, union_size = 0, mixed.shape[2] * LANES
    for one in range(len(holdings.cards)):
        for other in range(one, len(holdings.cards)):
            share, start = 0.5 if one == other else 1.0, union_of[pair] * union_size
            # The unions come in no order, and are too many for the cache.
            soon = union_of[min(pair + _PAIRS_AHEAD, len(union_of) - 1)] * union_size
            for place in range(soon, soon + union_size, LANES):
                prefetch(chances, place)
                keep_rolled()
            for mix in range(len(ends)):
                own, total = mixed[one, mix], splat(0.0)
                for place in range(0, own.shape[1], 2):
                    first, second = share * holdings.weights[other, place], share * holdings.weights[other, place + 1]
                    for removed in range(ends[mix]):
                        weight = own[removed, place] * first + own[removed, place + 1] * second
                        total = multiply_add(splat(weight), load_at(chances, start + removed * LANES), total)
                        keep_rolled()
                kinds = holdings.kinds[one], holdings.kinds[other], mix
                store(tally, kinds, load(tally, kinds) + total)
            pair += 1


@kernel
def fill_chances(cards: np.ndarray, shoe: Shoe, dealer: UpcardPlan, room: Room, chances: np.ndarray) -> None:
    """Fill `chances[multiset, removal, ending]`. The packed multisets come by outer and then inner cards."""
    pair_shift, inner_shift = WIDE_BITS * shoe.pair_rank, WIDE_BITS * shoe.inner_rank
    others = ~(WIDE_MASK << pair_shift)
    outer = others & ~(WIDE_MASK << inner_shift)
    outer_cards = inner_cards = 0
    for index in range(len(cards)):
        changed = cards[index] ^ cards[index - 1] if index else -1
        if changed & outer:
            outer_cards = _fill_bins(cards[index] & outer, shoe, dealer, room)
        if changed & others:
            inner_cards = cards[index] >> inner_shift & WIDE_MASK
            _fill_cells(dealer.cells, shoe.ways[shoe.inner_rank, inner_cards:], room)
        pair_cards = cards[index] >> pair_shift & WIDE_MASK
        _sum_cells(dealer.cells, outer_cards + inner_cards, pair_cards, shoe.pair_ways, room, chances[index])


@helper
def _fill_bins(outer_cards: int, shoe: Shoe, dealer: UpcardPlan, room: Room) -> int:
    """For a group's packed outer cards. Returns their number."""
    held, products = room.held, room.products
    products[0] = 1
    for rank in range(10):
        held[rank] = outer_cards >> WIDE_BITS * rank & WIDE_MASK
        products[0] *= shoe.ways[rank, held[rank]]
    for index in range(1, len(dealer.prefixes)):
        prefix = dealer.prefixes[index]
        products[index] = products[prefix.parent] * shoe.left[prefix.rank, np.uintp(held[prefix.rank] + prefix.seen)]
    for place in range(0, dealer.bins * LANES, LANES):
        store_at(room.by_bin, place, splat(0.0))
    for term in dealer.terms:
        room.by_bin[term.place] += term.orderings * products[term.prefix]
    return held.sum()


@helper
def _fill_cells(cells: np.ndarray, inner_ways: np.ndarray, room: Room) -> None:
    for index in range(len(cells)):
        total, inner_cards = splat(0.0), np.uintp(cells[index].inner_cards)
        for place in range(cells[index].first_bin, cells[index].end_bin):
            total = multiply_add(load_at(room.by_bin, place * LANES), splat(inner_ways[inner_cards]), total)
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
