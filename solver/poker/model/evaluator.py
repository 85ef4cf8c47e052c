"""The strength of the best five of five to seven cards, for whole arrays of them."""

from functools import cache

import numpy as np

# Classes count from 0: high card, pair, two pair, trips, straight, flush, full house, quads, straight flush.
# A strength is its class, the ranks that make it, and its kickers; the last two as masks of 13 bits.
CLASS_SHIFT = 26


def strength(cards: np.ndarray) -> np.ndarray:
    """From sets of cards as bit masks. The greater strength wins."""
    top, straight = _tables()
    clubs, diamonds, hearts, spades = suits = [(cards >> 13 * suit & 0x1FFF).astype(np.int32) for suit in range(4)]
    once = clubs | diamonds | hearts | spades
    twice = (clubs | diamonds) & (hearts | spades) | clubs & diamonds | hearts & spades
    thrice = clubs & diamonds & (hearts | spades) | hearts & spades & (clubs | diamonds)
    quads = clubs & diamonds & hearts & spades
    flush = sum(suit * (np.bitwise_count(suit) >= 5) for suit in suits)
    trips, pairs = top[1][thrice], top[2][twice]
    spare_pair = top[1][twice ^ trips]

    # For each class: whether the cards make it, the ranks that do, and the kickers.
    classes = [
        (twice, pairs, top[3][once ^ pairs]),
        (pairs & (pairs - 1), pairs, top[1][once ^ pairs]),
        (trips, trips, top[2][once ^ trips]),
        (straight[once], straight[once], 0),
        (flush, top[5][flush], 0),
        (trips * spare_pair, trips, spare_pair),
        (quads, quads, top[1][once ^ quads]),
        (straight[flush], straight[flush], 0),
    ]
    best = top[5][once]
    for number, (made, ranks, kickers) in enumerate(classes, start=1):
        np.copyto(best, number << CLASS_SHIFT | ranks << 13 | kickers, where=made != 0)
    return best


def straight_height(ranks: np.ndarray) -> np.ndarray:
    """From masks of ranks. It is 0 where they hold no straight."""
    return _tables()[1][ranks]


@cache
def _tables() -> tuple[list[np.ndarray], np.ndarray]:
    """By a mask of ranks: its highest so many, and the height of its best straight or 0."""
    masks = np.arange(1 << 13, dtype=np.int32)
    top = [np.zeros_like(masks)]
    for _ in range(5):
        rest = masks ^ top[-1]
        top.append(top[-1] | (1 << np.frexp(rest)[1]) >> 1)
    straight, ace_low_too = np.zeros_like(masks), masks << 1 | masks >> 12
    for height in range(10):
        straight[ace_low_too >> height & 31 == 31] = height + 1
    return top, straight
