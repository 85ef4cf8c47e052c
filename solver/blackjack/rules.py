"""What the rules of each case allow, as arrays with a row per case."""

import numpy as np

from cutcard.solver.blackjack.cards import (
    ACE,
    FIRST_CARD,
    NATURAL,
    OPENING_COUNT,
    OPENING_OF,
    SECOND_CARD,
    TEN,
    hard_total,
)
from cutcard.solver.core.columns import Columns

_IS_ACE, _IS_TEN = np.arange(10) == ACE, np.arange(10) == TEN
_IS_NATURAL = np.arange(OPENING_COUNT) == NATURAL
_DOUBLING_TOTALS = {"any": range(21), "9-11": range(9, 12), "10-11": range(10, 12), "none": range(0)}


def in_doubling_range(double: str, cards: np.ndarray) -> np.ndarray:
    """For hands as counts of each rank. One of 11 or less with an ace is soft, and so in no range of hard totals."""
    return np.isin(hard_total(cards), _DOUBLING_TOTALS[double]) & ((cards[:, ACE] == 0) | (double == "any"))


_OPENING_CARDS = np.eye(10, dtype=int)[FIRST_CARD] + np.eye(10, dtype=int)[SECOND_CARD]
_DOUBLES = np.array([in_doubling_range(double, _OPENING_CARDS) for double in _DOUBLING_TOTALS])
# [hand]: where doubles are free, this one is.
DOUBLES_FREE = in_doubling_range("9-11", _OPENING_CARDS)


def checked_upcards(cases: Columns) -> np.ndarray:
    """[case, upcard]: the dealer looks for a natural before the player acts."""
    rule = cases["hole_card"][:, None]
    return (_IS_ACE & (rule != "enhc")) | (_IS_TEN & (rule == "peek"))


def may_hit(cases: Columns) -> np.ndarray:
    """[case, hand]"""
    return ~(cases["player_21_wins"][:, None] & _IS_NATURAL)


def free_doubles(cases: Columns) -> np.ndarray:
    """[case, hand]"""
    return cases["free_double"][:, None] & DOUBLES_FREE


def may_double(cases: Columns) -> np.ndarray:
    """[case, hand]"""
    rule = cases["double"][:, None]
    in_range = _DOUBLES.take((rule == np.array(list(_DOUBLING_TOTALS))).argmax(axis=1), axis=0)
    return (in_range | free_doubles(cases)) & may_hit(cases)


def free_splits(cases: Columns) -> np.ndarray:
    """[case, pair]"""
    return cases["free_split"][:, None] & ~_IS_TEN


def split_may_draw(cases: Columns) -> np.ndarray:
    """[case, pair]: its hands may take more than their second card."""
    return ~_IS_ACE | (cases["split_aces"] != "one_card")[:, None]


def split_may_hit(cases: Columns) -> np.ndarray:
    """[case, pair, second card]"""
    return split_may_draw(cases)[:, :, None] & may_hit(cases).take(OPENING_OF, axis=1)


def split_may_double(cases: Columns) -> np.ndarray:
    """[case, pair, second card]"""
    by_pair = cases["double_after_split"][:, None] & (~_IS_ACE | (cases["split_aces"] == "double")[:, None])
    return by_pair[:, :, None] & may_double(cases).take(OPENING_OF, axis=1)


def hand_limits(cases: Columns) -> np.ndarray:
    """[case, pair]: the most hands that the pair may become."""
    limit = cases["max_hands"][:, None]
    return np.where(_IS_ACE & ~cases["resplit_aces"][:, None], np.minimum(limit, 2), limit)


def removals_needed(cases: Columns) -> np.ndarray:
    """[case, pair]: how many counts of further pair cards (0, 1 ...) the split formula asks for."""
    limit = hand_limits(cases)
    return np.where((cases["split_method"] == "exact")[:, None], np.maximum(2 * limit - 3, 0), limit - 1)


def removals_choosing(cases: Columns) -> np.ndarray:
    """[case]: for how many counts of further pair cards a split hand chooses afresh."""
    strategy = cases["split_strategy"]
    return np.select([strategy == "cdz-", strategy == "cdp1"], [0, 1], np.iinfo(np.int8).max)


def surrenders(cases: Columns) -> tuple[np.ndarray, np.ndarray]:
    """[case, upcard] twice: late surrender is offered; early surrender is."""
    rule = cases["surrender"][:, None]
    return np.repeat(rule == "late", 10, axis=1), (rule == "early") | ((rule == "early_ten") & ~_IS_ACE)
