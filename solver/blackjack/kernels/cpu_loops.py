"""The Numba loops. Each vector lane holds a different shoe, so all lanes follow the plan in step."""

from typing import Any, NamedTuple

import numpy as np

from cutcard.solver.blackjack.cards import ACE, TEN
from cutcard.solver.blackjack.kernels.interface import DRAW_ONE, HIT, SLOTS_PER_REMOVAL, STAND, TIE, policy_layer
from cutcard.solver.blackjack.plan.dealer import DealerPlan, Finishes
from cutcard.solver.blackjack.plan.hands import STANDINGS, Family
from cutcard.solver.blackjack.shoes import ALL_RANKS, SPAN
from cutcard.solver.cpu.jit import helper, kernel
from cutcard.solver.cpu.simd import LANES, greater, keep_rolled, load, multiply_add, select, splat, store

# Counts of further pair cards that one pass over the cells serves: all that four hands need.
REMOVALS_PER_PASS = 5

Vector = Any
_policy_layer = helper(policy_layer)


class Workspace(NamedTuple):
    """Arrays of vectors."""

    left: np.ndarray  # [rank, cards gone], as in SHOE
    ways: np.ndarray
    pair_ways: np.ndarray  # [other cards, pair cards]: the pair rank's factor of W, over W's divisor
    products: np.ndarray  # [prefix]
    paid: np.ndarray  # [standing, bin]
    stand: np.ndarray  # [removal, hand]
    best: np.ndarray  # [hand]
    options: np.ndarray  # [option]


class Styles(NamedTuple):
    """The distinct ways in which these shoes are played."""

    charlie: np.ndarray
    choosing: np.ndarray
    policy: np.ndarray
    rows: np.ndarray  # [style, lane]: the hand table to fill, or -1
    hits: np.ndarray  # [style, upcard, unsplit hand]: the policy, as a mask of lanes
    policies: np.ndarray  # [layer, upcard, unsplit hand]: those that are fixed, likewise


@kernel
def solve_family(
    family: Family, dealer: DealerPlan, removals: int, work: Workspace, styles: Styles, tables: np.ndarray
) -> None:
    """Fill one family's slots of the hand tables. An upcard at a time keeps the stand returns in the cache."""
    for others in range(SPAN):
        for pairs in range(SPAN - others):
            factor = load(work.ways, (family.pair_rank, pairs)) * load(work.ways, (ALL_RANKS, others + pairs))
            store(work.pair_ways, (others, pairs), factor)

    for upcard in range(10):
        for group in family.groups:
            _sum_outer_ranks(family, dealer, upcard, group, work)
            for member in range(group.first_member, group.end_member):
                _sum_remaining_ranks(family, dealer, upcard, family.members[member], removals, work)
        for style in range(len(styles.rows)):
            for removed in range(removals):
                _play(family, upcard, removed, work, styles, style)
                _report(family, upcard, removed, work, styles.rows[style], tables)


@helper
def _sum_outer_ranks(family: Family, dealer: DealerPlan, upcard: int, group: Any, work: Workspace) -> None:
    start, end = dealer.upcards[upcard], dealer.upcards[upcard + 1]
    held = family.hands[family.members[group.first_member]].cards
    product = splat(1.0)
    for rank in range(10):
        if rank != family.pair_rank and rank != family.inner_rank:
            product = product * load(work.ways, (rank, held[rank]))
    store(work.products, 0, product)
    prefixes = dealer.prefixes[start.first_prefix : end.first_prefix]
    for index in range(1, len(prefixes)):
        prefix = prefixes[index]
        one_more = load(work.left, (prefix.rank, held[prefix.rank] + prefix.seen))
        store(work.products, index, load(work.products, prefix.parent) * one_more)

    bins = dealer.bins[start.first_bin : end.first_bin]
    standings = group.standings
    for index in range(len(bins)):
        first_term = bins[index].first_term
        no_natural = _sum_terms(dealer.terms, first_term[0], first_term[1], work.products)
        unbeaten = no_natural + no_natural
        for standing in range(STANDINGS - 1):
            if standing == standings:
                break
            equal = _sum_terms(dealer.terms, first_term[standing + 1], first_term[standing + 2], work.products)
            paid = unbeaten - equal
            store(work.paid, (standing, index), paid)
            unbeaten = paid - equal
        else:
            store(work.paid, (STANDINGS - 1, index), unbeaten)


@helper
def _sum_terms(terms: np.ndarray, first: int, end: int, products: np.ndarray) -> Vector:
    total = splat(0.0)
    for index in range(first, end):
        term = terms[index]
        total = multiply_add(splat(term.orderings), load(products, term.prefix), total)
        keep_rolled()
    return total


@helper
def _sum_remaining_ranks(
    family: Family, dealer: DealerPlan, upcard: int, index: int, removals: int, work: Workspace
) -> None:
    start, end = dealer.upcards[upcard], dealer.upcards[upcard + 1]
    bins = dealer.bins[start.first_bin : end.first_bin]
    cells = dealer.cells[start.first_cell : end.first_cell]
    hand = family.hands[index]
    paid = work.paid[hand.standing]
    inner_ways = work.ways[family.inner_rank, hand.cards[family.inner_rank] :]
    other_cards = np.intp(hand.size) - np.intp(hand.cards[family.pair_rank])
    pair_cards = hand.cards[family.pair_rank] + family.other_pair_cards

    if removals == 1:
        total = splat(0.0)
        for cell in cells:
            factor = load(work.pair_ways, (other_cards + cell.other_cards, pair_cards + cell.pair_cards))
            total = multiply_add(_sum_bins(cell, bins, paid, inner_ways), factor, total)
        store(work.stand, (0, index), total)
        return
    for removed in range(0, removals, REMOVALS_PER_PASS):
        # Five names rather than an array, so that the sums stay in registers.
        total0 = total1 = total2 = total3 = total4 = splat(0.0)
        for cell in cells:
            weight = _sum_bins(cell, bins, paid, inner_ways)
            others, pairs = other_cards + cell.other_cards, pair_cards + cell.pair_cards + removed
            total0 = multiply_add(weight, load(work.pair_ways, (others, pairs)), total0)
            total1 = multiply_add(weight, load(work.pair_ways, (others, pairs + 1)), total1)
            total2 = multiply_add(weight, load(work.pair_ways, (others, pairs + 2)), total2)
            total3 = multiply_add(weight, load(work.pair_ways, (others, pairs + 3)), total3)
            total4 = multiply_add(weight, load(work.pair_ways, (others, pairs + 4)), total4)
        for further, total in enumerate((total0, total1, total2, total3, total4)):
            store(work.stand, (removed + further, index), total)


@helper
def _sum_bins(cell: Any, bins: np.ndarray, paid: np.ndarray, inner_ways: np.ndarray) -> Vector:
    total = splat(0.0)
    for index in range(cell.first_bin, cell.end_bin):
        total = multiply_add(load(paid, index), load(inner_ways, bins[index].inner_cards), total)
        keep_rolled()
    return total


@helper
def _play(family: Family, upcard: int, removed: int, work: Workspace, styles: Styles, style: int) -> None:
    """Fill `work.best` with each hand's return under hitting and standing."""
    hits, charlie = styles.hits[style, upcard], styles.charlie[style]
    chooses = family.other_pair_cards == 0 or removed < styles.choosing[style]
    if styles.policy[style] >= 0:
        layer = styles.policy[style] + _policy_layer(family, removed, styles.choosing[style])
        hits, chooses = styles.policies[layer, upcard], False
    gone = family.other_pair_cards + removed
    for index in range(len(family.hands)):
        hand = family.hands[index]
        if hand.size == charlie:
            store(work.best, index, splat(2.0) * _live_chance(hand, family.pair_rank, gone, upcard, work))
            continue
        standing, hitting = load(work.stand, (removed, index)), _after_drawing(hand, work.best)
        if chooses:
            margin = splat(TIE) * _live_chance(hand, family.pair_rank, gone, upcard, work)
            hits[hand.identity] = greater(hitting, standing + margin)
        store(work.best, index, select(hits[hand.identity], hitting, standing))


@helper
def _after_drawing(hand: Any, returns: np.ndarray) -> Vector:
    total = splat(0.0)
    for rank in range(hand.draws):
        total = total + load(returns, hand.child[rank])
        keep_rolled()
    return total


@helper
def _live_chance(hand: Any, pair_rank: int, gone: int, upcard: int, work: Workspace) -> Vector:
    """W of the hand, `gone` pair cards and the upcard, with no natural for the dealer."""
    size = hand.size + gone + 1
    chance = load(work.ways, (ALL_RANKS, size))
    for rank in range(10):
        chance = chance * load(work.ways, (rank, hand.cards[rank] + gone * (rank == pair_rank) + (rank == upcard)))
    if upcard in (ACE, TEN):
        rank = ACE + TEN - upcard
        hole_cards = load(work.left, (ALL_RANKS, size))
        naturals = load(work.left, (rank, hand.cards[rank] + gone * (rank == pair_rank)))
        chance = chance * ((hole_cards - naturals) / hole_cards)
    return chance


@helper
def _report(family: Family, upcard: int, removed: int, work: Workspace, rows: np.ndarray, tables: np.ndarray) -> None:
    """Copy the two-card hands out of the lanes."""
    for opening in range(len(family.openings)):
        index = family.openings[opening]
        store(work.options, STAND, load(work.stand, (removed, index)))
        store(work.options, HIT, _after_drawing(family.hands[index], work.best))
        store(work.options, DRAW_ONE, _after_drawing(family.hands[index], work.stand[removed]))
        slot = family.first_slot + removed * SLOTS_PER_REMOVAL + opening
        for lane in range(LANES):
            if rows[lane] >= 0:
                for option in range(3):
                    tables[rows[lane], option, slot, upcard] = work.options[option, lane]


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
