"""The only numbers that the kernels need from a shoe.

left[r, n]   cards of rank r that remain once n of them are gone. Row ALL_RANKS counts the whole shoe.
ways[r, n]   ordered ways to draw n cards of rank r. Row ALL_RANKS holds reciprocals, so W is a plain product.
"""

import numpy as np

from cutcard.solver.blackjack.cards import ACE, NATURAL_RANK, TEN, decks_named
from cutcard.solver.core.columns import Columns

# More cards than a hand (21), the other pair cards of eight split hands (15, padded) and the dealer (13) can hold.
SPAN = 52
# Likewise with two hands.
WIDE_SPAN = 76
ALL_RANKS = 10


def counts_of(cases: Columns) -> np.ndarray:
    """[case, rank]: the shoe. The infinite deck, which is never depleted, is one deck with a minus sign."""
    finite = cases["shoe"] @ np.ones(10, np.int32) > 0
    return cases["shoe"] if finite.all() else np.where(finite[:, None], cases["shoe"], -decks_named(cases["deck"]))


def tables_of_shoes(counts: np.ndarray, span: int = SPAN) -> np.ndarray:
    """A record for each row of `counts`, as `counts_of` gives them."""
    infinite, counts = counts[:, TEN] < 0, np.abs(counts)
    counts = np.column_stack([counts, counts.sum(axis=1)])
    gone = np.where(infinite[:, None, None], 0, np.arange(span))
    shoes = np.empty(len(counts), [("left", "f8", (11, span)), ("ways", "f8", (11, span))])
    left, ways = shoes["left"], shoes["ways"]
    np.maximum(counts[:, :, None] - gone, 0, out=left)
    # Past the last card some rank's factor is already zero; this keeps the divisor from being zero too.
    np.maximum(left[:, ALL_RANKS], 1, out=left[:, ALL_RANKS])
    ways[:, :, 0] = 1
    with np.errstate(over="ignore"):  # past sixty cards from a thousand decks, W is far too small to matter
        np.cumprod(left[:, :, :-1], axis=2, out=ways[:, :, 1:])
    ways[:, ALL_RANKS] = 1 / ways[:, ALL_RANKS]
    return shoes


def deal_chance(shoes: np.ndarray, cards: np.ndarray) -> np.ndarray:
    """W of each multiset in `cards`, as [shoe, ...]."""
    ways = shoes["ways"]
    chance = ways[:, ALL_RANKS, cards.sum(axis=-1)]
    for rank in range(10):
        chance = chance * ways[:, rank, cards[..., rank]]
    return chance


def upcard_chances(shoes: np.ndarray, cards: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two arrays [shoe, multiset, upcard]: W of `cards` and the upcard, and its part without a dealer's natural."""
    size = cards.sum(axis=1)
    left = np.take(shoes["left"].reshape(len(shoes), -1), np.arange(10) * shoes["left"].shape[-1] + cards, axis=1)
    total = shoes["left"][:, ALL_RANKS]
    dealt = (deal_chance(shoes, cards) / total[:, size])[:, :, None] * left
    live = dealt.copy()
    hole_cards = total[:, size + 1]
    for upcard in (ACE, TEN):
        live[:, :, upcard] *= (hole_cards - left[:, :, NATURAL_RANK[upcard]]) / hole_cards
    return dealt, live
