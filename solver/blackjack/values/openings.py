"""From hand tables to the values of two-card hands, unsplit and split.

A value here is the net win times W of the cards seen. It counts a natural as 0 under an upcard that the dealer
checks, and as a loss under any other. Dividing by `played` gives the expected value that is reported.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np

from cutcard.solver.blackjack import rules
from cutcard.solver.blackjack.cards import FIRST_CARD, NATURAL, OPENING_COUNT, OPENING_OF, SECOND_CARD
from cutcard.solver.blackjack.kernels.interface import SLOTS_PER_REMOVAL, best_of
from cutcard.solver.blackjack.plan.decisions import DRAW_ONE, HIT, STAND
from cutcard.solver.blackjack.shoes import upcard_chances
from cutcard.solver.core.columns import Columns


@dataclass(frozen=True)
class Openings:
    """Every array has a row for each set of rules."""

    # [hand, upcard]: W; its part without a dealer's natural; its part in which the hand is played.
    dealt: np.ndarray
    live: np.ndarray
    played: np.ndarray
    # Standing, hitting and doubling, each [hand, upcard].
    options: tuple[np.ndarray, ...]
    # [further pair cards removed, pair, second card, upcard]: one split hand's value, its `played` and its W.
    split_hand: np.ndarray
    split_played: np.ndarray
    split_dealt: np.ndarray
    # Likewise: the returns of its roots, with the root as their first axis; and the option that it takes.
    split_returns: np.ndarray
    split_choice: np.ndarray

    @property
    def split_options(self) -> tuple[np.ndarray, ...]:
        return _options(self.split_returns, self.split_played)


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
    removals = (tables.shape[2] - OPENING_COUNT) // SLOTS_PER_REMOVAL
    played = np.where(rules.checked_upcards(cases)[:, None], live, dealt)
    options = _options(tables[:, :, :OPENING_COUNT], played[:, :OPENING_COUNT])
    options[STAND][:, NATURAL] = cases["blackjack_pays"][:, None] * live[:, NATURAL]

    def split(values: np.ndarray) -> np.ndarray:
        return values[..., OPENING_COUNT:, :].reshape(*values.shape[:-2], removals, 10, 10, 10)

    # Each choice is made in one of these: the unsplit hand, or the split hand with 0, 1 ... further pair cards gone.
    sources = np.minimum(np.arange(removals) + 1, rules.removals_choosing(cases)[:, None])
    afresh, returns, stakes = slice(sources.max(initial=0)), split(tables), split(played)
    stand, hit, double, stake = (
        np.concatenate([unsplit[:, None, OPENING_OF], own], axis=1)
        for unsplit, own in zip(
            (*options, played), (*_options(returns[:, :, afresh], stakes[:, afresh]), stakes[:, afresh]), strict=True
        )
    )
    allowed = rules.split_may_hit(cases)[:, None, :, None, None], rules.split_may_double(cases)[:, None, :, :, None]
    _, choices = best_of([stand, np.where(allowed[0], hit, -np.inf), np.where(allowed[1], double, -np.inf)], stake)
    choice = choices[np.arange(len(tables))[:, None], sources]
    for row, actions in (fixed or {}).items():
        choice[row] = actions[np.minimum(np.arange(removals), len(actions) - 1)]

    doubles = choice == DRAW_ONE
    split_hand = np.where(choice == HIT, returns[:, HIT], returns[:, STAND])
    np.copyto(split_hand, returns[:, DRAW_ONE], where=doubles)
    split_hand -= stakes
    np.add(split_hand, split_hand, out=split_hand, where=doubles)
    return Openings(
        dealt=dealt[:, :OPENING_COUNT],
        live=live[:, :OPENING_COUNT],
        played=played[:, :OPENING_COUNT],
        options=options,
        split_hand=split_hand,
        split_played=stakes,
        split_dealt=split(dealt),
        split_returns=returns,
        split_choice=choice,
    )


def _options(returns: np.ndarray, played: np.ndarray) -> tuple[np.ndarray, ...]:
    """Of standing, hitting and doubling."""
    return returns[:, STAND] - played, returns[:, HIT] - played, 2 * (returns[:, DRAW_ONE] - played)


@cache
def _slot_cards(removals: int) -> np.ndarray:
    """[slot, rank]: every card that the player holds or has split off."""
    card = np.eye(10, dtype=np.intp)
    pair_cards = 2 + np.arange(removals)
    split = pair_cards[:, None, None, None] * card[:, None] + card
    return np.concatenate([card[FIRST_CARD] + card[SECOND_CARD], split.reshape(-1, 10)])
