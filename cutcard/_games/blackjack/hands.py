"""One blackjack hand against one upcard."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray

from cutcard._api import solve
from cutcard.jobs.spec.job_file import complete_case
from cutcard.solver.blackjack.cards import ACE, NATURAL, OPENING_COUNT, OPENING_OF, RANKS, TEN
from cutcard.solver.blackjack.game import solver_for
from cutcard.solver.blackjack.plan.decisions import STAND
from cutcard.solver.blackjack.plan.first_decision import FirstDecision
from cutcard.solver.blackjack.results import NO_ACTION
from cutcard.solver.blackjack.shoes import counts_of
from cutcard.solver.blackjack.values import explain
from cutcard.solver.core.backends import check_choice, select_backend
from cutcard.solver.core.columns import Columns
from cutcard.solver.core.errors import InputError, show
from cutcard.solver.hand.options import ACTIONS, Hand

# Such as "8,8", ["A", "King"] or [10, 6].
Cards = str | int | Sequence[str | int]


def hand_values(
    hand: Cards,
    upcard: Cards,
    *,
    after_split: bool = False,
    free_bet: bool = False,
    doubled: int = 0,
    backend: str = "auto",
    threads: int | None = None,
    **parameters: Any,
) -> dict[str, float]:
    """The value of each action that the rules allow, for a hand such as "8,8" or "A,2,4", in the order of ACTIONS.

    After a split, the hand's first card is the pair's. A hand that has `doubled` so many times ends with those cards.
    """
    state: dict[str, Any] = {
        "after_split": bool(after_split),
        "free_bet": bool(free_bet),
        "doubled": int(doubled) if isinstance(doubled, bool) else doubled,
    }
    return values_in(solve("hand", backend=backend, threads=threads, hand=hand, upcard=upcard, **state, **parameters))


def values_in(result: xarray.Dataset) -> dict[str, float]:
    """From one case of the game hand."""
    if result.best_action == NO_ACTION:
        raise InputError(
            "this shoe may run out before the hand is over, or the dealer always has a natural. Add cards."
        )
    return {action: value for action in ACTIONS if not np.isnan(value := result[f"{action}_ev"].item())}


def insurance(hand: Cards, *, threads: int | None = None, **parameters: Any) -> dict[str, float]:
    """For two cards against an ace, before the dealer checks, and per unit of the first bet.

    `insurance` is the value of that side bet, of half a unit. A natural also has `even_money`, and `declining` it.
    """
    case, own = _set_up(hand, "A", parameters)
    check_choice("auto", threads)
    if len(own.cards) != 2:
        raise InputError("insurance is offered on the first two cards. Give those.")
    counts = counts_of(case)[0]
    unseen = counts - np.bincount([*own.cards, ACE], minlength=10) if case["shoe"].any() else -counts
    if not unseen.any():
        raise InputError("this shoe has no card left for the dealer's hole card. Add cards.")
    natural = float(unseen[TEN] / unseen.sum())
    first, opening = FirstDecision(case), OPENING_OF[own.cards]
    values = {"insurance": _cell(first.insurance.net_win(natural), opening, ACE)}
    if opening == NATURAL:
        declining = _cell(first.options()[STAND].net_win(natural) + first.checked_net * natural, opening, ACE)
        values |= {"even_money": 1.0, "declining": declining}
    return values


def explain_split(
    hand: Cards, upcard: Cards, *, backend: str = "auto", threads: int | None = None, **parameters: Any
) -> list[explain.SecondCards]:
    """Each sequence of second cards after splitting this pair, with its chance and value under each method."""
    case, own = _set_up(hand, upcard, parameters)
    if "split" not in hand_values(hand, upcard, backend=backend, **parameters):
        raise InputError(
            f"only a split can be laid out, and {show(hand)} cannot be split here. Give a pair such as 8,8."
        )
    return explain.lay_out_split(
        solver_for(select_backend(backend, threads)).kernels, case, own.cards[0], RANKS.index(case["upcard"][0])
    )


def _set_up(hand: Cards, upcard: Cards, parameters: dict[str, Any]) -> tuple[Columns, Hand]:
    case = complete_case("hand", parameters | {"hand": hand, "upcard": upcard})
    return case, Hand.of(case, 0)


def _cell(values: np.ndarray, opening: int, upcard: int) -> float:
    return float(np.broadcast_to(values, (1, OPENING_COUNT, 10))[0, opening, upcard])
