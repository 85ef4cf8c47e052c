"""The first decision, and from it the reported cells and the value of a round."""

from collections.abc import Collection, Mapping

import numpy as np

from cutcard.solver.blackjack import rules
from cutcard.solver.blackjack.cards import FIRST_CARD, PAIRS, SECOND_CARD
from cutcard.solver.blackjack.kernels.interface import best_of
from cutcard.solver.blackjack.results import ACTIONS, NO_ACTION
from cutcard.solver.blackjack.suits import MIXED
from cutcard.solver.blackjack.values.openings import Openings, Options
from cutcard.solver.blackjack.values.run_out import short_cells
from cutcard.solver.core.columns import Columns

ORDERS = np.where(FIRST_CARD == SECOND_CARD, 1, 2)[:, None]
_SURRENDER = ACTIONS.index("surrender")


def round_results(
    openings: Openings,
    rule_set: np.ndarray,
    split: np.ndarray,
    cases: Columns,
    outputs: Collection[str],
    fixed: Mapping[int, np.ndarray] | None = None,
) -> Columns:
    """Those of `outputs` that concern the player.

    `rule_set` is each case's row of `openings`, and `fixed` has some cases' first actions.
    """
    played = openings.played[rule_set]
    short = short_cells(cases)
    may_split = (cases["max_hands"] > 1)[:, None, None]

    results = {}
    for index, name in enumerate(("stand_ev", "hit_ev", "double_ev")):
        if name in outputs:
            results[name] = _expected(openings.averaged(index)[rule_set], played, short[:, index])
    if "split_ev" in outputs:
        results["split_ev"] = _expected(split, played[:, PAIRS], short[:, 3, PAIRS] | ~may_split)
    if "round_ev" not in outputs and "best_action" not in outputs:
        return results

    worth, actions = first_decisions(openings, rule_set, split, cases, fixed)
    if "round_ev" in outputs:
        has_no_value = short.any(axis=(1, 2, 3)) | (openings.dealt.sum(axis=(1, 2))[rule_set] == 0)
        results["round_ev"] = np.where(has_no_value, np.nan, worth.reshape(len(worth), -1).sum(axis=1))
    if "best_action" in outputs:
        results["best_action"] = reported_actions(actions[MIXED], played, cases)
    return results


def first_decisions(
    openings: Openings,
    rule_set: np.ndarray,
    split: np.ndarray,
    cases: Columns,
    fixed: Mapping[int, np.ndarray] | None = None,
) -> tuple[np.ndarray, list[np.ndarray]]:
    """[case, hand, upcard]: what each first deal adds to the round's value; and for each suit class, its action."""
    played, total, actions = openings.played[rule_set], np.zeros(()), []
    for suit, (shares, options) in enumerate(openings.by_suits):
        offered = first_options(openings, options, rule_set, split, cases)
        best, action = best_of(offered, played)
        if fixed:
            rows = list(fixed)
            action[rows] = [first[suit] for first in fixed.values()]
            best[rows] = np.choose(action[rows], [values[rows] for values in offered])
        total = total + shares[rule_set] * best if len(openings.by_suits) > 1 else best
        actions.append(action)
    return ORDERS * (total - openings.forfeited[rule_set]), actions


def reported_actions(actions: np.ndarray, played: np.ndarray, cases: Columns) -> np.ndarray:
    # Doubling can run out only where hitting can, so it makes no difference whether it is allowed.
    unknown = np.logical_or.reduce(short_cells(cases), axis=1)
    return np.where(((played > 0) | (actions == _SURRENDER)) & ~unknown, actions, np.int8(NO_ACTION))


def first_options(
    openings: Openings, options: Options, rule_set: np.ndarray, split: np.ndarray, cases: Columns
) -> list[np.ndarray]:
    """The value [case, hand, upcard] of each of the ACTIONS; minus infinity where it is not allowed."""
    stand, hit, double = (values[rule_set] for values in options)
    hit[~rules.may_hit(cases)] = double[~rules.may_double(cases)] = -np.inf
    splitting = np.full_like(stand, -np.inf)
    splitting[:, PAIRS] = np.where((cases["max_hands"] > 1)[:, None, None], split, -np.inf)
    offered = [stand, hit, double, splitting]
    late, early = (upcards[:, None] for upcards in rules.surrenders(cases))
    if late.any() or early.any():
        early_value = np.where(early, (openings.forfeited - openings.dealt / 2)[rule_set], -np.inf)
        offered.append(np.where(late, (openings.live / 2 - openings.played)[rule_set], early_value))
    return offered


def _expected(value: np.ndarray, played: np.ndarray, missing: np.ndarray) -> np.ndarray:
    return np.divide(value, played, out=np.full(value.shape, np.nan), where=(played > 0) & ~missing)
