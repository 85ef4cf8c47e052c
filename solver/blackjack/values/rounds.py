"""The first decision, and from it the reported cells and the value of a round."""

from collections.abc import Collection, Mapping

import numpy as np

from cutcard.solver.blackjack import rules
from cutcard.solver.blackjack.cards import FIRST_CARD, NATURAL, PAIRS, SECOND_CARD
from cutcard.solver.blackjack.kernels.interface import best_of
from cutcard.solver.blackjack.results import ACTIONS, NO_ACTION
from cutcard.solver.blackjack.values.openings import Openings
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
            results[name] = _expected(openings.options[index][rule_set], played, short[:, index])
    if "split_ev" in outputs:
        results["split_ev"] = _expected(split, played[:, PAIRS], short[:, 3, PAIRS] | ~may_split)
    if "round_ev" not in outputs and "best_action" not in outputs:
        return results

    dealt = openings.dealt[rule_set]
    offered = first_options(openings, rule_set, split, cases)
    best, action = best_of(offered, played)
    if fixed:
        rows = list(fixed)
        action[rows] = list(fixed.values())
        best[rows] = np.choose(action[rows], [values[rows] for values in offered])

    # Doubling can run out only where hitting can, so it makes no difference whether it is allowed.
    unknown = np.logical_or.reduce(short, axis=1)
    if "round_ev" in outputs:
        value = (ORDERS * (best - forfeited_to_natural(dealt, played))).reshape(len(best), -1).sum(axis=1)
        results["round_ev"] = np.where(unknown.any(axis=(1, 2)) | ~dealt.any(axis=(1, 2)), np.nan, value)
    if "best_action" in outputs:
        decides = (played > 0) | (action == _SURRENDER)
        results["best_action"] = np.where(decides & ~unknown, action, np.int8(NO_ACTION))
    return results


def first_options(openings: Openings, rule_set: np.ndarray, split: np.ndarray, cases: Columns) -> list[np.ndarray]:
    """The value [case, hand, upcard] of each of the ACTIONS; minus infinity where it is not allowed."""
    dealt, live, played = openings.dealt[rule_set], openings.live[rule_set], openings.played[rule_set]
    stand, hit, double = (values[rule_set] for values in openings.options)
    splitting = np.full_like(stand, -np.inf)
    splitting[:, PAIRS] = np.where((cases["max_hands"] > 1)[:, None, None], split, -np.inf)
    offered = [stand, hit, np.where(rules.may_double(cases)[:, :, None], double, -np.inf), splitting]
    late, early = (upcards[:, None] for upcards in rules.surrenders(cases))
    if late.any() or early.any():
        early_value = np.where(early, forfeited_to_natural(dealt, played) - dealt / 2, -np.inf)
        offered.append(np.where(late, live / 2 - played, early_value))
    return offered


def forfeited_to_natural(dealt: np.ndarray, played: np.ndarray) -> np.ndarray:
    """What a checked natural takes before the hand is played."""
    forfeited = dealt - played
    forfeited[:, NATURAL] = 0
    return forfeited


def _expected(value: np.ndarray, played: np.ndarray, missing: np.ndarray) -> np.ndarray:
    return np.divide(value, played, out=np.full(value.shape, np.nan), where=(played > 0) & ~missing)
