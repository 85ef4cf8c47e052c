"""The player's decisions in Numba, with a shoe in each lane.

An option's return is that of its sources and its children, and a node's is that of the option taken.
Most split hands follow decisions that are already made, and so come to few of the nodes. Those are marked first, from
the roots down. Only their hands are then summed against the dealer, and only they are played, children first.
"""

from typing import Any, NamedTuple

import numpy as np

from cutcard.solver.blackjack.cards import ACE, OPENING_COUNT, TEN
from cutcard.solver.blackjack.kernels.cpu.dealer import Sums, Vector, fill_family_factors, fill_stand_returns
from cutcard.solver.blackjack.kernels.cpu.lanes import EVERY_LANE, LANES, MASK, load, splat
from cutcard.solver.blackjack.kernels.cpu.plan import Steps
from cutcard.solver.blackjack.kernels.interface import SLOTS_PER_LAYER, TIE, policy_page
from cutcard.solver.blackjack.plan.decisions import DEALT, NOTHING, PLAYED, STANDING
from cutcard.solver.blackjack.plan.hands import Family
from cutcard.solver.blackjack.shoes import ALL_RANKS
from cutcard.solver.cpu.jit import helper, kernel
from cutcard.solver.cpu.simd import greater, keep_rolled, select, store

# A style is one graph and one strategy, which some of the lanes share. `rows` has the row of each lane's hand table, or
# -1 for a lane that is not played in this style.
STYLE = np.dtype(
    [
        *((name, "i8") for name in ("graph", "reoptimised", "checked", "chooses", "first_page", "lanes")),
        ("rows", "i8", (LANES,)),
    ],
    align=True,
)
# A visit is a node, with a mask of the lanes whose play comes to it.
VISIT = np.dtype([("node", "u2"), ("lanes", MASK)], align=True)
_policy_page = helper(policy_page)


class Player(NamedTuple):
    nodes: np.ndarray  # [graph, node]
    options: np.ndarray  # [graph, option], for the family's origin
    mixes: np.ndarray  # [layer, removal]
    first_paired: int
    roots: int
    upcards: tuple[int, int]  # the first, and the end
    styles: np.ndarray
    uses_layer: np.ndarray  # [style, layer]
    taken: np.ndarray  # [page, upcard, option]: a mask of lanes
    reached: np.ndarray  # [node]: a mask of lanes
    # [upcard, style]: the VISITs that it makes, parents first, and how many they are.
    visits: np.ndarray
    visit_counts: np.ndarray
    returns: np.ndarray  # [node], and a spare one: vectors


@kernel
def solve_family(family: Family, plan: Steps, sums: Sums, player: Player, tables: np.ndarray) -> None:
    """Fill one family's slots of the hand tables."""
    fill_family_factors(family, player.mixes, sums)
    for upcard in range(*player.upcards):
        for index, style in enumerate(player.styles):
            visits = player.visits[upcard, index]
            player.visit_counts[upcard, index] = _mark(family, upcard, style, player, visits, sums.needed)
    fill_stand_returns(family, plan, player.first_paired, sums)
    for upcard in range(*player.upcards):
        for index, style in enumerate(player.styles):
            visits = player.visits[upcard, index, : player.visit_counts[upcard, index]]
            for layer in range(len(player.mixes)):
                if not family.other_pair_cards or player.uses_layer[index, layer]:
                    _play(family, upcard, layer, style, player, visits, sums)
                    _report(family, upcard, layer, style, player, sums, tables)


@helper
def _mark(family: Family, upcard: int, style: Any, player: Player, visits: np.ndarray, needed: np.ndarray) -> int:
    """List the nodes that some lane comes to, and return their number."""
    nodes, options, reached = player.nodes[style.graph], player.options[style.graph], player.reached
    taken = player.taken[style.first_page, upcard]
    # A hand that chooses must try every option.
    tries_all = style.reoptimised > 0 if family.other_pair_cards else style.chooses > 0
    # Unsplit hands also choose for the nodes that only split hands come to.
    everywhere = style.lanes if tries_all and not family.other_pair_cards else 0
    for index in range(len(nodes)):
        reached[index] = everywhere
    for root in range(player.roots):
        for opening in family.openings:
            if family.may_draw or not options[root * OPENING_COUNT + opening].draws:
                _mark_option(options[root * OPENING_COUNT + opening], upcard, style.lanes, reached, needed)
    count = 0
    for index in range(len(nodes) - 1, -1, -1):
        if reached[index]:
            visits[count].node, visits[count].lanes = index, reached[index]
            count += 1
            for number in range(nodes[index].first_option, nodes[index].end_option):
                lanes = reached[index] if tries_all else reached[index] & taken[number]
                if lanes:
                    _mark_option(options[number], upcard, lanes, reached, needed)
    return count


@helper
def _mark_option(option: Any, upcard: int, lanes: int, reached: np.ndarray, needed: np.ndarray) -> None:
    if option.source >= STANDING:
        needed[option.hand, option.source - STANDING] |= 1 << upcard
        if option.extra:
            needed[option.hand, option.source - STANDING + 1] |= 1 << upcard
    for rank in range(option.draws):
        reached[option.child[rank]] |= lanes
        keep_rolled()


@helper
def _play(family: Family, upcard: int, layer: int, style: Any, player: Player, visits: np.ndarray, sums: Sums) -> None:
    """Fill `player.returns`. A lane that does not come to a node gets a meaningless number, which it never uses."""
    nodes, options = player.nodes[style.graph], player.options[style.graph]
    taken = player.taken[style.first_page + _policy_page(family, layer, style.reoptimised), upcard]
    is_checked = style.checked >> upcard & 1
    chooses = style.chooses and layer < (style.reoptimised if family.other_pair_cards else 1)
    for visit in visits[::-1]:
        node, best = nodes[visit.node], splat(0.0)
        if layer >= player.first_paired and sums.hands[node.hand].cards[family.pair_rank] < 2:
            continue
        for number in range(node.first_option, node.end_option):
            if chooses or taken[number] & visit.lanes:
                found = _return_of(family, options[number], layer, upcard, is_checked, player, sums)
                if chooses:
                    taken[number] = EVERY_LANE if number == node.first_option else greater(found, best + splat(TIE))
                    # The margin for a tie is at most TIE, and is worked out only where it can matter.
                    if greater(found, best) & ~taken[number]:
                        stake = _chance(family, sums.hands[node.hand], player.mixes[layer], upcard, False, sums)
                        taken[number] = greater(found, best + splat(TIE) * stake)
                    for earlier in range(node.first_option, number):
                        taken[earlier] &= ~taken[number]
                        keep_rolled()
                best = select(taken[number], found, best)
        store(player.returns, visit.node, best)


@helper
def _return_of(
    family: Family, option: Any, layer: int, upcard: int, is_checked: int, player: Player, sums: Sums
) -> Vector:
    total = splat(0.0)
    if option.source >= STANDING:
        total = splat(option.factor) * load(sums.stand, (upcard, option.source - STANDING, option.hand, layer))
        if option.extra:
            total = total + splat(option.extra) * load(
                sums.stand, (upcard, option.source - STANDING + 1, option.hand, layer)
            )
    elif option.source != NOTHING:
        with_natural = option.source == DEALT or (option.source == PLAYED and not is_checked)
        total = splat(option.factor) * _chance(
            family, sums.hands[option.hand], player.mixes[layer], upcard, with_natural, sums
        )
    for rank in range(option.draws):
        total = total + load(player.returns, option.child[rank])
        keep_rolled()
    return total


@helper
def _chance(family: Family, hand: Any, mix: np.ndarray, upcard: int, with_natural: bool, sums: Sums) -> Vector:
    """W of the hand, the pair cards that are gone and the upcard; or its part with no natural for the dealer."""
    pair_rank, completing = family.pair_rank, ACE + TEN - upcard
    other_ranks, total = splat(1.0), splat(0.0)
    for rank in range(10):
        if rank != pair_rank:
            other_ranks = other_ranks * load(sums.ways, (rank, hand.cards[rank] + (rank == upcard)))
    for removal in range(len(mix)):
        if mix[removal]:
            gone = family.other_pair_cards + removal
            size, pair_cards = hand.size + gone + 1, hand.cards[pair_rank] + gone + (pair_rank == upcard)
            chance = load(sums.ways, (pair_rank, pair_cards)) * load(sums.ways, (ALL_RANKS, size))
            if upcard in (ACE, TEN) and not with_natural:
                hole_cards = load(sums.left, (ALL_RANKS, size))
                naturals = load(sums.left, (completing, hand.cards[completing] + gone * (completing == pair_rank)))
                chance = chance * ((hole_cards - naturals) / hole_cards)
            total = total + splat(mix[removal]) * chance
    return other_ranks * total


@helper
def _report(
    family: Family, upcard: int, layer: int, style: Any, player: Player, sums: Sums, tables: np.ndarray
) -> None:
    """Copy the roots' returns out of the lanes."""
    is_checked, spare = style.checked >> upcard & 1, len(player.returns) - 1
    for root in range(player.roots):
        for place in range(len(family.openings)):
            option = player.options[style.graph, root * OPENING_COUNT + family.openings[place]]
            if (option.draws and not family.may_draw) or (layer >= player.first_paired and place != family.pair_rank):
                continue
            store(player.returns, spare, _return_of(family, option, layer, upcard, is_checked, player, sums))
            slot = family.first_slot + layer * SLOTS_PER_LAYER + place
            for lane in range(LANES):
                if style.rows[lane] >= 0:
                    tables[np.uintp(style.rows[lane]), root, np.uintp(slot), upcard] = player.returns[spare, lane]
                keep_rolled()
