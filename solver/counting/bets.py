"""Bets by count, in units.

With m and s the mean and standard deviation of a round, the best ramp has the greatest m / s. Let e and v be the mean
and the mean square at a count. The best bet there is k * e / v for one number k, held between 1 and the spread.
"""

import numpy as np

from cutcard.solver.core.columns import Case
from cutcard.solver.counting.ramps import Steps
from cutcard.solver.counting.rounds import ByCount

_MOST_RAMPS_TRIED = 5000


def span_of(case: Case) -> range:
    """The counts that its bets tell apart."""
    return range(case["lowest_count"], case["highest_count"] + 1)


def best_ramp(rounds: ByCount, spread: float, is_played: np.ndarray) -> np.ndarray:
    """Between two values of k at which a bet meets a limit, m / s is greatest at an end or where its slope is 0."""
    slopes = _slopes(rounds)

    def ramps(factors: np.ndarray) -> np.ndarray:
        return np.clip(factors[:, None] * slopes, 1, spread) * is_played

    ends = np.unique(np.append(0, np.outer([1, spread], 1 / slopes[slopes > 0])))
    between = ramps((ends[1:] + ends[:-1]) / 2)
    at_limits = between * np.isin(between, (1, spread))
    means, squares = at_limits @ (rounds.frequency * rounds.mean), at_limits**2 @ (rounds.frequency * rounds.square)
    return _best_among(rounds, ramps(np.sort(np.append(ends, squares[means > 0] / means[means > 0]))), is_played)


def _slopes(rounds: ByCount) -> np.ndarray:
    return rounds.mean / np.where(rounds.square > 0, rounds.square, np.inf)


def _best_among(rounds: ByCount, ramps: np.ndarray, is_played: np.ndarray) -> np.ndarray:
    mean, deviation = rounds.moments(ramps)
    ratios = mean / np.where(deviation > 0, deviation, np.inf)
    best = ramps[np.argmax(ratios >= ratios.max() - 1e-13 * abs(ratios.max()))]
    # A count that no round has takes the bet of the one below it.
    nearest = np.maximum.accumulate(np.where((rounds.frequency > 0) | ~is_played, np.arange(len(best)), 0))
    return best[nearest].clip(min=1) * is_played


def counts_played(case: Case, rounds: ByCount) -> np.ndarray:
    return ~(rounds.counts < case["min_count"])


def ramp_in_units(case: Case, rounds: ByCount) -> np.ndarray:
    is_played = counts_played(case, rounds)
    if not case["ramp"]:
        return best_ramp(rounds, case["spread"], is_played)
    steps = Steps.of(case["ramp"])
    return steps.at(rounds.counts) / (case["base_bet"] if steps.is_money else 1) * is_played


def playable_ramp(rounds: ByCount, stakes: np.ndarray, is_played: np.ndarray) -> np.ndarray:
    """The best ramp among these stakes, which rise from 1.

    For some k, each of its bets is the stake nearest to k * e / v. So each k at which a bet steps up is tried.
    """
    slopes, steps = _slopes(rounds), (stakes[1:] + stakes[:-1]) / 2
    factors = np.unique(np.append(0, np.outer(steps, 1 / slopes[(slopes > 0) & is_played]))) * (1 + 1e-12)
    if len(factors) > _MOST_RAMPS_TRIED:  # m / s has one peak, near the k of the ramp with any stakes
        mean, deviation = rounds.moments(best_ramp(rounds, stakes[-1], is_played))
        factors = np.sort(factors[np.abs(factors * mean - deviation**2 - mean**2).argsort()[:_MOST_RAMPS_TRIED]])
    return _best_among(rounds, stakes[steps.searchsorted(factors[:, None] * slopes)] * is_played, is_played)
