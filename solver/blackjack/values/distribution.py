"""The chance of each net win of a round. It runs in NumPy on every back end.

A round's chance is W of all its cards, the dealer's too, times the orders in which play deals them. Two split hands
are taken together, pair by pair, against the dealer's one hand, so they are exact. Three or more are estimated.
"""

from functools import cache
from math import comb
from typing import NamedTuple

import numpy as np

from cutcard.solver.blackjack import rules
from cutcard.solver.blackjack.cards import (
    CARD,
    FIRST_CARD,
    NATURAL,
    OPENING_COUNT,
    OPENING_OF,
    PAIRS,
    SECOND_CARD,
    best_total,
    unpack,
)
from cutcard.solver.blackjack.kernels.interface import policy_layer
from cutcard.solver.blackjack.plan.dealer import OUTCOMES, finishes
from cutcard.solver.blackjack.plan.hands import split_family, unsplit_family
from cutcard.solver.blackjack.shoes import ALL_RANKS
from cutcard.solver.blackjack.strategy.charts import DOUBLE, HIT, SPLIT, STAND, SURRENDER
from cutcard.solver.blackjack.strategy.fixed import FixedPlay
from cutcard.solver.blackjack.values.rounds import ORDERS
from cutcard.solver.blackjack.values.splits import endings
from cutcard.solver.core.cancel import check_stop
from cutcard.solver.core.game import Columns

# Whole net wins run from -MOST to MOST: eight doubled hands.
MOST = 16
# Two hands of up to 22 cards, the dealer's 13, and the pair cards of other hands.
_SPAN = 80
_UNIONS_AT_ONCE = 256
# A score is a bust, 16 or less, 17 ... 21, or a charlie. A finished hand's kind is its score, plus 8 if it is doubled.
_BUST, _CHARLIE, _SCORES = 0, 7, 8
_DEALER_NATURAL = OUTCOMES.index("natural")


def _nets() -> np.ndarray:
    """[kind, the dealer's outcome]"""
    score = np.arange(_SCORES)[:, None]
    nets = np.where(score == _BUST, -1, np.sign(score - np.array([2, 3, 4, 5, 6, 0, _SCORES])))
    return np.vstack([nets, 2 * nets])


_NETS = _nets()


class Finals(NamedTuple):
    """Finished hands."""

    cards: np.ndarray  # packed
    kinds: np.ndarray
    orders: np.ndarray


class NetWins(NamedTuple):
    whole: np.ndarray  # [net win + MOST]
    surrender: float
    natural: float
    is_exact: bool


def net_win_results(case: Columns, play: FixedPlay, labels: np.ndarray) -> tuple[np.ndarray, float, bool]:
    """The chance of each of `labels`, the variance, and whether they are exact."""
    found = net_wins(case, play)
    amounts = np.append(np.arange(-MOST, MOST + 1), [-0.5, case["blackjack_pays"][0]])
    chances = np.append(found.whole, [found.surrender, found.natural])
    return (labels[:, None] == amounts) @ chances, chances @ (amounts - chances @ amounts) ** 2, found.is_exact


def net_wins(case: Columns, play: FixedPlay) -> NetWins:
    whole, surrender, natural, is_exact = np.zeros(2 * MOST + 1), 0.0, 0.0, True
    charlie, limits, early = int(case["charlie"][0]), rules.hand_limits(case)[0], rules.surrenders(case)[1][0]
    openings = CARD[FIRST_CARD] + CARD[SECOND_CARD]
    for upcard, checked in enumerate(rules.checked_upcards(case)[0]):
        check_stop()
        dealer, actions = _Dealer(case, upcard), play.first[:, upcard].copy()
        dealt = ORDERS * dealer.chances(openings)
        if actions[NATURAL] == STAND:
            natural, actions[NATURAL] = natural + dealt[NATURAL, :_DEALER_NATURAL].sum(), -1
        # Against a dealer's natural, these hands are settled before anyone draws.
        at_once = checked | (actions == SURRENDER) | (actions < 0)
        saved = (actions == SURRENDER) & early[upcard]
        pushes = (np.arange(OPENING_COUNT) == NATURAL) & (checked | (actions < 0)) & ~saved
        surrender += dealt[actions == SURRENDER, :_DEALER_NATURAL].sum() + dealt[saved, _DEALER_NATURAL].sum()
        whole[MOST] += dealt[pushes, _DEALER_NATURAL].sum()
        whole[MOST - 1] += dealt[at_once & ~saved & ~pushes, _DEALER_NATURAL].sum()

        dealer.leaves_out_natural = checked
        unsplit = _finals(np.arange(OPENING_COUNT), actions, ORDERS[:, 0], play.hits[0, upcard], charlie)
        whole += _one_hand(unsplit, dealer, 0).sum(axis=0)
        for pair in np.flatnonzero((actions[PAIRS] == SPLIT) & (dealt[PAIRS].sum(axis=1) > 0)).tolist():
            split, resplit = _split(pair, upcard, int(limits[pair]), play, charlie, dealer)
            whole, is_exact = whole + split + resplit, is_exact and not resplit.any()
    return NetWins(whole, surrender, natural, is_exact)


@cache
def _packed_hands() -> np.ndarray:
    return unsplit_family().hands["cards"] @ CARD


def _finals(openings: np.ndarray, actions: np.ndarray, orders: np.ndarray, hits: np.ndarray, charlie: int) -> Finals:
    """Every way that these two-card hands end, if they stand, hit or double."""
    family = unsplit_family()
    hands, starts = family.hands, family.openings[openings]
    score = np.clip(best_total(hands["cards"]) - 15, 1, None)
    score[hands["size"] == charlie] = _CHARLIE
    standing, hitting, doubling = (
        np.bincount(starts, orders * (actions == each), len(hands)) for each in (STAND, HIT, DOUBLE)
    )
    drawn, arriving = np.arange(10) < hands["draws"][:, None], np.zeros(len(hands))
    for level in map(slice, family.levels[-2::-1], family.levels[:0:-1]):
        goes_on = hits[level] & (score[level] != _CHARLIE)
        hitting[level] += arriving[level] * goes_on
        standing[level] += arriving[level] * ~goes_on
        arriving += np.bincount(
            hands["child"][level].ravel(), (hitting[level, None] * drawn[level]).ravel(), len(hands)
        )

    grown, grown_score = _packed_hands()[:, None] + CARD, np.where(drawn, score[hands["child"]], _BUST)
    parts = [
        (_packed_hands(), score, standing),
        (grown, grown_score, hitting[:, None] * ~drawn),
        (grown, grown_score + _SCORES, doubling[:, None] * np.ones(10)),
    ]
    keys = np.concatenate([(cards * 2 * _SCORES + kinds)[counts > 0] for cards, kinds, counts in parts])
    distinct, same = np.unique(keys, return_inverse=True)
    return Finals(
        *np.divmod(distinct, 2 * _SCORES), np.bincount(same, np.concatenate([each[2][each[2] > 0] for each in parts]))
    )


class _Dealer:
    """W of some cards together with each of the dealer's outcomes, under one upcard."""

    def __init__(self, case: Columns, upcard: int) -> None:
        hands, first = finishes(bool(case["hit_soft_17"][0]))
        first = first[upcard * len(OUTCOMES) :][: len(OUTCOMES) + 1].astype(int)
        self._hands, self.leaves_out_natural = hands[first[0] : first[-1]], False
        outcomes = np.repeat(np.arange(len(OUTCOMES)), np.diff(first))
        self._by_outcome = self._hands["orderings"][:, None] * (outcomes[:, None] == np.arange(len(OUTCOMES)))
        infinite = not case["shoe"].any()
        counts = np.array([4] * 9 + [16] if infinite else case["shoe"][0], float)
        left = np.maximum(np.append(counts, counts.sum())[:, None] - np.arange(_SPAN - 1) * (not infinite), 0)
        left[ALL_RANKS] = 1 / np.maximum(left[ALL_RANKS], 1)
        # Scaled by the size of the shoe, so that eighty factors cannot overflow.
        left[:ALL_RANKS] /= counts.sum()
        left[ALL_RANKS] *= counts.sum()
        self._ways = np.hstack([np.ones((11, 1)), left.cumprod(axis=1)])

    def chances(self, cards: np.ndarray, more: np.ndarray | int = 0) -> np.ndarray:
        """[multiset, outcome] for packed multisets, each with the counts `more`. A product over ranks is one over three
        groups of them, and few multisets differ within a group."""
        counts, theirs = unpack(cards) + more, self._hands["cards"].astype(np.intp)
        factors = []
        for ranks in ([0, 1, 2], [3, 4, 5], [6, 7, 8, 9]):
            _, sample, which = np.unique(
                counts[:, ranks] @ _SPAN ** np.arange(len(ranks)), return_index=True, return_inverse=True
            )
            table = np.prod([self._ways[rank, counts[sample, rank, None] + theirs[:, rank]] for rank in ranks], axis=0)
            factors.append((table, which))
        sizes = counts.sum(axis=1)
        factors.append(
            (self._ways[ALL_RANKS, np.arange(sizes.max(initial=0) + 1)[:, None] + self._hands["size"]], sizes)
        )
        found = np.empty((len(cards), len(OUTCOMES)))
        for part in (slice(start, start + _UNIONS_AT_ONCE) for start in range(0, len(cards), _UNIONS_AT_ONCE)):
            product = factors[0][0][factors[0][1][part]]
            for table, which in factors[1:]:
                product *= table[which[part]]
            found[part] = product @ self._by_outcome
        found[:, _DEALER_NATURAL] *= not self.leaves_out_natural
        return found


def _one_hand(finals: Finals, dealer: _Dealer, more: np.ndarray | int) -> np.ndarray:
    """[the dealer's outcome, net win + MOST]"""
    found = np.zeros((len(OUTCOMES), 2 * MOST + 1))
    np.add.at(
        found,
        (np.arange(len(OUTCOMES)), MOST + _NETS[finals.kinds]),
        finals.orders[:, None] * dealer.chances(finals.cards, more),
    )
    return found


def _two_hands(finals: Finals, dealer: _Dealer) -> np.ndarray:
    # Each hand has at most 21 of a rank, and the two together could pass the 31 that a packed count holds.
    counts = unpack(finals.cards)
    wide = counts @ 64 ** np.arange(10)
    one, other = np.triu_indices(len(wide))
    _, sample, union = np.unique(wide[one] + wide[other], return_index=True, return_inverse=True)
    chances = dealer.chances(finals.cards[one[sample]], counts[other[sample]])
    orders, found = finals.orders[one] * finals.orders[other] * (2 - (one == other)), np.zeros(2 * MOST + 1)
    for outcome, nets in enumerate(_NETS[finals.kinds].T):
        found += np.bincount(MOST + nets[one] + nets[other], orders * chances[union, outcome], len(found))
    return found


def _split(
    pair: int, upcard: int, limit: int, play: FixedPlay, charlie: int, dealer: _Dealer
) -> tuple[np.ndarray, np.ndarray]:
    """The chances of the rounds that end with two hands, and of those that end with more."""
    hits = play.hits[policy_layer(split_family(pair), 0, play.choosing), upcard]
    actions, is_pair = play.after_split[0, pair, :, upcard], np.arange(10) == pair
    any_second, other_second = (
        _finals(OPENING_OF[pair], actions, orders, hits, charlie) for orders in (np.ones(10), ~is_pair)
    )
    if limit == 2:
        return _two_hands(any_second, dealer), np.zeros(2 * MOST + 1)

    # Given the dealer's outcome, three or more hands are taken as independent, each with all their pair cards gone.
    gone = dealer.chances(CARD[pair] * np.arange(2, 2 * limit - 1)).sum(axis=1)
    resplit = np.zeros(2 * MOST + 1)
    for pairs, others, sequences in endings(limit, lambda *_: (1, 1)):
        chance = sequences * sum((-1) ** i * comb(others, i) * gone[pairs + i] for i in range(others + 1))
        if pairs and chance > 1e-12 * gone[pairs] > 0:
            free, known = (_one_hand(finals, dealer, (pairs + 1) * is_pair) for finals in (any_second, other_second))
            hands = [known] * others + [free] * (pairs + 2 - others)
            resplit += chance * _independent(hands)
    return _two_hands(other_second, dealer), resplit


def _independent(hands: list[np.ndarray]) -> np.ndarray:
    """From each hand's chances by the dealer's outcome and net win, to those of the sum."""
    found, shares = np.zeros(2 * MOST + 1), np.mean([hand.sum(axis=1) / (hand.sum() or 1) for hand in hands], axis=0)
    for outcome in np.flatnonzero(np.all([hand.sum(axis=1) > 0 for hand in hands], axis=0)):
        total = 1.0 * (np.arange(2 * MOST + 1) == MOST)
        for hand in hands:
            total = np.convolve(total, hand[outcome] / hand[outcome].sum(), "same")
        found += shares[outcome] * total
    return found / (found.sum() or 1)
