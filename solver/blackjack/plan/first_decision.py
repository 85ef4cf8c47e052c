"""The start of a round, as data: the dealer's check, insurance, and the options of every two-card hand.

This completes the graph of decisions.py. With U the chance of the cards seen and no natural for the dealer, and N their
chance with one, the value of every option here has one form:

    plays_on * (the return of its root) + suited * (the return of SUITED_21) + unbeaten * U + natural * N

For example, a hand that hits under an unchecked ten has the return of its root HIT, less its bet in either event, so
`unbeaten` and `natural` are both -1. Late surrender there plays no root, and has -0.5 and -1.

Where the dealer checks, what a natural takes is the same whatever the player would have done. It is kept apart, as
`checked_net`, and the options hold only their difference from it.
"""

from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from cutcard.solver.blackjack import rules, suits
from cutcard.solver.blackjack.cards import ACE, FIRST_CARD, OPENING_COUNT, OPENING_OF, SECOND_CARD
from cutcard.solver.blackjack.plan.decisions import DOUBLE, FREE, HIT, ROOTS, STAND
from cutcard.solver.blackjack.plan.hands import all_hands, opening_hands
from cutcard.solver.blackjack.plan.options import decision_graph
from cutcard.solver.blackjack.rules import SPLIT_ACE, SPLIT_HAND, UNSPLIT, HandRules, Settlement
from cutcard.solver.core.columns import Columns

# The first actions, in the order that breaks ties. The first three are those of decisions.py.
ACTIONS = ("stand", "hit", "double", "split", "surrender")
SPLIT, SURRENDER = ACTIONS.index("split"), ACTIONS.index("surrender")
# [hand, 1]: in how many orders its two cards can be dealt.
ORDERS = np.where(FIRST_CARD == SECOND_CARD, 1, 2)[:, None]
_IS_PAIR = ORDERS == 1
_ORIGIN_OF_PAIR = np.where(np.arange(10) == ACE, SPLIT_ACE, SPLIT_HAND)[:, None]

Amount = np.ndarray | float


class FirstOption(NamedTuple):
    """Its arrays broadcast to [case, hand, upcard], or after a split to [case, pair, second card, upcard]."""

    allowed: np.ndarray
    unbeaten: Amount = 0.0
    natural: Amount = 0.0
    root: int = STAND
    plays_on: Amount = 0.0
    suited: Amount = 0.0

    def net_win(self, chance_of_natural: Amount) -> np.ndarray:
        """For an option that plays no root."""
        return np.asarray(self.unbeaten * (1 - chance_of_natural) + self.natural * chance_of_natural)


class FirstDecision:
    """For some cases. Every array has the case as its first axis, or broadcasts along it.

    A case takes some kilobytes here, so give it only the distinct rules of a large batch.
    """

    def __init__(self, cases: Columns) -> None:
        self._cases, self._hands = cases, all_hands()[opening_hands()]
        self.checked = rules.checked_upcards(cases)[:, None]
        self._paid = rules.paid_at_once(cases, self._hands)
        self.checked_net = self.checked * np.where(self._paid.offered, self._paid.against_natural, -1.0)
        # [case, pair]
        self.limits, self.free_splits = rules.hand_limits(cases), rules.free_splits(cases)
        every_rules, self._rules_of = rules.hand_rules(cases)
        rows = self._rules_of if len(every_rules) > 1 else slice(None)
        self._allowed, self._lose = (np.array(each)[rows] for each in zip(*map(_roots, every_rules), strict=True))

    @cached_property
    def insurance(self) -> FirstOption:
        """A bet beside the hand, which the check does not touch."""
        offered, unbeaten, natural, _ = rules.insurance(self._cases, self._hands)
        return FirstOption(offered, unbeaten, natural)

    @cached_property
    def suit_classes(self) -> suits.SuitClasses:
        return suits.suit_classes(self._cases)

    @cached_property
    def suit_shares(self) -> np.ndarray:
        """[case, suit class, hand, 1]. There is one class if suits matter to none of the cases."""
        classes = suits.CLASSES if suits.suits_matter(self._cases).any() else 1
        return self.suit_classes.shares[:, :classes, suits.BONUS_OF, None]

    @cached_property
    def _suit_extras(self) -> np.ndarray:
        return self.suit_classes.extras[:, :, suits.BONUS_OF, None]

    @property
    def bets(self) -> range:
        """Those that a split hand may hold: 0 for the player's own, and 1 for a free one."""
        return range(1 + self.free_splits.any())

    def options(self, suit: int | None = suits.MIXED, is_free: int = 0) -> list[FirstOption]:
        """By action, for one suit class or, given None, on average. A split's value is that of its hands."""
        stand, hit, double = self._playing(suit, is_free)
        paid = self._settling(self._paid)
        stand = stand._replace(
            unbeaten=np.where(paid.allowed, paid.unbeaten, stand.unbeaten),
            natural=np.where(paid.allowed, paid.natural, stand.natural),
            plays_on=1.0 * ~paid.allowed,
        )
        split = FirstOption(_IS_PAIR & (self.limits[:, FIRST_CARD, None] > 1))
        return [stand, hit, double, split, self._settling(rules.surrender(self._cases, self._hands))]

    def after_split(self, suit: int | None = suits.MIXED, is_free: int = 0) -> list[FirstOption]:
        """By action, for a split hand with its second card."""

        def by_pair(amount: Amount) -> Amount:
            return amount[:, OPENING_OF] if isinstance(amount, np.ndarray) else amount

        return [
            FirstOption(self._allowed[:, _ORIGIN_OF_PAIR, action, OPENING_OF], *map(by_pair, option[1:]))  # type: ignore[arg-type]
            for action, option in enumerate(self._playing(suit, is_free))
        ]

    def rules_after_split(self) -> list[np.ndarray]:
        """All that `after_split` depends on, with a row for each case. What has one row for all is left out."""
        keys = self._rules_of, self.checked, suits.suits_matter(self._cases), self.suit_shares, self._suit_extras
        return [key.reshape(len(key), -1) for key in keys if len(key) > 1]

    def allowed(self) -> np.ndarray:
        """[action, case, hand, upcard]"""
        shape = len(self.limits), OPENING_COUNT, 10
        return np.array([np.broadcast_to(option.allowed, shape) for option in self.options()])

    def allowed_by_origin(self, origin: int) -> np.ndarray:
        """[action, case, hand, 1], for standing, hitting and doubling."""
        return self._allowed[:, origin].swapaxes(0, 1)

    def allowed_after_split(self) -> np.ndarray:
        """[action, case, pair, second card, upcard]"""
        shape = len(self.limits), 10, 10, 10
        return np.array([np.broadcast_to(option.allowed, shape) for option in self.after_split()])

    def split_may_draw(self) -> np.ndarray:
        """[case, pair]: its hands may take more than their second card."""
        _, hit, double = self.after_split()
        return np.broadcast_to((hit.allowed | double.allowed).any(axis=(2, 3)), self.limits.shape)

    def _playing(self, suit: int | None, is_free: int) -> list[FirstOption]:
        """A root's return includes the amount to lose, which the option takes off again."""
        options = []
        for action in (STAND, HIT, DOUBLE):
            root = FREE * is_free + action
            lost = -self._lose[:, root]
            options.append(FirstOption(self._allowed[:, UNSPLIT, action], lost, lost * ~self.checked, root, 1.0))
        if suit != suits.MIXED and self.suit_shares.shape[1] > 1:
            extras = (self.suit_shares * self._suit_extras).sum(axis=1) if suit is None else self._suit_extras[:, suit]
            options[HIT] = options[HIT]._replace(suited=extras)
        return options

    def _settling(self, settlement: Settlement) -> FirstOption:
        is_too_late = self.checked & np.logical_not(settlement.comes_before_check)
        natural = np.where(is_too_late, 0, settlement.against_natural - self.checked_net)
        return FirstOption(settlement.offered, settlement.unbeaten, natural)


@lru_cache(maxsize=1024)
def _roots(hand_rules: HandRules) -> tuple[np.ndarray, np.ndarray]:
    """[origin, action, hand, 1]: it is allowed; and [root, hand, 1]: the amount to lose."""
    hands, meanings = all_hands()[opening_hands()], decision_graph(hand_rules.after_two_cards()).meanings
    allowed = np.ones((3, 3, OPENING_COUNT, 1), bool)
    for origin in (UNSPLIT, SPLIT_HAND, SPLIT_ACE):
        allowed[origin, HIT, :, 0] = rules.may_hit(hand_rules, hands, origin)
        allowed[origin, DOUBLE, :, 0] = rules.may_double(hand_rules, hands, origin)
    return allowed, meanings["lose"][: ROOTS * OPENING_COUNT].reshape(ROOTS, OPENING_COUNT, 1).astype(float)
