"""The dealer's endings together with one or two of the player's hands, in Numba, for one shoe.

Two hands H and H' meet the dealer's ending with the chance sum over D of orderings(D) * W(H + H' + D). That depends
only on their union, and many pairs have the same one. So the distinct unions are listed, each is summed against the
dealer in a lane of its own, and each pair then adds its union's chances to the tally of its two kinds.
"""

from typing import NamedTuple

import numpy as np

from cutcard.solver.blackjack.cards import WIDE_BITS
from cutcard.solver.blackjack.kernels.cpu.dealer import REMOVALS_PER_PASS, most_of_a_rank, multiply_prefixes
from cutcard.solver.blackjack.kernels.cpu.plan import Runs
from cutcard.solver.blackjack.kernels.interface import Holdings
from cutcard.solver.blackjack.payoffs import ENDINGS
from cutcard.solver.blackjack.plan.dealer import MOST_DEALER_CARDS
from cutcard.solver.blackjack.shoes import ALL_RANKS
from cutcard.solver.cpu.jit import helper, kernel
from cutcard.solver.cpu.simd import LANES, keep_rolled, load, load_at, multiply_add, splat, store


class Shoe(NamedTuple):
    left: np.ndarray
    ways: np.ndarray
    pair_rank: int
    inner_rank: int


class Room(NamedTuple):
    """Arrays of vectors, with a multiset in each lane. Factors are by the further cards that the dealer draws."""

    # These are flat.
    outer_left: np.ndarray
    inner_ways: np.ndarray
    pair_ways: np.ndarray
    divisors: np.ndarray
    products: np.ndarray
    # These are not.
    by_cell: np.ndarray  # [cell, removal of one pass]
    totals: np.ndarray  # [removal of one pass]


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
    holdings: Holdings, mixed: np.ndarray, union_of: np.ndarray, chances: np.ndarray, tally: np.ndarray
) -> None:
    """Half of the tally, which its transpose completes. The lanes are endings here.

    `mixed[holding, mix, removal, class]` is a holding's weights, already summed with the mixes. There are two classes.
    """
    pair = 0
    for one in range(len(holdings.cards)):
        for other in range(one, len(holdings.cards)):
            share, union = 0.5 if one == other else 1.0, union_of[pair]
            first, second = share * holdings.weights[other, 0], share * holdings.weights[other, 1]
            for mix in range(mixed.shape[1]):
                place = holdings.kinds[one], holdings.kinds[other], mix
                total = load(tally, place)
                for removed in range(mixed.shape[2]):
                    weight = mixed[one, mix, removed, 0] * first + mixed[one, mix, removed, 1] * second
                    total = multiply_add(splat(weight), load(chances, (union, removed)), total)
                    keep_rolled()
                store(tally, place, total)
            pair += 1


@kernel
def fill_chances(cards: np.ndarray, shoe: Shoe, plan: Runs, room: Room, chances: np.ndarray) -> None:
    """Fill `chances[multiset, removal, ending]` for packed multisets."""
    removals = chances.shape[1]
    for first in range(0, len(cards), LANES):
        lanes = min(LANES, len(cards) - first)
        for lane in range(lanes):
            _fill_lane(cards[first + lane], lane, shoe, room)
        multiply_prefixes(plan.products, room.outer_left, room.products)
        for removed in range(0, removals, REMOVALS_PER_PASS):
            for index in range(len(plan.cells)):
                pairs, others = plan.cells[index].pair_cards + removed, plan.cells[index].other_cards
                for further in range(REMOVALS_PER_PASS):
                    factor = load_at(room.pair_ways, (pairs + further) * LANES)
                    factor = factor * load_at(room.divisors, (others + pairs + further) * LANES)
                    store(room.by_cell, (index, further), factor)
            for ending in range(ENDINGS):
                _sum_runs(plan.runs[plan.first_runs[ending] : plan.first_runs[ending + 1]], plan.terms, room)
                for lane in range(lanes):
                    for further in range(min(REMOVALS_PER_PASS, removals - removed)):
                        chances[first + lane, removed + further, ending] = room.totals[further, lane]


@helper
def _sum_runs(runs: np.ndarray, terms: np.ndarray, room: Room) -> None:
    total0 = total1 = total2 = total3 = total4 = splat(0.0)
    for run in runs:
        weight = splat(0.0)
        for index in range(run.first_term, run.end_term):
            term = terms[index]
            inner = splat(term.orderings) * load_at(room.inner_ways, term.inner_factor)
            weight = multiply_add(inner, load_at(room.products, term.prefix), weight)
            keep_rolled()
        total0 = multiply_add(weight, load(room.by_cell, (run.cell, 0)), total0)
        total1 = multiply_add(weight, load(room.by_cell, (run.cell, 1)), total1)
        total2 = multiply_add(weight, load(room.by_cell, (run.cell, 2)), total2)
        total3 = multiply_add(weight, load(room.by_cell, (run.cell, 3)), total3)
        total4 = multiply_add(weight, load(room.by_cell, (run.cell, 4)), total4)
    for further, total in enumerate((total0, total1, total2, total3, total4)):
        store(room.totals, further, total)


@helper
def _fill_lane(packed: int, lane: int, shoe: Shoe, room: Room) -> None:
    product, size = 1.0, 0
    for rank in range(10):
        held = np.uintp(packed >> WIDE_BITS * rank & 2**WIDE_BITS - 1)
        size += np.intp(held)
        if rank == shoe.pair_rank:
            _copy_to_lane(shoe.ways[rank, held:], len(room.pair_ways) // LANES, room.pair_ways[lane:])
        elif rank == shoe.inner_rank:
            _copy_to_lane(shoe.ways[rank, held:], most_of_a_rank(rank) + 1, room.inner_ways[lane:])
        else:
            product *= shoe.ways[rank, held]
            _copy_to_lane(
                shoe.left[rank, held:], most_of_a_rank(rank), room.outer_left[rank * MOST_DEALER_CARDS * LANES + lane :]
            )
    _copy_to_lane(shoe.ways[ALL_RANKS, size:], len(room.divisors) // LANES, room.divisors[lane:])
    room.products[lane] = product


@helper
def _copy_to_lane(numbers: np.ndarray, count: int, lane: np.ndarray) -> None:
    for index in range(count):
        lane[index * LANES] = numbers[index]
        keep_rolled()
