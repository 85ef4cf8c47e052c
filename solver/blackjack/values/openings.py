"""From hand tables to the values of two-card hands, unsplit and split.

A value here is the net win times W of the cards seen. It counts a natural as 0 under an upcard that the dealer
checks, and as a loss under any other. Dividing by `played` gives the expected value that is reported.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cutcard.solver.blackjack.cards import ACE, NATURAL_RANK, OPENING_COUNT, OPENING_OF
from cutcard.solver.blackjack.kernels.interface import SLOTS_PER_LAYER, best_of
from cutcard.solver.blackjack.parameters import RULE_COLUMNS
from cutcard.solver.blackjack.plan.decisions import DEALT_ROOT, DOUBLE, HIT, STAND, SUITED_21, UNBEATEN_ROOT
from cutcard.solver.blackjack.plan.first_decision import ACTIONS, FirstDecision, FirstOption
from cutcard.solver.blackjack.plan.split_weights import removals_reoptimised
from cutcard.solver.blackjack.rules import SPLIT_ACE, SPLIT_HAND
from cutcard.solver.blackjack.shoes import counts_of
from cutcard.solver.core.columns import Columns, as_bytes, distinct, is_repeated, rows_of, take

_MAY_HAVE_NATURAL = NATURAL_RANK >= 0
# The two-card hands that have an ace come first.
_WITH_ACE = slice(10)


class Returns(NamedTuple):
    """Some slots of hand tables. The last axes are [row, hand, upcard], or [row, pair, second card, upcard]."""

    roots: np.ndarray
    played: np.ndarray

    @classmethod
    def of(cls, roots: np.ndarray, checked: np.ndarray) -> "Returns":
        always_checks = checked[..., _MAY_HAVE_NATURAL].all()
        return cls(
            roots, roots[UNBEATEN_ROOT] if always_checks else np.where(checked, roots[UNBEATEN_ROOT], roots[DEALT_ROOT])
        )

    @property
    def natural(self) -> np.ndarray:
        return self.roots[DEALT_ROOT] - self.roots[UNBEATEN_ROOT]

    def value(self, option: FirstOption) -> np.ndarray:
        """The sum that plan/first_decision.py defines."""
        # NumPy is several times quicker with one number than with an array that it must broadcast.
        is_uniform = not np.ptp(option.unbeaten)
        value = (np.ravel(option.unbeaten)[0] if is_uniform else option.unbeaten) * self.roots[UNBEATEN_ROOT]
        if np.all(option.plays_on):
            value += self.roots[option.root]
        elif np.any(option.plays_on):
            value += option.plays_on * self.roots[option.root]
        if np.any(option.natural * _MAY_HAVE_NATURAL):
            value += option.natural * self.natural
        if np.any(option.suited):
            value += option.suited * self.roots[SUITED_21]
        return value


def returns_in(tables: np.ndarray, first: FirstDecision) -> tuple[Returns, Returns]:
    """Those of the unsplit hands; and those of the split hands, with the layer as a first axis."""
    by_root, layers = tables.swapaxes(0, 1), (tables.shape[2] - OPENING_COUNT) // SLOTS_PER_LAYER
    split = by_root[:, :, OPENING_COUNT:].reshape(*by_root.shape[:2], layers, 10, 10, 10).swapaxes(1, 2)
    return Returns.of(by_root[:, :, :OPENING_COUNT], first.checked), Returns.of(split, first.checked[:, None])


@dataclass(frozen=True)
class Openings:
    """Every array has a row for each shoe and set of rules."""

    counts: np.ndarray
    # [hand, upcard]: W; its part in which the hand is played; and the value of the rounds that the check ends.
    dealt: np.ndarray
    played: np.ndarray
    checked_value: np.ndarray
    # [suit class, hand, 1]
    suit_shares: np.ndarray
    # For each suit class and action: its value [hand, upcard], but for a split's.
    values: list[list[np.ndarray]]
    # With the action as an axis before the rows, [hand, upcard]. Whether a pair may split is left to each case.
    allowed: np.ndarray
    # Its row of the arrays below, which rows with one table share if their split hands are alike.
    split_row: np.ndarray
    # [layer, pair, second card, upcard]: one split hand's value, with the player's own bet and then with a free one if
    # any split is free; its `played`; and its W.
    split_hands: list[np.ndarray]
    split_played: np.ndarray
    split_dealt: np.ndarray
    # The action that it takes, with two more axes before the rows: the bet is free, and the suit class.
    split_choices: np.ndarray

    def averaged(self, action: int) -> np.ndarray:
        """Over suits, which only hitting depends on."""
        if action != HIT or len(self.values) == 1:
            return self.values[0][action]
        return np.sum([self.suit_shares[:, suit] * own[HIT] for suit, own in enumerate(self.values)], axis=0)


def opening_values(
    tables: np.ndarray,
    cases: Columns,
    fixed: Mapping[int, np.ndarray] | None = None,
    table_of: np.ndarray | None = None,
) -> Openings:
    """`fixed` has some rows' actions after a split. With those, every value is linear in the tables.

    `table_of` is each case's row of the tables, if the cases do not have one each.
    """
    first, rows = _first_decision(cases), np.arange(len(tables)) if table_of is None else table_of
    unsplit, shares = returns_in(rows_of(tables[:, :, :OPENING_COUNT], rows), first)[0], first.suit_shares
    values, choices = [], np.empty((len(rows), len(first.bets), shares.shape[1], 10, 10, 10), np.int8)
    for bet, suit in np.ndindex(choices.shape[1:3]):
        own = [unsplit.value(option) for option in first.options(suit, bet)]
        # Split aces have rules of their own. Any other split hand chooses alike, whichever of its cards was split.
        as_split, as_ace = first.allowed_by_origin(SPLIT_HAND), first.allowed_by_origin(SPLIT_ACE)[:, :, _WITH_ACE]
        choices[:, bet, suit] = _best_allowed(as_split, own[: DOUBLE + 1], unsplit.played)[:, OPENING_OF]
        with_ace = [value[:, _WITH_ACE] for value in own[: DOUBLE + 1]]
        choices[:, bet, suit, ACE] = _best_allowed(as_ace, with_ace, unsplit.played[:, _WITH_ACE])
        if not bet:
            values.append(own)

    # Many rules, such as surrender, do not reach a split hand. Cases that differ only in those share the work.
    sample, alike = distinct(rows, removals_reoptimised(cases), as_bytes(choices), *first.rules_after_split())
    own_fixed = {place: fixed[row] for place, row in enumerate(sample.tolist()) if fixed and row in fixed}
    split, hands, taken = _split_hands(rows_of(tables, rows[sample]), take(cases, sample), choices[sample], own_fixed)
    return Openings(
        counts_of(cases),
        unsplit.roots[DEALT_ROOT],
        unsplit.played,
        first.checked_net * unsplit.natural,
        np.broadcast_to(shares, (len(rows), *shares.shape[1:])),
        values,
        np.broadcast_to(first.allowed(), (len(ACTIONS), *unsplit.played.shape)),
        alike,
        [each.swapaxes(0, 1) for each in hands],
        split.played.swapaxes(0, 1),
        split.roots[DEALT_ROOT].swapaxes(0, 1),
        taken.swapaxes(2, 3),
    )


def _first_decision(cases: Columns) -> FirstDecision:
    # Where the cases have the same rules, as in a sweep of shoes, one row of options serves them all.
    have_same_rules = all(is_repeated(cases[name]) for name in RULE_COLUMNS)
    return FirstDecision(take(cases, np.zeros(1, int)) if have_same_rules else cases)


def _split_hands(
    tables: np.ndarray, cases: Columns, unsplit_choices: np.ndarray, fixed: Mapping[int, np.ndarray]
) -> tuple[Returns, list[np.ndarray], np.ndarray]:
    """Their returns, their values with each kind of bet, and the actions that they take."""
    first = _first_decision(cases)
    split, classes = returns_in(tables, first)[1], unsplit_choices.shape[2]
    layers = np.arange(len(split.played))
    # A hand repeats the choice that is made in one of these: the unsplit hand (0), or a layer (1, 2 ...).
    chosen_in = np.minimum(layers[:, None] + 1, removals_reoptimised(cases))
    afresh = slice(chosen_in.max(initial=0))

    hands = [np.zeros(split.played.shape) for _ in range(unsplit_choices.shape[1])]
    choices = np.empty((len(hands), classes, *split.played.shape), np.int8)
    for bet, suit in np.ndindex(choices.shape[:2]):
        options, choice = first.after_split(suit, bet), choices[bet, suit]
        own = [split.value(option) for option in options]
        best = _best_allowed([each.allowed for each in options], [value[afresh] for value in own], split.played[afresh])
        choice[:] = np.concatenate([unsplit_choices[None, :, bet, suit], best])[chosen_in, np.arange(len(tables))]
        for row, actions in fixed.items():
            choice[:, row] = actions[bet, suit, np.minimum(layers, actions.shape[2] - 1)]
        value = np.where(choice == HIT, own[HIT], own[STAND])
        np.copyto(value, own[DOUBLE], where=choice == DOUBLE)
        hands[bet] = hands[bet] + value * first.suit_shares[:, suit, OPENING_OF] if classes > 1 else value
    return split, hands, choices


def _best_allowed(allowed: Iterable[np.ndarray], values: list[np.ndarray], played: np.ndarray) -> np.ndarray:
    offered = [
        value if may.all() else np.where(may, value, -np.inf) for may, value in zip(allowed, values, strict=True)
    ]
    return best_of(offered, played)[1]
