"""The actor's hands at a decision, taken together as AA, AKs, AKo and so on."""

from typing import NamedTuple

import numpy as np

from cutcard.solver.poker.model.ranges import hand_classes
from cutcard.solver.poker.strategy.decision import Decision, mean


class Group(NamedTuple):
    # Places among the actor's hands.
    members: np.ndarray
    combos: float
    # By action.
    frequency: np.ndarray
    action_values: np.ndarray
    value: float
    equity: float


def group_of(decision: Decision, members: np.ndarray) -> Group:
    seat = decision.seats[decision.player]
    # Hands that never meet an opponent here still have a play.
    weights = (seat.chance if seat.chance[members].any() else seat.reach)[members]
    frequency, action_values, value, equity = (
        mean(each[members], weights) for each in (decision.frequency, decision.action_values, seat.value, seat.equity)
    )
    return Group(members, seat.reach[members].sum(), frequency, action_values, float(value), float(equity))


def whole_range(decision: Decision) -> Group:
    return group_of(decision, np.arange(len(decision.frequency)))


def by_class(decision: Decision) -> dict[str, Group]:
    """Those that have any reach."""
    seat = decision.seats[decision.player]
    members = {name: np.flatnonzero(np.isin(seat.hands, hands)) for name, hands in hand_classes().items()}
    return {name: group_of(decision, own) for name, own in members.items() if seat.reach[own].any()}
