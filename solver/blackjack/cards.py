"""Ranks and multisets of cards. A multiset is ten counts, aces first, or those counts packed into one integer."""

import numpy as np

RANKS = tuple("A23456789T")
ACE, TWO, TEN = 0, 1, 9
PIPS = np.arange(1, 11)
ONE_DECK = np.array([4] * 9 + [16])
DECKS = {"standard": ONE_DECK, "spanish": np.array([4] * 9 + [12])}

# The hole card that gives each upcard a natural, or -1.
NATURAL_RANK = np.array([TEN] + [-1] * 8 + [ACE])

# The 55 two-card hands: AA, A2 ... AT, 22 ... TT.
FIRST_CARD, SECOND_CARD = np.triu_indices(10)
OPENING_COUNT = len(FIRST_CARD)
OPENING_OF = np.empty((10, 10), dtype=np.intp)
OPENING_OF[FIRST_CARD, SECOND_CARD] = OPENING_OF[SECOND_CARD, FIRST_CARD] = np.arange(OPENING_COUNT)
PAIRS = OPENING_OF.diagonal()
NATURAL = OPENING_OF[ACE, TEN]

_BITS = 5
_SHIFTS = _BITS * np.arange(10, dtype=np.int64)
# Packed multisets add like integers: this is each rank's single card.
CARD = 1 << _SHIFTS
PACKED_BITS = 10 * _BITS
# All the cards of a round may have more than 31 of a rank.
WIDE_BITS = 6
WIDE_MASK = 2**WIDE_BITS - 1
WIDE_CARD = 1 << WIDE_BITS * np.arange(10, dtype=np.int64)


def decks_named(names: np.ndarray) -> np.ndarray:
    """[case, rank]: one deck of each kind."""
    return np.where((names == "spanish")[:, None], DECKS["spanish"], ONE_DECK)


def unpack_wide(packed: np.ndarray) -> np.ndarray:
    return (packed[..., None] >> WIDE_BITS * np.arange(10) & WIDE_MASK).astype(np.uint8)


def unpack(packed: np.ndarray) -> np.ndarray:
    return (packed[..., None] >> _SHIFTS) & (2**_BITS - 1)


def hard_total(counts: np.ndarray) -> np.ndarray:
    return counts @ PIPS


def best_total(counts: np.ndarray) -> np.ndarray:
    hard = hard_total(counts)
    return hard + 10 * ((counts[..., ACE] > 0) & (hard <= 11))


def dealer_stops(counts: np.ndarray, hit_soft_17: bool) -> np.ndarray:
    soft_17 = (hard_total(counts) == 7) & (counts[..., ACE] > 0)
    return (best_total(counts) >= 17) & ~(soft_17 & hit_soft_17)
