"""Divisible money. Everything scales with the wealth, so each (red, black) needs only a few numbers."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cutcard.solver.bankroll.lattice import Lattice
from cutcard.solver.bankroll.methods.plays import kelly_shares
from cutcard.solver.bankroll.policy import Policy, policy_of_states
from cutcard.solver.bankroll.rules import Rules
from cutcard.solver.bankroll.solution import ANSWER, Solved
from cutcard.solver.betting.tables import TIE, TooLargeError


class UnitResults(NamedTuple):
    """By (red, black): the signed share of wealth to stake, and what becomes of a wealth of 1."""

    fraction: np.ndarray
    mean: np.ndarray
    variance: np.ndarray
    log: np.ndarray
    worst_case: np.ndarray
    ruin_prob: np.ndarray


def check(rules: Rules, starts: np.ndarray, keep: bool) -> None:
    most_digits = (Lattice.covering(starts).cards - rules.cut) * math.log10(1 + rules.payout) + 12
    if most_digits > 150 and not np.isfinite(next(solve(rules, starts, keep)).answers["variance"]).all():
        raise TooLargeError("the variance of its final wealth is too large for a float64")


def solve(rules: Rules, starts: np.ndarray, keep: bool) -> Iterator[Solved]:
    answers, bankroll = np.zeros(len(starts), ANSWER), starts["bankroll"]
    # `check` has refused overflow, and the logarithm of nothing is meant to be -inf.
    with np.errstate(all="ignore"):
        by_state = unit_results(rules, Lattice.covering(starts))
        unit = UnitResults(*(values[starts["red"], starts["black"]] for values in by_state))
        answers["mean"], answers["variance"] = bankroll * unit.mean, bankroll**2 * unit.variance
        values = {"mean": answers["mean"], "log": np.log(bankroll) + unit.log, "worst_case": bankroll * unit.worst_case}
    answers["value"], answers["first_move"] = values[rules.objective], bankroll * unit.fraction
    answers["ruin_prob"] = np.where(bankroll > 0, unit.ruin_prob, 1)

    def policy(index: int) -> Policy:
        return policy_of_states(Lattice.covering(starts[[index]]), rules.cut, fraction=by_state.fraction)

    yield Solved(np.arange(len(starts)), answers, policy)


def unit_results(rules: Rules, lattice: Lattice) -> UnitResults:
    unit = UnitResults(*map(lattice.filled, (0, 1, 0, 0, 1, 0)))
    best_mean = _BestMean(rules, lattice)
    payout = float(rules.payout)
    for cards, red, black in lattice.layers(rules.cut):
        # Everything below is [red is drawn or black is, state].
        chance = np.array([red, black]) / cards
        after = UnitResults(*(np.array([values[red - 1, black], values[red, black - 1]]) for values in unit))
        certain = np.where(black == 0, 1.0, np.where(red == 0, -1.0, 0.0))
        if rules.play == "when_certain":
            fraction = certain
        elif rules.play == "kelly" or rules.objective == "log":
            fraction = np.array([float(share) for share in kelly_shares(rules, cards, red.tolist())])
        elif rules.objective == "worst_case":
            # The stake that makes both colours equally good.
            low, high = after.worst_case.min(axis=0), after.worst_case.max(axis=0)
            fraction = np.where(certain, certain, (after.worst_case[1] - after.worst_case[0]) / (payout * low + high))
        else:
            fraction = best_mean.fractions(red, chance * (after.variance + after.mean**2))

        fraction = rules.allowed(fraction)
        on_colour = np.array([fraction, -fraction])
        growth = np.where(chance > 0, 1 + on_colour * np.where(on_colour > 0, payout, 1), 1)
        means = growth * after.mean
        gap = np.where(np.abs(means[0] - means[1]) > TIE * means[0], means[0] - means[1], 0)
        results = UnitResults(
            fraction,
            (chance * means).sum(axis=0),
            (chance * growth**2 * after.variance).sum(axis=0) + chance.prod(axis=0) * gap**2,
            (chance * (np.log(growth) + after.log)).sum(axis=0),
            np.where(chance > 0, growth * after.worst_case, np.inf).min(axis=0),
            (chance * np.where(growth > 0, after.ruin_prob, 1)).sum(axis=0),
        )
        for values, layer in zip(unit, results, strict=True):
            values[red, black] = layer
    return unit


class _BestMean:
    """The mean is linear in the stake, so passing or going all-in is best. Python's integers tell which, exactly."""

    def __init__(self, rules: Rules, lattice: Lattice) -> None:
        self._payout, self._red_only = rules.payout, rules.red_only
        # By red cards, for the last layer: the mean summed over orders, times a power of the payout's denominator.
        self._totals = np.array([*(math.comb(rules.cut, red) for red in range(lattice.red + 1)), 0], object)

    def fractions(self, red: np.ndarray, squares: np.ndarray) -> np.ndarray:
        """For the next layer. `squares` is each colour's chance times the second moment after it."""
        won, staked = self._payout.as_integer_ratio()
        after = np.array([self._totals[red - 1], self._totals[red]])
        passing, all_in = staked * after.sum(axis=0), (won + staked) * after
        if self._red_only:
            all_in[1] = -1
        self._totals[red] = best = np.maximum(passing, all_in.max(axis=0))
        is_best = all_in == best

        # Where passing ties, so does every stake between, and the second moment is a parabola in it.
        payout = won / staked
        lowest = (squares[::-1] - payout * squares) / (payout**2 * squares + squares[::-1])
        hedges = np.where(is_best & (lowest > TIE), lowest, 0)
        on_red = is_best[0] & (~is_best[1] | (squares[0] <= squares[1] * (1 + TIE)))
        return np.where(passing == best, hedges[0] - hedges[1], np.where(on_red, 1, -1))
