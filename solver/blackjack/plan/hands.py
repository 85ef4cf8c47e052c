"""The player's unbusted hands, as index tables that depend on no case."""

from functools import cache
from typing import NamedTuple

import numpy as np

from cutcard.solver.blackjack.cards import (
    ACE,
    CARD,
    FIRST_CARD,
    OPENING_COUNT,
    SECOND_CARD,
    TWO,
    best_total,
    hard_total,
    unpack,
)

# A hand's standing is how it compares with the dealer's totals: 0 for 21, 1 for 20 ... 5 for 16 or less.
STANDINGS = 6

HAND = np.dtype(
    [
        ("cards", "u1", (10,)),
        ("size", "u1"),
        ("standing", "u1"),
        ("draws", "u2"),  # ranks below this do not bust the hand
        ("identity", "u2"),  # where the same cards are in the unsplit family
        ("child", "u2", (10,)),  # the hand after drawing each rank
    ],
    align=True,
)
GROUP = np.dtype([("first_member", "u2"), ("end_member", "u2"), ("standings", "u2")], align=True)


class Family(NamedTuple):
    """Hands that are solved together: all unsplit hands, or all that can grow from one split card.

    The sum over the dealer's hands takes the ranks in three steps: the outer ranks (all but the next two), the inner
    rank, and the pair rank. Hands with the same outer cards form a group and share the first, largest step.
    """

    pair_rank: int
    inner_rank: int
    other_pair_cards: int  # pair cards outside the hand, before any resplit
    first_slot: int  # where this family's two-card hands go in a hand table
    hands: np.ndarray  # HAND, by falling hard total, so that children come before their parents
    levels: np.ndarray  # where each hard total starts in `hands`, then their count
    openings: np.ndarray  # the two-card hands
    groups: np.ndarray  # GROUP
    members: np.ndarray  # each group's hands in turn


@cache
def unsplit_family() -> Family:
    # No rank is special here; the two lowest vary most, which makes the fewest groups.
    keep = np.ones(len(_all_hands()), dtype=bool)
    return _family(keep, CARD[FIRST_CARD] + CARD[SECOND_CARD], TWO, other_pair_cards=0, first_slot=0)


@cache
def split_family(pair_rank: int, may_draw: bool = True) -> Family:
    counts = unpack(_all_hands())
    keep = (counts[:, pair_rank] > 0) & (may_draw | (counts.sum(axis=1) == 2))
    first_slot = OPENING_COUNT + 10 * pair_rank
    return _family(keep, CARD[pair_rank] + CARD, pair_rank, other_pair_cards=1, first_slot=first_slot)


def inner_rank_for(pair_rank: int) -> int:
    return TWO if pair_rank == ACE else ACE


def outer_cards(counts: np.ndarray, pair_rank: int) -> np.ndarray:
    """Each multiset without its pair rank and inner rank, packed."""
    weights = CARD.copy()
    weights[[pair_rank, inner_rank_for(pair_rank)]] = 0
    return counts @ weights


@cache
def _all_hands() -> np.ndarray:
    """Every unbusted multiset of two cards or more, packed, by falling hard total."""
    layers = [CARD]
    while len(layers[-1]):
        grown = np.unique(layers[-1][:, None] + CARD)
        layers.append(grown[hard_total(unpack(grown)) <= 21])
    packed = np.concatenate(layers[1:])
    return packed[np.argsort(-hard_total(unpack(packed)), kind="stable")]


def _family(keep: np.ndarray, openings: np.ndarray, pair_rank: int, other_pair_cards: int, first_slot: int) -> Family:
    packed = _all_hands()[keep]
    counts = unpack(packed)
    by_value = np.argsort(packed)

    def find(wanted: np.ndarray) -> np.ndarray:
        return by_value[np.minimum(np.searchsorted(packed[by_value], wanted), len(packed) - 1)]

    hands = np.zeros(len(packed), HAND)
    hands["cards"] = counts
    hands["size"] = counts.sum(axis=1)
    hands["standing"] = np.minimum(21 - best_total(counts), STANDINGS - 1)
    hands["identity"] = np.flatnonzero(keep)
    grown = packed[:, None] + CARD
    hands["child"] = find(grown)
    hands["draws"] = (packed[hands["child"]] == grown).sum(axis=1)

    outer = outer_cards(counts, pair_rank)
    members = np.lexsort((hands["standing"], outer))
    bounds = run_bounds(outer[members])
    groups = np.zeros(len(bounds) - 1, GROUP)
    groups["first_member"], groups["end_member"] = bounds[:-1], bounds[1:]
    groups["standings"] = np.maximum.reduceat(hands["standing"][members], bounds[:-1]) + 1
    return Family(
        pair_rank=pair_rank,
        inner_rank=inner_rank_for(pair_rank),
        other_pair_cards=other_pair_cards,
        first_slot=first_slot,
        hands=hands,
        levels=run_bounds(hard_total(counts)).astype(np.uint16),
        openings=find(openings).astype(np.uint16),
        groups=groups,
        members=members.astype(np.uint16),
    )


def run_bounds(values: np.ndarray) -> np.ndarray:
    """Where each run of equal values starts, then their count."""
    return np.concatenate([[0], np.flatnonzero(values[1:] != values[:-1]) + 1, [len(values)]])
