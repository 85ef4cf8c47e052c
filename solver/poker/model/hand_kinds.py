"""Kinds of hand, as players name them. A hand counts only for what its own cards add to the board.

Each hand is of one made kind, and before the river of one kind of draw too.
"""

import numpy as np

from cutcard.solver.poker.model.cards import HAND_BITS, HANDS, bits_of
from cutcard.solver.poker.model.evaluator import CLASS_SHIFT, straight_height, strength

MADE = (
    *("straight flush", "quads", "full house", "flush", "straight", "set", "trips", "two pair"),
    *("overpair", "top pair", "underpair", "second pair", "low pair", "ace high", "no pair"),
)
DRAWS = ("combo draw", "flush draw", "open-ended", "gutshot", "no draw")
HAND_KINDS = ("all", *MADE, *DRAWS)
_TWO_PAIR, _STRAIGHT, _FLUSH, _FULL_HOUSE, _QUADS, _STRAIGHT_FLUSH = 2, 4, 5, 6, 7, 8
_ACE, _ALL_RANKS = 12, 0x1FFF


def kinds_of(board: tuple[int, ...], hands: np.ndarray) -> np.ndarray:
    """[kind, hand]: it is of that one of the HAND_KINDS. `hands` are indices into HANDS."""
    best = strength(bits_of(board) | HAND_BITS[hands])
    found = np.zeros((len(HAND_KINDS), len(hands)), bool)
    found[0] = True
    # The first kind that a hand passes the test of.
    found[1 + np.argmax(_made_tests(board, hands, best), axis=0), np.arange(len(hands))] = True
    if len(board) < 5:
        found[1 + len(MADE) + np.argmax(_draw_tests(board, hands, best), axis=0), np.arange(len(hands))] = True
    return found


def _made_tests(board: tuple[int, ...], hands: np.ndarray, best: np.ndarray) -> list[np.ndarray]:
    of_board = strength(np.array([bits_of(board)]))
    # A kicker beside the board's quads makes no hand.
    made = np.where((best > of_board) & (of_board >> CLASS_SHIFT != _QUADS), best >> CLASS_SHIFT, 0)
    high, low = HANDS[hands].T // 4
    counts = np.bincount(np.array(board) // 4, minlength=13)
    top, second = [*np.flatnonzero(counts)[::-1], -1][:2]
    pocket = high == low
    return [
        *(made == kind for kind in (_STRAIGHT_FLUSH, _QUADS, _FULL_HOUSE, _FLUSH, _STRAIGHT)),
        pocket & (counts[high] == 1),
        (counts[high] == 2) | (counts[low] == 2),
        (made == _TWO_PAIR) & (best >> 13 & _ALL_RANKS == 1 << high | 1 << low),
        pocket & (high > top),
        (high == top) | (low == top),
        pocket,
        (high == second) | (low == second),
        counts[high] + counts[low] > 0,
        high == _ACE,
        np.ones_like(pocket),
    ]


def _draw_tests(board: tuple[int, ...], hands: np.ndarray, best: np.ndarray) -> list[np.ndarray]:
    ranks, suits = np.divmod(HANDS[hands], 4)
    of_suit = np.bincount(np.array(board) % 4, minlength=4)[suits] + 1 + (suits[:, :1] == suits[:, 1:])
    flush = (of_suit == 4).any(axis=1) & (best >> CLASS_SHIFT < _FLUSH)
    # By the rank that comes next.
    on_board = sum({1 << card // 4 for card in board}) | 1 << np.arange(13)[:, None]
    completes = straight_height(on_board | 1 << ranks[:, 0] | 1 << ranks[:, 1]) > straight_height(on_board)
    straight_ranks = completes.sum(axis=0) * (best >> CLASS_SHIFT < _STRAIGHT)
    return [flush & (straight_ranks > 0), flush, straight_ranks > 1, straight_ranks == 1, np.ones_like(flush)]
