"""From hand tables to the values of two-card hands, unsplit and split.

A value here is the net win times W of the cards seen. It counts a natural as 0 under an upcard that the dealer
checks, and as a loss under any other. Dividing by `played` gives the expected value that is reported.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np

from cutcard.solver.blackjack import rules, suits
from cutcard.solver.blackjack.cards import FIRST_CARD, NATURAL, OPENING_COUNT, OPENING_OF, SECOND_CARD
from cutcard.solver.blackjack.kernels.interface import SLOTS_PER_REMOVAL, best_of
from cutcard.solver.blackjack.plan.decisions import DOUBLE, FREE, HIT, STAND, SUITED_21
from cutcard.solver.blackjack.shoes import upcard_chances
from cutcard.solver.core.columns import Columns

# The values of standing, hitting and doubling.
Options = tuple[np.ndarray, np.ndarray, np.ndarray]
_UNSPLIT = np.s_[:, :OPENING_COUNT]


@dataclass(frozen=True)
class Openings:
    """Every array has a row for each set of rules."""

    # [hand, upcard]: W; its part without a dealer's natural; its part in which the hand is played; and what a checked
    # natural takes before that.
    dealt: np.ndarray
    live: np.ndarray
    played: np.ndarray
    forfeited: np.ndarray
    # For each suit class: its share [hand, 1], and the options [hand, upcard].
    by_suits: list[tuple[np.ndarray, Options]]
    # [further pair cards removed, pair, second card, upcard]: one split hand's value, with the player's own bet and
    # then with a free one if any split is free; its `played`; and its W.
    split_hands: list[np.ndarray]
    split_played: np.ndarray
    split_dealt: np.ndarray
    # The option that it takes, with two more axes before the rows: the bet is free, and the suit class.
    split_choices: np.ndarray

    def averaged(self, option: int) -> np.ndarray:
        """Over suits, which only hitting depends on."""
        if option != HIT:
            return self.by_suits[0][1][option]
        return np.sum([shares * options[HIT] for shares, options in self.by_suits], axis=0)


def opening_values(
    tables: np.ndarray, shoes: np.ndarray, cases: Columns, fixed: Mapping[int, np.ndarray] | None = None
) -> Openings:
    """`tables`, `shoes` and `cases` have a row for each set of rules. `fixed` has some rows' choices after a split."""
    removals = (tables.shape[2] - OPENING_COUNT) // SLOTS_PER_REMOVAL
    return values_from(tables, *upcard_chances(shoes, _slot_cards(removals)), cases, fixed)


def values_from(
    tables: np.ndarray, dealt: np.ndarray, live: np.ndarray, cases: Columns, fixed: Mapping[int, np.ndarray] | None
) -> Openings:
    """Given W of each slot's cards and its part without a dealer's natural. With fixed choices, it is linear."""
    played = np.where(rules.checked_upcards(cases)[:, None], live, dealt)
    forfeited = dealt[_UNSPLIT] - played[_UNSPLIT]
    forfeited[:, NATURAL] *= -(cases["blackjack_pays"] * cases["natural_wins"])[:, None]
    shares, extras = (each[:, :, suits.BONUS_OF] for each in suits.suit_classes(cases))
    classes, stakes = suits.CLASSES if suits.suits_matter(cases).any() else 1, _by_split(played)

    by_suits, split_hands = [], []
    choices = np.empty((1 + cases["free_split"].any(), classes, *stakes.shape), np.int8)
    for free, suit in np.ndindex(choices.shape[:2]):
        options, choice = _options(tables, live, played, cases, bool(free), extras[:, suit]), choices[free, suit]
        choice[:] = _split_choices(options, played, cases)
        for row, actions in (fixed or {}).items():
            choice[row] = actions[free, suit, np.minimum(np.arange(stakes.shape[1]), actions.shape[2] - 1)]
        value = np.where(choice == HIT, _by_split(options[HIT]), _by_split(options[STAND]))
        np.copyto(value, _by_split(options[DOUBLE]), where=choice == DOUBLE)
        if classes > 1:
            value *= shares[:, suit][:, None, OPENING_OF, None]
        if suit == suits.MIXED:
            split_hands.append(value)
        else:
            split_hands[free] += value
        if not free:
            stand, hit, double = (each[_UNSPLIT] for each in options)
            by_suits.append((shares[:, suit, :, None], (stand, hit, double)))
    unsplit = dealt[_UNSPLIT], live[_UNSPLIT], played[_UNSPLIT], forfeited
    return Openings(*unsplit, by_suits, split_hands, stakes, _by_split(dealt), choices)


def split_hand_options(tables: np.ndarray, shoes: np.ndarray, case: Columns) -> np.ndarray:
    """For one case, averaged over suits: [option, the bet is free, pair cards removed, pair, second, upcard]."""
    dealt, live = upcard_chances(shoes, _slot_cards((tables.shape[2] - OPENING_COUNT) // SLOTS_PER_REMOVAL))
    played, extras = np.where(rules.checked_upcards(case)[:, None], live, dealt), suits.mean_extras(case)
    by_bet = [
        _options(tables, live, played, case, is_free, extras) for is_free in (False, True)[: 1 + case["free_split"][0]]
    ]
    return np.array([[_by_split(values)[0] for values in each] for each in zip(*by_bet, strict=True)])


def _options(
    tables: np.ndarray, live: np.ndarray, played: np.ndarray, cases: Columns, is_free: bool, extras: np.ndarray
) -> Options:
    """Each [row, slot, upcard]: its return, less its amount to lose. `extras` are those of a suit class, by hand."""
    hands = np.append(np.arange(OPENING_COUNT), np.resize(OPENING_OF, tables.shape[2] - OPENING_COUNT))
    first, at_risk = (FREE, 0) if is_free else (0, played)
    stand, hit = tables[:, first + STAND] - at_risk, tables[:, first + HIT] - at_risk
    doubled_risk = 2.0 - is_free - rules.free_doubles(cases)
    double = tables[:, first + DOUBLE] - doubled_risk[:, hands, None] * played
    if extras.any():
        hit += extras[:, hands, None] * tables[:, SUITED_21]
    paid = np.where(cases["natural_wins"][:, None], played[:, NATURAL], live[:, NATURAL])
    stand[:, NATURAL] = cases["blackjack_pays"][:, None] * paid
    return stand, hit, double


def _split_choices(options: Options, played: np.ndarray, cases: Columns) -> np.ndarray:
    # Each choice is made in one of these: the unsplit hand, or the split hand with 0, 1 ... further pair cards gone.
    sources = np.minimum(np.arange(_by_split(played).shape[1]) + 1, rules.removals_choosing(cases)[:, None])
    stand, hit, double, stake = (
        np.concatenate([values[:, None, OPENING_OF], _by_split(values)[:, : sources.max(initial=0)]], axis=1)
        for values in (*options, played)
    )
    may_hit, may_double = (each(cases)[:, None, :, :, None] for each in (rules.split_may_hit, rules.split_may_double))
    _, choices = best_of([stand, np.where(may_hit, hit, -np.inf), np.where(may_double, double, -np.inf)], stake)
    return choices[np.arange(len(played))[:, None], sources]


def _by_split(values: np.ndarray) -> np.ndarray:
    """From [row, slot, upcard] to [row, further pair cards removed, pair, second card, upcard]."""
    removals = (values.shape[1] - OPENING_COUNT) // SLOTS_PER_REMOVAL
    return values[:, OPENING_COUNT:].reshape(len(values), removals, 10, 10, 10)


@cache
def _slot_cards(removals: int) -> np.ndarray:
    """[slot, rank]: every card that the player holds or has split off."""
    card = np.eye(10, dtype=np.intp)
    pair_cards = 2 + np.arange(removals)
    split = pair_cards[:, None, None, None] * card[:, None] + card
    return np.concatenate([card[FIRST_CARD] + card[SECOND_CARD], split.reshape(-1, 10)])
