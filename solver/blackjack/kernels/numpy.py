"""The kernels in NumPy: the readable statement of what the other back ends do."""

import numpy as np

from cutcard.solver.blackjack.cards import unpack
from cutcard.solver.blackjack.kernels.interface import (
    DRAW_ONE,
    HIT,
    SLOTS_PER_REMOVAL,
    STAND,
    TIE,
    Request,
    policy_layer,
)
from cutcard.solver.blackjack.plan.dealer import OUTCOMES, DealerPlan, dealer_plan, finishes
from cutcard.solver.blackjack.plan.hands import STANDINGS, Family, outer_cards, unsplit_family
from cutcard.solver.blackjack.shoes import ALL_RANKS, deal_chance, tables_of_shoes, upcard_chances


class NumpyKernels:
    shoes_per_batch = 1

    def hand_tables(self, request: Request) -> np.ndarray:
        tables = np.zeros((len(request.plays), 3, request.slots, 10))
        for index, shoe in enumerate(tables_of_shoes(request.counts)):
            rows = np.flatnonzero(request.plays["shoe"] == index)
            hits = np.zeros((len(rows), len(unsplit_family().hands), 10), dtype=bool)
            for family, removals in request.families:
                dealer = dealer_plan(family.pair_rank, request.hit_soft_17)
                stand = np.stack([stand_returns(shoe, family, dealer, up, removals) for up in range(10)], axis=-1)
                for row, policy in zip(rows, hits, strict=True):
                    play_family(shoe, family, request.plays[row], stand, policy, request.policies, tables[row])
        return tables

    def dealer_outcomes(self, counts: np.ndarray, hit_soft_17: bool) -> np.ndarray:
        hands, first = finishes(hit_soft_17)
        chances = hands["orderings"] * deal_chance(tables_of_shoes(counts), hands["cards"])
        return _sum_runs(chances, first[:-1], first[1:]).reshape(len(counts), 10, len(OUTCOMES))


def stand_returns(shoe: np.void, family: Family, dealer: DealerPlan, upcard: int, removals: int) -> np.ndarray:
    """The return of standing against one upcard, as [further pair cards removed, hand]."""
    start, end = dealer.upcards[upcard : upcard + 2]
    bins = dealer.bins[start["first_bin"] : end["first_bin"]]
    cells = dealer.cells[start["first_cell"] : end["first_cell"]]
    cards = family.hands["cards"].astype(np.intp)
    left, ways = shoe["left"], shoe["ways"]

    # Outer ranks, once for each group: the ways to draw the group's cards and then each of the dealer's prefixes.
    held = unpack(outer_cards(cards[family.members[family.groups["first_member"]]], family.pair_rank))
    products = [ways[np.arange(10), held].prod(axis=1)]
    for parent, rank, seen in dealer.prefixes[start["first_prefix"] + 1 : end["first_prefix"]].tolist():
        products.append(products[parent] * left[rank, held[:, rank] + seen])
    runs = bins["first_term"] - bins["first_term"][0, 0]
    terms = dealer.terms[bins["first_term"][0, 0] : bins["first_term"][-1, -1]]
    weighted = np.column_stack(products)[:, terms["prefix"]] * terms["orderings"]
    sums = _sum_runs(weighted, runs[:, :-1].ravel(), runs[:, 1:].ravel()).reshape(-1, len(bins), STANDINGS)

    # Two units come back if there is no natural, less two for each higher total and one for an equal total.
    no_natural, totals = sums[..., :1], sums[..., 1:]
    paid = 2 * no_natural - 2 * np.cumsum(np.insert(totals, 0, 0, axis=-1), axis=-1)
    paid[..., :-1] -= totals

    # The inner rank, once for each hand.
    group_of = np.empty(len(cards), dtype=np.intp)
    group_of[family.members] = np.repeat(np.arange(len(held)), np.diff(family.groups["end_member"], prepend=0))
    inner_ways = ways[family.inner_rank, cards[:, [family.inner_rank]] + bins["inner_cards"]]
    by_cell = _sum_runs(paid[group_of, :, family.hands["standing"]] * inner_ways, cells["first_bin"], cells["end_bin"])

    # The pair rank and the count of all cards: the only factors that a resplit changes.
    pair_cards = cards[:, [family.pair_rank]] + cells["pair_cards"]
    all_cards = cards.sum(axis=1, keepdims=True) + cells["pair_cards"] + cells["other_cards"]
    return np.stack(
        [
            (by_cell * ways[family.pair_rank, pair_cards + gone] * ways[ALL_RANKS, all_cards + gone]).sum(axis=1)
            for gone in range(family.other_pair_cards, family.other_pair_cards + removals)
        ]
    )


def play_family(
    shoe: np.void,
    family: Family,
    play: np.void,
    stand: np.ndarray,
    hits: np.ndarray,
    policies: np.ndarray,
    table: np.ndarray,
) -> None:
    """Fill a family's slots of a hand table. `hits[unsplit hand, upcard]` is the policy, read or rewritten."""
    hands = family.hands
    drawn = (np.arange(10) < hands["draws"][:, None])[:, :, None]
    is_charlie = (hands["size"] == play["charlie"])[:, None]

    def after_drawing(returns: np.ndarray, which: slice | np.ndarray) -> np.ndarray:
        return np.where(drawn[which], returns[hands["child"][which]], 0).sum(axis=1)

    for removed, standing in enumerate(stand):
        gone = (family.other_pair_cards + removed) * (np.arange(10) == family.pair_rank)
        live = upcard_chances(np.array([shoe]), hands["cards"] + gone)[1][0]
        best = np.zeros_like(standing)
        if is_fixed := play["policy"] >= 0:
            hits = policies[play["policy"] + policy_layer(family, removed, play["choosing"])].T
        for level in map(slice, family.levels[:-1], family.levels[1:]):
            hitting = after_drawing(best, level)
            identity = hands["identity"][level]
            if not is_fixed and (not family.other_pair_cards or removed < play["choosing"]):
                hits[identity] = hitting > standing[level] + TIE * live[level]
            chosen = np.where(hits[identity], hitting, standing[level])
            best[level] = np.where(is_charlie[level], 2 * live[level], chosen)

        slots = family.first_slot + removed * SLOTS_PER_REMOVAL + np.arange(len(family.openings))
        table[STAND, slots] = standing[family.openings]
        table[HIT, slots] = after_drawing(best, family.openings)
        table[DRAW_ONE, slots] = after_drawing(standing, family.openings)


def _sum_runs(values: np.ndarray, first: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Sums over consecutive runs that cover the last axis. Unlike a bare `reduceat`, an empty run gives zero."""
    sums = np.zeros((len(values), len(first)))
    filled = first < end
    sums[:, filled] = np.add.reduceat(values, first[filled], axis=1)
    return sums
