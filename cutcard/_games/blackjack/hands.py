"""One blackjack hand against one upcard."""

from typing import Any

import numpy as np

from cutcard.jobs.spec.job_file import one_case_job
from cutcard.solver.blackjack import rules
from cutcard.solver.blackjack.batch import BlackjackSolver
from cutcard.solver.blackjack.cards import OPENING_OF, RANKS, hard_total
from cutcard.solver.blackjack.game import BLACKJACK, solver_for
from cutcard.solver.blackjack.inputs.card_notation import parse_cards
from cutcard.solver.blackjack.shoes import tables_of_shoes, upcard_chances
from cutcard.solver.blackjack.values import explain
from cutcard.solver.core.backends import select_backend
from cutcard.solver.core.columns import Columns
from cutcard.solver.core.errors import InputError, show

_OUTPUTS = ("stand_ev", "hit_ev", "double_ev", "split_ev")


def hand_values(hand: str, upcard: str, *, backend: str = "auto", **parameters: Any) -> dict[str, float]:
    """The value of each action that the rules allow, for a hand such as "8,8" or "A,2,4", in the order of ACTIONS."""
    solver, case, cards, up = _set_up(hand, upcard, backend, parameters)
    ((_, results),) = solver.solve(case, _OUTPUTS)
    opening = OPENING_OF[cards[:2]]
    values = {"stand": results["stand_ev"][0, opening, up], "hit": results["hit_ev"][0, opening, up]}
    if np.isnan(list(values.values())).any():
        raise InputError(
            "this shoe may run out before the hand is over, or the dealer always has a natural. Add cards."
        )
    if len(cards) > 2:
        stand, hit = explain.hand_values(solver.kernels, case, cards, up)
        return {"stand": float(stand), "hit": float(hit)}
    if rules.may_double(case)[0, opening]:
        values["double"] = results["double_ev"][0, opening, up]
    if cards[0] == cards[1] and case["max_hands"][0] > 1:
        values["split"] = results["split_ev"][0, cards[0], up]
    late, early = (offered[0, up] for offered in rules.surrenders(case))
    if late or early:
        values["surrender"] = _surrender(case, cards, up, early)
    return {action: float(value) for action, value in values.items()}


def explain_split(hand: str, upcard: str, *, backend: str = "auto", **parameters: Any) -> list[explain.SecondCards]:
    """Each sequence of second cards after splitting this pair, with its chance and value under each method."""
    if np.isnan(hand_values(hand, upcard, backend=backend, **parameters).get("split", np.nan)):
        raise InputError(
            f"only a split can be laid out, and {show(hand)} cannot be split here. Give a pair such as 8,8."
        )
    solver, case, cards, up = _set_up(hand, upcard, backend, parameters)
    return explain.lay_out_split(solver.kernels, case, cards[0], up)


def _set_up(
    hand: str, upcard: str, backend: str, parameters: dict[str, Any]
) -> tuple[BlackjackSolver, Columns, tuple[int, ...], int]:
    case = one_case_job(BLACKJACK.name, parameters, None).cases(np.arange(1))
    cards, up = parse_cards(str(hand), "the hand"), parse_cards(str(upcard), "the upcard")
    if len(cards) < 2 or len(up) != 1:
        raise InputError("give the hand's cards, two or more, and one upcard: as in the hand T,6 and the upcard A.")
    if hard_total(np.bincount(cards, minlength=10)) > 21:
        raise InputError(f"the hand {show(hand)} is bust. Give one of 21 or less.")
    if 0 < case["charlie"][0] <= len(cards):
        raise InputError(f"a hand of {case['charlie'][0]} cards has already won under the charlie rule. Give fewer.")
    short = np.flatnonzero(np.bincount(cards + up, minlength=10) > case["shoe"][0])
    if len(short) and case["shoe"].any():
        raise InputError(
            f"the shoe has only {case['shoe'][0, short[0]]} of the rank {RANKS[short[0]]}. Change the hand."
        )
    return solver_for(select_backend(backend)), case, cards, up[0]


def _surrender(case: Columns, cards: tuple[int, ...], upcard: int, early: bool) -> float:
    """On the scale of the other actions: where the dealer checks, early surrender also saves a natural's loss."""
    shoe = tables_of_shoes(case["shoe"])
    dealt, live = (each[0, 0, upcard] for each in upcard_chances(shoe, np.bincount(cards, minlength=10)[None]))
    played = live if rules.checked_upcards(case)[0, upcard] else dealt
    forfeited = 0 if sorted(cards) == [0, 9] else dealt - played
    return (forfeited - dealt / 2 if early else live / 2 - played) / played
