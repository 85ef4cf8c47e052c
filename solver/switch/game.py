"""Switch, as the layers above see it."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from cutcard.solver.blackjack import game as blackjack
from cutcard.solver.blackjack import parameters, routing, suits
from cutcard.solver.blackjack.cards import OPENING_COUNT
from cutcard.solver.blackjack.results import RESULTS as OF_BLACKJACK
from cutcard.solver.blackjack.values.run_out import is_tiny
from cutcard.solver.core.backends import Work
from cutcard.solver.core.columns import Columns, equals, for_each_row
from cutcard.solver.core.errors import refuse_where
from cutcard.solver.core.game import Game, Result
from cutcard.solver.hand.parameters import UPCARD, HandCards, check_in_shoe
from cutcard.solver.switch.batch import SwitchSolver

_OWN_DEFAULTS = {"dealer_22": "push", "blackjack_pays": 1}
_FEWEST_CARDS = 40
_CARDS = ("first_hand", "second_hand", "upcard")


class TwoCards(HandCards):
    @property
    def allowed(self) -> str:
        return "two cards in the order dealt, such as T,6"

    def parse(self, value: object) -> str:
        if (text := super().parse(value)).count(",") > 1:
            raise self.refuse(value)
        return text


PARAMETERS = (
    *(
        replace(each, default=_OWN_DEFAULTS.get(each.name, each.default))
        for each in parameters.PARAMETERS
        if each.name != "strategy"
    ),
    TwoCards("first_hand", "", "the first hand, to ask whether four given cards should be switched"),
    TwoCards("second_hand", "", "the second hand; a switch exchanges the two hands' second cards"),
    UPCARD,
)


_CHART, _VARIANT_CHART = (
    replace(each, axes=(each.axes[0], replace(each.axes[1], name="dealer_card")), on_request=True, only_if_given="")
    for each in OF_BLACKJACK
    if each.name in ("chart", "variant_chart")
)
_OF_CARDS = (
    Result("keep_ev", "the value of the two given hands together as dealt, given that the dealer has no natural"),
    Result("switch_ev", "their value once switched"),
    Result("should_switch", "switching them gains", dtype=np.bool_),
)
RESULTS = (
    Result("round_ev", "the value of a round for each unit first staked, which is half the value of the two hands"),
    Result("switch_prob", "the share of rounds in which a switch gains"),
    replace(_CHART, description="the best total-dependent chart for one hand"),
    _VARIANT_CHART,
    *(replace(each, on_request=True, asked_by=("first_hand",)) for each in _OF_CARDS),
)


def _with_strategy(cases: Columns) -> Columns:
    return cases | {"strategy": np.broadcast_to(np.array("optimal", object), len(cases["shoe"]))}


def complete(cases: Columns) -> Columns:
    cases = parameters.complete(_with_strategy(cases))
    given = np.array([~equals(cases[name], "") for name in _CARDS])
    is_partly_given = given.any(axis=0) != given.all(axis=0)
    refuse_where(is_partly_given, "first_hand, second_hand and upcard go together. Give all three.")
    checks_first = equals(cases["hole_card"], "peek")
    refuse_where(~checks_first, "in Switch the dealer checks for a natural first. Leave hole_card at peek.")
    is_early = ~np.isin(cases["surrender"], ("none", "late"))
    refuse_where(is_early, "in Switch the dealer checks first, so surrender can only be late.")
    refuse_where(
        suits.suits_matter(cases), "Switch is not built for bonuses that depend on suits. Pay all suits alike."
    )
    # A shoe that cannot run out with two of every rank gone, cannot beside any other hand.
    may_run_out = is_tiny(cases | {"shoe": (cases["shoe"] - 2).clip(min=0)})
    is_small = (cases["shoe"].sum(axis=1) < _FEWEST_CARDS) & cases["shoe"].any(axis=1)
    refuse_where(may_run_out | is_small, "this shoe may run out within a round of two hands. Give more cards.")
    check_in_shoe(cases, np.sum([for_each_row(parameters.card_counts, cases[name]) for name in _CARDS], axis=0))
    return cases


def work(cases: Columns, outputs: Collection[str]) -> Work:
    return routing.work(cases, ()).times(OPENING_COUNT)


SWITCH = Game(
    "switch",
    PARAMETERS,
    RESULTS,
    complete,
    routing.work_keys,
    lambda backend: SwitchSolver(blackjack.solver_for(backend).kernels),
    work=work,
    shorthand=blackjack.RULES,
    settle=lambda cases, given: parameters.settle(_with_strategy(cases), given),
)
