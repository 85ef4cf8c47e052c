"""The chance of each net win of a round, and its variance.

A round's chance is W of all its cards, the dealer's too, times the orders in which play deals them. A hand that busts
need not be followed to its last card: its chance is that of its two first cards, less that of every way to stand.

With split hands X1, X2 ..., the square of the net win is the sum of every Xi * Xi and every Xi * Xj. So the variance
needs hands only one and two at a time, against the dealer's one hand, and is exact for any number of them. So are the
chances of rounds with one or two hands. Those of rounds with more are estimated.
"""

from functools import cache
from math import comb
from typing import NamedTuple

import numpy as np

from cutcard.solver.blackjack import rules
from cutcard.solver.blackjack.cards import (
    NATURAL,
    NATURAL_RANK,
    OPENING_COUNT,
    OPENING_OF,
    PAIRS,
    TWO,
    WIDE_CARD,
    unpack_wide,
)
from cutcard.solver.blackjack.kernels.interface import Deal, Holdings, HostKernels, policy_layer
from cutcard.solver.blackjack.payoffs import ENDINGS, EVEN_MONEY, LIVE, STANDINGS, ending_weights
from cutcard.solver.blackjack.plan.decisions import DRAW_ONE, NOTHING, ROOTS, STANDING, decision_graph, flows
from cutcard.solver.blackjack.plan.hands import all_hands, opening_hands, split_family
from cutcard.solver.blackjack.shoes import WIDE_SPAN, tables_of_shoes, upcard_chances
from cutcard.solver.blackjack.strategy.charts import SPLIT, STAND, SURRENDER
from cutcard.solver.blackjack.strategy.play import FixedPlay
from cutcard.solver.blackjack.values.rounds import ORDERS
from cutcard.solver.blackjack.values.splits import endings, exact_weights, pair_weights
from cutcard.solver.core.cancel import check_stop
from cutcard.solver.core.columns import Columns

# Whole net wins run from -MOST to MOST: eight doubled hands.
MOST = 16
_NET_WINS, _HAND_NETS = np.arange(-MOST, MOST + 1), np.arange(-2, 3)
# A holding's kind is its score, plus _SCORES if it is doubled. A score is a standing, a charlie, or two first cards.
_CHARLIE, _STARTED, _SCORES = range(STANDINGS, STANDINGS + 3)
_KINDS = 2 * _SCORES
# The dealer's outcomes are the ENDINGS, with other busts in the place of LIVE, and then a natural.
_DEALER_NATURAL = ENDINGS


def _net_indicators() -> np.ndarray:
    """[kind, outcome, net]: two first cards count as a loss, and standing replaces that loss with its own result."""
    weights = ending_weights(EVEN_MONEY[0])
    returns = np.zeros((_SCORES, ENDINGS + 1))
    returns[:STANDINGS, :ENDINGS] = weights + weights[:, [LIVE]] * (np.arange(ENDINGS) != LIVE)
    returns[_CHARLIE, :ENDINGS] = EVEN_MONEY["win"]
    found = []
    for stake in (1, 2):
        results, loses = stake * (returns[..., None] - 1) == _HAND_NETS, -stake == _HAND_NETS
        found.append(1.0 * results - loses * (np.arange(_SCORES) != _STARTED)[:, None, None])
    return np.concatenate(found)


_INDICATORS = _net_indicators()
_PAYMENTS = _INDICATORS @ _HAND_NETS


class Split(NamedTuple):
    """One pair against one upcard."""

    # [the second card is of the pair's rank, removal, outcome, net]
    one_hand: np.ndarray
    # The chances of the rounds that end with two hands, by net win.
    two_hands: np.ndarray
    # The sum of every Xi * Xj.
    products: float


def net_win_results(
    kernels: HostKernels, case: Columns, play: FixedPlay, labels: np.ndarray
) -> tuple[np.ndarray, float, bool]:
    """The chance of each of `labels`, the variance, and whether the chances are exact."""
    shoes, hit_soft_17 = tables_of_shoes(case["shoe"], WIDE_SPAN), bool(case["hit_soft_17"][0])
    checked, limits = rules.checked_upcards(case)[0], rules.hand_limits(case)[0]
    dealt, live = (ORDERS * each[0] for each in upcard_chances(shoes, all_hands()["cards"][opening_hands()]))
    whole, surrender, natural = _settled_at_once(case, play.first, dealt, live)
    cells = np.argwhere((play.first[PAIRS] == SPLIT) & (dealt[PAIRS] > 0)).tolist()
    holdings = _holdings(int(case["charlie"][0]), play, cells)

    for upcard in range(10):
        deal = Deal(shoes[0], hit_soft_17, upcard, TWO, 1)
        whole[MOST + _HAND_NETS] += _one_hand(kernels, deal, holdings[upcard], checked[upcard]).sum(axis=(0, 1, 2))
    amounts = np.append(_NET_WINS, [-0.5, case["blackjack_pays"][0]])
    mean, square = (np.append(whole, [surrender, natural]) @ amounts**power for power in (1, 2))

    by_limit: dict[int, list[Split]] = {}
    for (pair, upcard), own in zip(cells, holdings[10:], strict=True):
        check_stop()
        limit = int(limits[pair])
        deal = Deal(shoes[0], hit_soft_17, upcard, pair, 2 * limit - 3)
        split = _split(kernels, deal, own, limit, checked[upcard])
        counted = np.einsum("rc,cron->n", exact_weights()[: deal.removals, limit], split.one_hand)
        mean, square = mean + counted @ _HAND_NETS, square + counted @ _HAND_NETS**2 + split.products
        whole += split.two_hands
        by_limit.setdefault(limit, []).append(split)
    resplits = np.sum([_estimate_resplits(splits, limit) for limit, splits in by_limit.items()], axis=0)
    # An impossible net win is a difference of equal sums, which rounding can leave below zero.
    chances = np.append(whole + resplits, [surrender, natural]).clip(min=0)
    return (labels[:, None] == amounts) @ chances, max(square - mean**2, 0.0), not resplits.any()


def _settled_at_once(
    case: Columns, first: np.ndarray, dealt: np.ndarray, live: np.ndarray
) -> tuple[np.ndarray, float, float]:
    """The rounds in which no one draws: by whole net win; those that lose a half; and the naturals that win."""
    is_natural = (np.arange(OPENING_COUNT) == NATURAL)[:, None]
    paid, surrenders = is_natural & (first == STAND), first == SURRENDER
    saved = surrenders & rules.surrenders(case)[1]
    shown = (rules.checked_upcards(case) | paid | surrenders) & ~saved
    pushes = is_natural & (rules.checked_upcards(case) | paid) & ~saved
    whole, naturals = np.zeros(len(_NET_WINS)), dealt - live
    whole[MOST], whole[MOST - 1] = naturals[pushes].sum(), naturals[shown & ~pushes].sum()
    return whole, live[surrenders].sum() + naturals[saved].sum(), live[paid].sum()


def _holdings(charlie: int, play: FixedPlay, cells: list[list[int]]) -> list[Holdings]:
    """How the hands start and stand: unsplit, for each upcard; and then for each (pair, upcard) that is split.

    Holdings come by kind. A split hand's second class is that of a second card of the pair's rank.
    """
    graph, starts = decision_graph(charlie), np.zeros((ROOTS, OPENING_COUNT, 10 + len(cells), 2))
    starts[..., :10, 0] = ORDERS * (play.first == np.arange(ROOTS)[:, None, None])
    starts[STAND, NATURAL] = 0
    taken = [*play.policy[0]]
    for index, (pair, upcard) in enumerate(cells, start=10):
        starts[play.after_split[0, pair, :, upcard], OPENING_OF[pair], index, 1 * (np.arange(10) == pair)] = 1
        taken.append(play.policy[policy_layer(split_family(pair), 0, play.choosing), upcard])
    flow = flows(graph, np.transpose(taken)[..., None], starts)

    # A holding is an option that ends the hand, or else a root as the start of one.
    options, hands = graph.options, all_hands()
    ends, roots = np.flatnonzero(options["source"] != NOTHING), np.arange(ROOTS * OPENING_COUNT)
    scores = np.where(options["source"] == STANDING, hands["standing"][options["hand"]], _CHARLIE)[ends]
    rows = np.concatenate([ends, roots])
    kinds = _SCORES * _doubled_options(charlie)[rows] + np.concatenate([scores, np.full(len(roots), _STARTED)])
    rows, kinds = rows[np.argsort(kinds, kind="stable")], np.sort(kinds)
    cards, occurs = (hands["cards"] @ WIDE_CARD)[options["hand"][rows]], (flow[..., 0] + flow[..., 1] > 0)[rows].T
    return [
        Holdings(cards[used], kinds[used], flow[rows[used], column])
        for column, used in enumerate(map(np.flatnonzero, occurs))
    ]


@cache
def _doubled_options(charlie: int) -> np.ndarray:
    graph, starts = decision_graph(charlie), np.zeros((ROOTS, OPENING_COUNT))
    starts[DRAW_ONE] = 1
    return flows(graph, np.ones(len(graph.options)), starts) > 0


def _by_outcome(by_ending: np.ndarray) -> np.ndarray:
    """With room for the natural."""
    found = np.zeros((*by_ending.shape[:-1], ENDINGS + 1))
    found[..., :ENDINGS] = by_ending
    found[..., LIVE] -= by_ending[..., LIVE + 1 :].sum(axis=-1)
    return found


def _started(holdings: Holdings) -> Holdings:
    """A natural takes the stake however the hand ends, so only how it starts matters."""
    return Holdings(*(each[holdings.kinds % _SCORES == _STARTED] for each in holdings))


def _chances(deal: Deal, cards: np.ndarray) -> np.ndarray:
    """[W or its part with no natural, ..., removal], for these packed cards and the upcard."""
    counts = unpack_wide(cards[..., None] + np.arange(deal.removals) * WIDE_CARD[deal.pair_rank])
    both = upcard_chances(np.array([deal.shoe]), counts.reshape(-1, 10).astype(np.intp))
    return np.array(both)[:, 0, :, deal.upcard].reshape(2, *counts.shape[:-1])


def _one_hand(kernels: HostKernels, deal: Deal, holdings: Holdings, is_checked: bool) -> np.ndarray:
    """[class, removal, outcome, net]"""

    def by_kind(some: Holdings, chances: np.ndarray) -> np.ndarray:
        found, (kinds, starts) = np.zeros((_KINDS, 2, *chances.shape[1:])), np.unique(some.kinds, return_index=True)
        found[kinds] = np.add.reduceat(np.einsum("hc,h...->hc...", some.weights, chances), starts)
        return found

    tally = _by_outcome(by_kind(holdings, kernels.ending_chances(deal, holdings.cards)))
    if not is_checked and NATURAL_RANK[deal.upcard] >= 0:
        dealt, live = _chances(deal, (started := _started(holdings)).cards)
        tally[..., _DEALER_NATURAL] = by_kind(started, dealt - live)
    return np.einsum("kcro,kon->cron", tally, _INDICATORS)


def _split(kernels: HostKernels, deal: Deal, holdings: Holdings, limit: int, is_checked: bool) -> Split:
    # A round has just two hands if it may have no more, or if neither second card is of the pair's rank.
    just_two = np.zeros((deal.removals, 2, 2))
    just_two[0] = 1 if limit == 2 else [[1, 0], [0, 0]]
    mixes = np.array([just_two, pair_weights(limit)])
    tally = _by_outcome(kernels.tally_pairs(deal, holdings, mixes, _KINDS))
    if not is_checked and NATURAL_RANK[deal.upcard] >= 0:
        started = _started(holdings)
        dealt, live = _chances(deal, started.cards[:, None] + started.cards)
        naturals = (started.pair_weights(mixes) * (dealt - live)[:, :, None]).sum(axis=-1)
        np.add.at(tally[..., _DEALER_NATURAL], (started.kinds[:, None], started.kinds), naturals)
    by_nets = np.einsum("aom,aon->mn", _INDICATORS, np.einsum("abo,bon->aon", tally[:, :, 0], _INDICATORS))
    two_hands = np.bincount((MOST + _HAND_NETS[:, None] + _HAND_NETS).ravel(), by_nets.ravel(), len(_NET_WINS))
    products = (tally[:, :, 1] * _PAYMENTS[:, None] * _PAYMENTS).sum()
    beside_the_other = holdings._replace(cards=holdings.cards + WIDE_CARD[deal.pair_rank])
    return Split(_one_hand(kernels, deal, beside_the_other, is_checked), two_hands, products)


def _estimate_resplits(splits: list[Split], limit: int) -> np.ndarray:
    """The rounds with three hands or more. Each sequence of second cards has its exact chance, but given the dealer's
    outcome its hands are taken as independent, each with all their pair cards gone."""
    one_hand = np.array([split.one_hand for split in splits])
    # [removal, split]: W of the pair and so many more of its rank.
    gone, found, one_hand = one_hand.sum(axis=(1, 3, 4)).T, np.zeros(len(_NET_WINS)), one_hand.clip(min=0)
    for pairs, others, sequences in endings(limit, lambda *_: (1, 1)):
        if pairs:
            chance = sequences * sum((-1) ** i * comb(others, i) * gone[pairs + i] for i in range(others + 1))
            known, free = one_hand[:, 0, pairs], one_hand[:, :, pairs].sum(axis=1)
            hands = [known] * others + [free] * (pairs + 2 - others)
            found += (chance * (chance > 1e-12 * gone[pairs])) @ _independent(hands)
    return found


def _independent(hands: list[np.ndarray]) -> np.ndarray:
    """From each hand's chances [split, outcome, net], to those of their sum [split, net win]."""

    def shares(chances: np.ndarray) -> np.ndarray:
        total = chances.sum(axis=-1, keepdims=True)
        return chances / np.where(total > 0, total, 1)

    total = np.zeros((*hands[0].shape[:2], len(_NET_WINS)))
    total[..., MOST] = np.mean([shares(hand.sum(axis=-1)) for hand in hands], axis=0)
    for hand in map(shares, hands):
        total = np.sum([np.roll(total, net, -1) * hand[..., [place]] for place, net in enumerate(_HAND_NETS)], axis=0)
    return shares(total.sum(axis=1))
