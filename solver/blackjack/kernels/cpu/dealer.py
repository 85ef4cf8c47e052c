"""The return of standing, in Numba. Each vector lane holds a different shoe, so all lanes follow the plan in step.

For the hand H with E pair cards gone, it is the sum over the dealer's terms D of orderings(D) * payback * W(H + E + D).
The three steps of plan/dealer.py take the factors of W in turn: the outer ranks, the inner rank, and then the pair
rank with the divisor. Only the hands that are marked as needed are summed.
"""

from typing import Any, NamedTuple

import numpy as np

from cutcard.solver.blackjack.kernels.cpu.lanes import LANES, load, load_at, splat
from cutcard.solver.blackjack.kernels.cpu.plan import DESCEND, FILL, SECTIONS, Sections, Steps
from cutcard.solver.blackjack.payoffs import STANDINGS
from cutcard.solver.blackjack.plan.dealer import MOST_DEALER_CARDS, Finishes
from cutcard.solver.blackjack.plan.hands import Family
from cutcard.solver.blackjack.shoes import ALL_RANKS, SPAN
from cutcard.solver.cpu.jit import helper, kernel
from cutcard.solver.cpu.simd import keep_rolled, multiply_add, store, store_at

Vector = Any
# In a hand and the dealer's together.
_MOST_CARDS = 21 + MOST_DEALER_CARDS


class Sums(NamedTuple):
    hands: np.ndarray
    needed: np.ndarray  # [hand, payout], with a bit for each upcard
    # Arrays of vectors.
    left: np.ndarray  # [rank, cards gone]
    ways: np.ndarray
    stand: np.ndarray  # [upcard, payout, hand, layer]
    # Flat arrays of vectors.
    pair_ways: np.ndarray  # [layer, other cards, pair cards]: the pair rank's factor of W, over W's divisor
    inner_ways: np.ndarray  # [cards]
    outer_left: np.ndarray  # [rank, cards gone beside the group's]
    products: np.ndarray  # [prefix]
    paid: np.ndarray  # [bin]
    by_piece: np.ndarray  # [piece]


@helper
def fill_family_factors(family: Family, mixes: np.ndarray, sums: Sums) -> None:
    """A removal changes only the pair rank's factor and the divisor, so a layer's weights go in with those."""
    for others in range(_MOST_CARDS + 1):
        store_at(sums.inner_ways, others * LANES, load(sums.ways, (family.inner_rank, others)))
        for layer in range(len(mixes)):
            for pairs in range(_MOST_CARDS + family.other_pair_cards + 1 - others):
                total = splat(0.0)
                for gone in range(pairs, pairs + mixes.shape[1]):
                    factor = load(sums.ways, (family.pair_rank, gone)) * load(sums.ways, (ALL_RANKS, others + gone))
                    total = multiply_add(splat(mixes[layer, gone - pairs]), factor, total)
                    keep_rolled()
                store_at(sums.pair_ways, ((layer * SPAN + others) * SPAN + pairs) * LANES, total)


@helper
def fill_stand_returns(family: Family, plan: Steps, first_paired: int, sums: Sums) -> None:
    for group in family.groups:
        members, has_products = family.members[group.first_member : group.end_member], False
        for payout in range(sums.needed.shape[1]):
            upcards = 0
            for index in members:
                upcards |= sums.needed[index, payout]
            if upcards and not has_products:
                _fill_products(family, plan.products, sums.hands[members[0]].cards, sums)
                has_products = True
            for upcard in range(10):
                if upcards >> upcard & 1:
                    _fill_group(family, members, plan, upcard, payout, first_paired, sums)


@helper
def _fill_group(
    family: Family, members: np.ndarray, plan: Steps, upcard: int, payout: int, first_paired: int, sums: Sums
) -> None:
    """The members are in order of standing."""
    for place in range(plan.bin_counts[upcard]):
        store_at(sums.paid, place * LANES, splat(0.0))
    standing, first_section = -1, (payout * 10 + upcard) * SECTIONS
    for index in members:
        if not sums.needed[index, payout] >> upcard & 1:
            continue
        hand = sums.hands[index]
        if hand.standing != standing:
            first = first_section + (FILL + hand.standing if standing < 0 else DESCEND + standing + 1)
            last = first if standing < 0 else first_section + DESCEND + hand.standing
            _take_steps(plan.long, first, last, sums.products, sums.paid)
            _take_steps(plan.short, first, last, sums.products, sums.paid)
            standing = hand.standing
        layers = sums.stand.shape[3] if hand.cards[family.pair_rank] > 1 else first_paired
        bounds = plan.first_pieces[2 * ((payout * 10 + upcard) * STANDINGS + standing) :]
        pieces = plan.pieces[bounds[0] : bounds[2]]
        _sum_pieces(family, pieces, bounds[1] - bounds[0], hand, sums, sums.stand[upcard, payout, index, :layers])


@helper
def _fill_products(family: Family, products: np.ndarray, held: np.ndarray, sums: Sums) -> None:
    product = splat(1.0)
    for rank in range(10):
        if rank != family.pair_rank and rank != family.inner_rank:
            product = product * load(sums.ways, (rank, held[rank]))
            for seen in range(most_of_a_rank(rank)):
                one_more = load(sums.left, (rank, held[rank] + seen))
                store_at(sums.outer_left, (rank * MOST_DEALER_CARDS + seen) * LANES, one_more)
                keep_rolled()
    store_at(sums.products, 0, product)
    for index in range(1, len(products)):
        product = load_at(sums.products, products[index].parent) * load_at(sums.outer_left, products[index].factor)
        store_at(sums.products, index * LANES, product)


@helper
def most_of_a_rank(rank: int) -> int:
    """In the dealer's hand: those that stay within 16, and a last one."""
    return min(16 // (rank + 1) + 1, MOST_DEALER_CARDS)


@helper
def _take_steps(sections: Sections, first: int, last: int, products: np.ndarray, paid: np.ndarray) -> None:
    for index in range(sections.first_steps[first], sections.first_steps[last + 1]):
        step = sections.steps[np.uintp(index)]
        place = step.bin
        total = load_at(paid, place)
        for term in range(len(step.prefixes)):
            total = multiply_add(splat(step.coefficients[term]), load_at(products, step.prefixes[term]), total)
        store_at(paid, place, total)
        keep_rolled()


@helper
def _sum_pieces(family: Family, pieces: np.ndarray, twos: int, hand: Any, sums: Sums, stand: np.ndarray) -> None:
    """The first `twos` pieces have two bins. The first layer leaves each piece's sum for the others."""
    pair_cards = np.intp(hand.cards[family.pair_rank])
    inner_ways = sums.inner_ways[hand.cards[family.inner_rank] * LANES :]
    start = (hand.size - pair_cards) * SPAN + pair_cards + family.other_pair_cards
    total, factors = splat(0.0), sums.pair_ways[start * LANES :]
    for index in range(len(pieces)):
        place, inner = np.intp(pieces[index].bin), np.intp(pieces[index].inner_factor)
        weight = load_at(sums.paid, place) * load_at(inner_ways, inner)
        if index < twos:
            weight = multiply_add(load_at(sums.paid, place + LANES), load_at(inner_ways, inner + LANES), weight)
        if len(stand) > 1:
            store_at(sums.by_piece, index * LANES, weight)
        total = multiply_add(weight, load_at(factors, pieces[index].pair_factor), total)
    store(stand, 0, total)
    # Two layers at a time share each piece's loads, and their sums do not wait for one another.
    for layer in range(1, len(stand), 2):
        other = min(layer + 1, len(stand) - 1)
        factors = sums.pair_ways[(layer * SPAN * SPAN + start) * LANES :]
        other_factors = sums.pair_ways[(other * SPAN * SPAN + start) * LANES :]
        total = other_total = splat(0.0)
        for index in range(len(pieces)):
            weight, factor = load_at(sums.by_piece, index * LANES), pieces[index].pair_factor
            total = multiply_add(weight, load_at(factors, factor), total)
            other_total = multiply_add(weight, load_at(other_factors, factor), other_total)
        store(stand, layer, total)
        store(stand, other, other_total)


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
