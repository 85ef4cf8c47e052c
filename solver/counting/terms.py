"""The player's finished hands with the dealer's, gathered by term.

Every multiset M of a whole round has an amount, times W(M). Those of one term and one region are summed, and the sum is
an entry.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from math import comb

import numpy as np

from cutcard.solver.blackjack.cards import WIDE_CARD, unpack_wide
from cutcard.solver.blackjack.payoffs import OUTCOME_COUNT
from cutcard.solver.blackjack.plan.hands import run_bounds
from cutcard.solver.blackjack.shoes import ALL_RANKS, WIDE_SPAN, tables_of_shoes
from cutcard.solver.blackjack.systems import SEVEN
from cutcard.solver.core.cancel import check_stop
from cutcard.solver.counting.kernels.interface import Entries, Showdowns
from cutcard.solver.counting.payments import Payments
from cutcard.solver.counting.setting import Setting
from cutcard.solver.counting.sorting import Batch, in_batches, term_shifts
from cutcard.solver.counting.states import States

# Smaller entries are left out. In six decks they come to under 1e-11 of a bet in all.
LEAST_ENTRY = 1e-17
# These bound the memory. The first is for a table by region and term.
_MOST_IN_A_TABLE = 500_000
_HANDS_AT_ONCE, _PRODUCTS_AT_ONCE = 20_000, 50_000

_RANKS = np.arange(10)
# [hand, outcome, quantity]
Amounts = Callable[[Payments], np.ndarray]


def batches_of(setting: Setting, by_upcard: Iterable[np.ndarray], amounts_of: Amounts) -> Iterator[Batch]:
    """The entries of each upcard's finished hands, which are in order of region."""
    parts = (_entries_against(setting, hands, upcard, amounts_of) for upcard, hands in enumerate(by_upcard))
    return in_batches(chain.from_iterable(parts), len(setting.states.class_tags))


def _terms_of(setting: Setting, cards: np.ndarray) -> np.ndarray:
    """Where sevens have colours, all are taken as black, and their number stands above the classes."""
    states = setting.states
    sevens, *classes = 1 << term_shifts(len(states.class_tags) + 1)
    return unpack_wide(cards) @ (states.class_of_rank @ classes + sevens * (states.red_sevens > 0) * (_RANKS == SEVEN))


def _in_colours(states: States, terms: np.ndarray, entries: Entries) -> tuple[np.ndarray, Entries]:
    """An entry becomes one for each number of its sevens that may be red."""
    above, *shifts = term_shifts(len(states.class_tags) + 1)
    sevens, reds, every = terms >> above, states.red_sevens, int(states.shoe[SEVEN])
    counts = range(min(int(sevens.max(initial=0)), every) + 1)

    def chance(held: int, red: int) -> float:
        return comb(reds, red) * comb(every - reds, held - red) / comb(every, held) if red <= held else 0

    chances = np.array([[chance(held, red) for red in counts] for held in counts])[sevens]
    entry, red = np.nonzero(chances)
    coloured = terms[entry] - (sevens[entry] << above) + red * (states.turning_red @ (1 << np.array(shifts)))
    return coloured, Entries(entries.regions[entry], entries.amounts[entry] * chances[entry, red, None])


def _entries_against(
    setting: Setting, hands: np.ndarray, upcard: int, amounts_of: Amounts
) -> Iterator[tuple[np.ndarray, Entries]]:
    """With their terms, for some regions at a time."""
    if not len(hands):
        return
    each_once = setting.cashier.payments_of(_one_of_each(hands))
    held = np.unique(each_once.cards[each_once.dealer_draws]), np.unique(each_once.cards[~each_once.dealer_draws])
    terms, showdowns = _showdowns(setting, upcard, held)
    bounds = run_bounds(hands["region"])
    start = 0
    while start < len(bounds) - 1:
        check_stop()
        end_by_hands = min(int(bounds.searchsorted(bounds[start] + _HANDS_AT_ONCE)), len(bounds) - 1)
        end = max(min(start + _MOST_IN_A_TABLE // len(terms), end_by_hands), start + 1)
        paid = setting.cashier.payments_of(hands[bounds[start] : bounds[end]])
        regions, amounts = hands["region"][bounds[start:end]], amounts_of(paid)
        table = np.zeros((len(regions), len(terms), amounts.shape[-1]))
        for own, cards, chosen in zip(showdowns, held, (paid.dealer_draws, ~paid.dealer_draws), strict=True):
            rows = np.searchsorted(regions, paid.hands["region"][chosen])
            holdings = np.searchsorted(cards, paid.cards[chosen])
            setting.kernels.tally(table, rows, holdings, amounts[chosen], own)
        region, term = np.nonzero(np.abs(table) @ np.ones(table.shape[-1]) > LEAST_ENTRY)
        found = terms[term], Entries(regions[region], table[region, term])
        yield _in_colours(setting.states, *found) if setting.states.red_sevens else found
        start = end


def _one_of_each(hands: np.ndarray) -> np.ndarray:
    """Whatever its region."""
    order = np.lexsort((hands["move"], hands["pair"], hands["cards"]))
    return hands.take(order[run_bounds(hands.take(order)[["cards", "pair", "move"]])[:-1]])


def _showdowns(setting: Setting, upcard: int, held: tuple[np.ndarray, ...]) -> tuple[np.ndarray, list[Showdowns]]:
    """The distinct terms; and what these holdings meet, first where the dealer draws and then where not."""
    found = []
    for cards, draws in zip(held, (True, False), strict=True):
        dealer = setting.dealer_hands(upcard, draws)
        # The dealer's hands that have one term and one outcome become one column.
        keys = _terms_of(setting, dealer.cards) * OUTCOME_COUNT + dealer.outcomes
        order = np.argsort(keys, kind="stable")
        starts = run_bounds(keys[order])[:-1]
        dealer_terms, outcomes = np.divmod(keys[order][starts], OUTCOME_COUNT)
        chances = _joint_chances(setting.shoe, cards, dealer.cards[order], dealer.orderings[order], starts)
        own_terms, kinds = np.unique(_terms_of(setting, cards), return_inverse=True)
        found.append(Showdowns(chances, outcomes, kinds, own_terms[:, None] + dealer_terms))
    terms = np.unique(np.concatenate([each.terms.ravel() for each in found]))
    return terms, [each._replace(terms=np.searchsorted(terms, each.terms)) for each in found]


def _joint_chances(
    shoe: np.ndarray, held: np.ndarray, dealt: np.ndarray, orderings: np.ndarray, starts: np.ndarray
) -> np.ndarray:
    """[holding, column]: the sum of orderings * W(holding + dealer's hand), over each run of the dealer's hands."""
    ways, player, dealer = tables_of_shoes(shoe[None], WIDE_SPAN)["ways"][0], unpack_wide(held), unpack_wide(dealt)
    player, dealer = (np.column_stack([cards, cards.sum(axis=1)]).astype(np.intp) for cards in (player, dealer))
    # W is a product over ranks. For each of a few sets of ranks, the holdings have only some distinct parts.
    factors = []
    for ranks in ([0, 1], [2, 3, 4], [5, 6, 7, 8, 9], [ALL_RANKS]):
        _, sample, which = np.unique(player[:, ranks] @ WIDE_CARD[: len(ranks)], return_index=True, return_inverse=True)
        factors.append(
            (np.prod([ways[rank, player[sample, rank, None] + dealer[:, rank]] for rank in ranks], axis=0), which)
        )
    factors[-1][0][:] *= orderings
    chances, step = np.empty((len(held), len(starts))), _PRODUCTS_AT_ONCE // len(dealt)
    for part in (slice(first, first + step) for first in range(0, len(held), step)):
        product, *others = (table[which[part]] for table, which in factors)
        for other in others:
            product *= other
        chances[part] = np.add.reduceat(product, starts, axis=1)
    return chances
