"""A fixed strategy as one polynomial.

Under a fixed strategy, how a round is played and paid depends on its cards, and not on the shoe. So

    round_ev = sum over multisets M of c(M) * W(M)

where M is all the cards of a round, the dealer's too, and c depends only on the rules and the strategy. Exact splits
fit, because their formula only adds pair cards to M, with whole weights. The estimates divide, and do not fit.

c is found from the top down. A round is a linear function of the two-card hands' returns; those are linear in the
returns of standing, through the flows of the decision graph; and each of those is a sum over the dealer's terms.
"""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from cutcard.solver.blackjack import rules
from cutcard.solver.blackjack.cards import OPENING_COUNT, PAIRS, WIDE_CARD
from cutcard.solver.blackjack.kernels.interface import SLOTS_PER_LAYER, policy_page
from cutcard.solver.blackjack.payoffs import ENDINGS, LIVE, STANDINGS, ending_weights, needs_22
from cutcard.solver.blackjack.plan.dealer import dealer_terms
from cutcard.solver.blackjack.plan.decisions import DEALT, PLAYED, STANDING, UNBEATEN, Graph, flows, origin_of
from cutcard.solver.blackjack.plan.hands import Family, all_hands, split_family, unsplit_family
from cutcard.solver.blackjack.plan.options import graph_of
from cutcard.solver.blackjack.plan.polynomial import Polynomial, lay_out
from cutcard.solver.blackjack.plan.split_weights import removals_needed, second_card_weights
from cutcard.solver.blackjack.strategy.charts import SPLIT
from cutcard.solver.blackjack.strategy.fixed import WORKING, Key, case_of, fixed_play
from cutcard.solver.blackjack.strategy.play import FixedPlay
from cutcard.solver.blackjack.suits import shares_by_hand
from cutcard.solver.blackjack.values.openings import opening_values
from cutcard.solver.blackjack.values.rounds import first_decisions
from cutcard.solver.core.cancel import check_stop
from cutcard.solver.core.columns import Columns, take

# One takes about 10 MB.
MOST_POLYNOMIALS = 32
# Beside the dealer's endings: the upcard alone, whatever follows it.
_ANY_ENDING = ENDINGS
_TERMS_AT_ONCE = 2_000_000


def polynomial_of(key: Key) -> Polynomial:
    with WORKING:
        return _compile(key)


@lru_cache(maxsize=MOST_POLYNOMIALS)
def _compile(key: Key) -> Polynomial:
    case, play = case_of(key), fixed_play(key)
    graph, checked = graph_of(case), rules.checked_upcards(case)[0]
    slots, dealer = _slot_coefficients(case, play, graph.roots), (bool(case["hit_soft_17"][0]), needs_22(graph.payouts))
    parts = [(unsplit_family(), 0)]
    parts += [
        (split_family(pair), removed) for removed in range(slots.shape[1] // SLOTS_PER_LAYER) for pair in range(10)
    ]
    total = np.empty(0, np.int64), np.empty(0)
    for upcard in range(10):
        check_stop()
        held, weights = _players_cards(graph, play, parts, slots[..., upcard], upcard, checked[upcard])
        for more in _with_dealers_cards(held, weights, upcard, *dealer):
            total = _merged(*map(np.concatenate, zip(total, _merged(*more), strict=True)))
    return lay_out(*total)


def _slot_coefficients(case: Columns, play: FixedPlay, roots: int) -> np.ndarray:
    """[root, slot, upcard]. The code that values a round is linear, so it is run on each root in turn, set to 1."""
    removals, inputs = int(removals_needed(case).max()), np.arange(roots)
    ones = np.eye(len(inputs))[..., None, None] * np.ones((OPENING_COUNT + removals * SLOTS_PER_LAYER, 10))
    cases = take(case, 0 * inputs)
    first, later = (dict.fromkeys(inputs.tolist(), each) for each in (play.first, play.after_split))
    openings = opening_values(ones, cases, later)
    unsplit, _ = first_decisions(openings, inputs, np.zeros((len(inputs), 10, 10)), cases, first)
    splitting = (shares_by_hand(case) * (play.first == SPLIT)).sum(axis=0)[PAIRS, None]
    weights = second_card_weights(case, removals)[: len(openings.split_hands), None, ..., None]
    split = (weights * openings.split_hands).sum(axis=0) * splitting
    return np.concatenate([unsplit, split.reshape(len(inputs), removals * SLOTS_PER_LAYER, 10)], axis=1)


def _players_cards(
    graph: Graph, play: FixedPlay, parts: list[tuple[Family, int]], slots: np.ndarray, upcard: int, is_checked: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The distinct multisets that the player holds or has split off, and their weights [multiset, ending]."""
    inputs, gone = np.zeros((len(slots), OPENING_COUNT, len(parts))), np.empty(len(parts), np.int64)
    for index, (family, removed) in enumerate(parts):
        first_slot = family.first_slot + removed * SLOTS_PER_LAYER
        inputs[:, family.openings, index] = slots[:, first_slot : first_slot + len(family.openings)]
        gone[index] = (family.other_pair_cards + removed) * WIDE_CARD[family.pair_rank]
    families, pages = [family for family, _ in parts], [policy_page(*part, play.reoptimised) for part in parts]
    flow = flows(graph, families, play.policy[pages, upcard].T, inputs)

    options = graph.options
    by_source = np.zeros((STANDING + len(graph.payouts) + 1, STANDINGS, ENDINGS + 1))
    by_source[DEALT, :, _ANY_ENDING] = by_source[UNBEATEN, :, LIVE] = 1
    by_source[PLAYED] = by_source[UNBEATEN if is_checked else DEALT]
    by_source[STANDING:-1, :, :ENDINGS] = [ending_weights(payout) for payout in graph.payouts]

    origins = np.array([origin_of(family, len(options)) for family in families])
    row, part = np.nonzero(flow * options["factor"][origins].T)
    own = options[origins[part], row]
    hands = all_hands()[own["hand"]]
    first, second = (by_source[own["source"] + further, hands["standing"]] for further in (0, 1))
    held, same = np.unique(hands["cards"] @ WIDE_CARD + gone[part], return_inverse=True)
    weights = np.zeros((len(held), ENDINGS + 1))
    np.add.at(weights, same, flow[row, part, None] * (own["factor"][:, None] * first + own["extra"][:, None] * second))
    return held, weights


def _with_dealers_cards(
    held: np.ndarray, weights: np.ndarray, upcard: int, hit_soft_17: bool, with_22: bool
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Multisets and coefficients, a bounded number at a time."""
    terms = dealer_terms(hit_soft_17, with_22)
    own = terms.upcards == upcard
    cards = np.append(terms.cards[own] @ WIDE_CARD, WIDE_CARD[upcard])
    endings, orderings = np.append(terms.endings[own], _ANY_ENDING), np.append(terms.orderings[own], 1)
    for part in np.array_split(np.arange(len(held)), len(held) * len(cards) // _TERMS_AT_ONCE + 1):
        coefficients = weights[part][:, endings] * orderings
        used = coefficients != 0
        yield (held[part, None] + cards)[used], coefficients[used]


def _merged(multisets: np.ndarray, coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # A stable sort is quick on runs that are already in order.
    order = np.argsort(multisets, kind="stable")
    multisets = multisets[order]
    firsts = np.flatnonzero(np.diff(multisets, prepend=-1))
    sums = np.add.reduceat(coefficients[order], firsts)
    return multisets[firsts][sums != 0], sums[sums != 0]
