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
from cutcard.solver.blackjack.kernels.interface import SLOTS_PER_REMOVAL, policy_layer
from cutcard.solver.blackjack.payoffs import ENDINGS, EVEN_MONEY, LIVE, ending_weights, needs_22
from cutcard.solver.blackjack.plan.dealer import dealer_terms
from cutcard.solver.blackjack.plan.decisions import DEALT, ROOTS, STANDING, UNBEATEN, Graph, decision_graph, flows
from cutcard.solver.blackjack.plan.hands import Family, all_hands, opening_hands, split_family, unsplit_family
from cutcard.solver.blackjack.plan.polynomial import Polynomial, lay_out
from cutcard.solver.blackjack.strategy.charts import SPLIT
from cutcard.solver.blackjack.strategy.fixed import WORKING, Key, case_of, fixed_play
from cutcard.solver.blackjack.strategy.play import FixedPlay
from cutcard.solver.blackjack.values.openings import values_from
from cutcard.solver.blackjack.values.rounds import ORDERS, first_options, forfeited_to_natural
from cutcard.solver.blackjack.values.splits import second_card_weights
from cutcard.solver.core.cancel import check_stop
from cutcard.solver.core.columns import Columns, take

# One takes about 10 MB.
MOST_POLYNOMIALS = 32
# What a slot's value is linear in: the returns of its roots, and then these two chances.
_DEALT, _LIVE, _INPUTS = range(ROOTS, ROOTS + 3)
# Beside the dealer's endings: the upcard alone, whatever follows it.
_ANY_ENDING = ENDINGS
_TERMS_AT_ONCE = 2_000_000


def polynomial_of(key: Key) -> Polynomial:
    with WORKING:
        return _compile(key)


@lru_cache(maxsize=MOST_POLYNOMIALS)
def _compile(key: Key) -> Polynomial:
    case, play = case_of(key), fixed_play(key)
    graph, slots = decision_graph(int(case["charlie"][0])), _slot_coefficients(case, play)
    parts = [(unsplit_family(), 0)]
    parts += [
        (split_family(pair), removed) for removed in range(slots.shape[1] // SLOTS_PER_REMOVAL) for pair in range(10)
    ]
    total = np.empty(0, np.int64), np.empty(0)
    for upcard in range(10):
        check_stop()
        held, weights = _players_cards(graph, play, parts, slots[..., upcard], upcard)
        for more in _with_dealers_cards(held, weights, upcard, bool(case["hit_soft_17"][0])):
            total = _merged(*map(np.concatenate, zip(total, _merged(*more), strict=True)))
    return lay_out(*total)


def _slot_coefficients(case: Columns, play: FixedPlay) -> np.ndarray:
    """[input, slot, upcard]. The code that values a round is linear, so it is run on each input in turn, set to 1."""
    removals, inputs = int(rules.removals_needed(case).max()), np.arange(_INPUTS)
    ones = np.eye(_INPUTS)[..., None, None] * np.ones((OPENING_COUNT + removals * SLOTS_PER_REMOVAL, 10))
    cases, choices = take(case, 0 * inputs), dict.fromkeys(inputs.tolist(), play.after_split)
    openings = values_from(ones[:, :ROOTS], ones[:, _DEALT], ones[:, _LIVE], cases, choices)
    first = np.choose(play.first, first_options(openings, inputs, np.zeros((_INPUTS, 10, 10)), cases))
    unsplit = ORDERS * (first - forfeited_to_natural(openings.dealt, openings.played))
    weights = second_card_weights(rules.hand_limits(case)[0], removals)[..., None]
    split = openings.split_hand * weights * (play.first[PAIRS] == SPLIT)[:, None]
    return np.concatenate([unsplit, split.reshape(_INPUTS, removals * SLOTS_PER_REMOVAL, 10)], axis=1)


def _players_cards(
    graph: Graph, play: FixedPlay, parts: list[tuple[Family, int]], slots: np.ndarray, upcard: int
) -> tuple[np.ndarray, np.ndarray]:
    """The distinct multisets that the player holds or has split off, and their weights [multiset, ending]."""
    inputs, gone = np.zeros((_INPUTS, OPENING_COUNT, len(parts))), np.empty(len(parts), np.int64)
    for index, (family, removed) in enumerate(parts):
        first_slot = family.first_slot + removed * SLOTS_PER_REMOVAL
        inputs[:, family.openings, index] = slots[:, first_slot : first_slot + len(family.openings)]
        gone[index] = (family.other_pair_cards + removed) * WIDE_CARD[family.pair_rank]
    layers = [policy_layer(family, removed, play.choosing) for family, removed in parts]
    flow = flows(graph, play.policy[layers, upcard].T, inputs[:ROOTS]) * graph.options["factor"][:, None]

    # The two chances of each two-card hand are sources too.
    hands = np.concatenate([graph.options["hand"], opening_hands(), opening_hands()])
    sources = np.concatenate([graph.options["source"], np.repeat([DEALT, UNBEATEN], OPENING_COUNT)])
    flow = np.concatenate([flow, inputs[_DEALT], inputs[_LIVE]])
    by_source = np.zeros((STANDING + 1, len(ending_weights(EVEN_MONEY[0])), ENDINGS + 1))
    by_source[DEALT, :, _ANY_ENDING] = by_source[UNBEATEN, :, LIVE] = 1
    by_source[STANDING, :, :ENDINGS] = ending_weights(EVEN_MONEY[0])

    row, part = np.nonzero(flow)
    own = all_hands()[hands[row]]
    held, same = np.unique(own["cards"] @ WIDE_CARD + gone[part], return_inverse=True)
    weights = np.zeros((len(held), ENDINGS + 1))
    np.add.at(weights, same, flow[row, part, None] * by_source[sources[row], own["standing"]])
    return held, weights


def _with_dealers_cards(
    held: np.ndarray, weights: np.ndarray, upcard: int, hit_soft_17: bool
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Multisets and coefficients, a bounded number at a time."""
    terms = dealer_terms(hit_soft_17, needs_22(EVEN_MONEY))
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
