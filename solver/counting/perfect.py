"""The ceiling: what a player would win who knew every card that is left.

Shoes are drawn from the states in which rounds start, and each is solved exactly. A bettor who knows a shoe's mean e
bets k * e / v within the spread, as a counter does by the count. The mean square v is that of the shoe's state.

The counter's own mean and square are known exactly, so only their difference from perfect play's is taken from the
sample. That leaves far less error than the sample alone would.
"""

import math
from typing import Any

import numpy as np

from cutcard.solver.blackjack.batch import BlackjackSolver
from cutcard.solver.blackjack.routing import FEWEST_SHOES
from cutcard.solver.blackjack.side_bets.cards import by_value
from cutcard.solver.blackjack.values.insurance import insurance_gains
from cutcard.solver.core.columns import Case, take
from cutcard.solver.counting.bets import span_of
from cutcard.solver.counting.dealing import Dealing
from cutcard.solver.counting.drawn_shoes import draw_shoes
from cutcard.solver.counting.results import OF_PERFECT
from cutcard.solver.counting.rounds import Rounds
from cutcard.solver.counting.seating import Seating
from cutcard.solver.counting.setting import Setting

_MOST_STEPS = 100


def perfect_results(
    solver: BlackjackSolver, dealing: Dealing, rounds: Rounds, case: Case, results: dict[str, Any]
) -> dict[str, Any]:
    """`results` are the case's others."""
    if not case["perfect"]:
        return dict.fromkeys(OF_PERFECT, np.nan) | {"perfect_unsolved": 0}
    states, shares = rounds.states, rounds.shares(int(case["cards_dealt"]))
    at, cards = draw_shoes(states, shares, int(case["perfect"]), int(case["seed"]))
    shoes = by_value(cards)
    hands, in_state, square = Seating.of(case).hands_in(states)[at], dealing.by_chart.values[0][at], rounds.square[at]
    by_chart, optimal = (_round_values(solver, dealing.plays, shoes, is_optimal) for is_optimal in (False, True))
    optimal += insurance_gains(dealing.plays.decision, shoes).clip(min=0).sum(axis=1)
    # A shoe that may run out has no value of its own, and takes that of its state.
    unsolved = np.isnan(by_chart + optimal)
    by_chart = hands * np.where(unsolved, in_state, by_chart)
    counted = by_chart + rounds.mean[at] - hands * in_state
    optimal = np.where(unsolved, counted, hands * optimal)

    least = results["bet"][results["bet"] > 0].min(initial=np.inf) if case["ramp"] else 1
    ramp = results["bet"] / least
    spread, may_watch = ramp.max() if case["ramp"] else case["spread"], (ramp == 0).any()
    own = _moments(ramp[states.places_in(span_of(case))[at]], counted, square)
    mean, deviation = results["win_rate"] / least, results["round_sd"] / least
    exact = np.array([mean, deviation**2 + mean**2])
    found = {"sampled_score": _score(own)}
    for name, means in (("perfect_score", optimal), ("perfect_betting_score", by_chart)):
        bets = _best_bets(means, square, spread, may_watch)
        found[name] = _score(_moments(bets, means, square) - own + exact[:, None])
    (score, error), own_score = found["perfect_score"], results["score"]
    found["share_of_perfect"] = own_score / score, own_score / score**2 * error
    errors = {f"{name}_se": error for name, (_, error) in found.items()}
    return {name: value for name, (value, _) in found.items()} | errors | {"perfect_unsolved": int(unsolved.sum())}


def _round_values(solver: BlackjackSolver, setting: Setting, shoes: np.ndarray, is_optimal: bool) -> np.ndarray:
    cases = take(setting.case, np.zeros(len(shoes), int)) | {"shoe": shoes.astype(np.int32)}
    cases["compiled"] = np.full(len(shoes), not is_optimal and len(shoes) >= FEWEST_SHOES)
    if is_optimal:
        cases |= {"strategy": np.full(len(shoes), "optimal", object), "chart_codes": np.full(len(shoes), "", object)}
    values = np.empty(len(shoes))
    for rows, found in solver.solve(cases, ["round_ev"]):
        values[rows] = found["round_ev"]
    return values


def _moments(bets: np.ndarray, means: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """[mean or square, shoe]"""
    return np.array([bets * means, bets**2 * squares])


def _best_bets(means: np.ndarray, squares: np.ndarray, spread: float, may_watch: bool) -> np.ndarray:
    """At the best k, that is the mean square of a round over its mean. Each step towards it raises m / s."""
    bets = np.where(means > 0, spread, 1.0 - may_watch)
    for _ in range(_MOST_STEPS):
        mean, square = _moments(bets, means, squares).sum(axis=1)
        if mean <= 0:
            break
        wanted = square / mean * means / squares
        bets = wanted.clip(1, spread) * ~(may_watch & (wanted < 0.5))
    return bets


def _score(moments: np.ndarray) -> tuple[float, float]:
    """And its standard error, by the delta method. NaN without an edge."""
    mean, square = moments.mean(axis=1)
    if mean <= 0 or (variance := square - mean**2) <= 0:
        return math.nan, math.nan
    slopes = 1e6 * np.array([2 * mean * square, -(mean**2)]) / variance**2
    return 1e6 * mean**2 / variance, float((slopes @ moments).std(ddof=1)) / math.sqrt(moments.shape[1])
