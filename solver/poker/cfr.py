"""Discounted CFR, run until a best response shows that it is close enough. The passes are the back end's."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from gpu_kernels.poker_layout import EVALUATE, RESPOND, STEP, TRAIN
from solver.cancel import check_stop
from solver.poker.showdowns import pair_weight
from solver.poker.spot import Plan

# After iteration t, a positive regret keeps t**a / (t**a + 1), a negative one half, and a sum (t / (t + 1))**g.
# The published g is 2; 3 takes about 6% fewer iterations.
_REGRET_POWER, _KEEP_NEGATIVE, _SUM_POWER = 1.5, 0.5, 3
_FIRST_CHECK, _CHECK_STEP = 20, 5


class Tables(Protocol):
    """The regrets and strategy sums of some spots, wherever the back end keeps them."""

    plans: list[Plan]

    def run(self, steps: np.ndarray, spots: Sequence[int]) -> list[list[np.ndarray]]:
        """Make these passes over these spots. By spot and player: the root's values from the player's last pass."""

    def download(self, spot: int, end: int) -> tuple[np.ndarray, np.ndarray]:
        """The start of the flat regrets, and of the flat sums."""


class Kernels(Protocol):
    spots_per_batch: int

    def load(self, plans: Iterable[Plan]) -> Iterator[Tables]:
        """Empty tables for the plans in order, as many together as suits the back end."""


class Outcome(NamedTuple):
    """In starting pots."""

    ev_oop: float
    exploitability: float
    iterations: int


def solve(tables: Tables) -> list[Outcome]:
    """When a spot is checked depends on that spot alone, so its neighbours change none of its numbers."""
    plans, done = tables.plans, 0
    weights = [pair_weight(plan) for plan in plans]

    def values(mode: int, spots: list[int]) -> list[list[float]]:
        steps = np.array([(player, mode, 0, 0, 0) for player in (0, 1)], STEP)
        return [
            [
                float(player.weights @ root) / weights[spot]
                for player, root in zip(plans[spot].players, roots, strict=True)
            ]
            for spot, roots in zip(spots, tables.run(steps, spots), strict=True)
        ]

    next_checks = {spot: min(_FIRST_CHECK, plan.spot.max_iterations) for spot, plan in enumerate(plans)}
    stopped = {}
    while next_checks:
        check_stop()
        until = min(next_checks.values())
        tables.run(training_steps(done, until), list(next_checks))
        done, due = until, [spot for spot, check in next_checks.items() if check == until]
        for spot, responses in zip(due, values(RESPOND, due), strict=True):
            exploitability, wanted = max(sum(responses) / 2, 0.0), plans[spot].spot
            if exploitability <= wanted.accuracy or done == wanted.max_iterations:
                stopped[spot] = exploitability, done
                del next_checks[spot]
            else:
                next_checks[spot] = min(_next_check(done, exploitability / wanted.accuracy), wanted.max_iterations)
    everyone = list(range(len(plans)))
    return [Outcome(0.5 + evs[0], *stopped[spot]) for spot, evs in enumerate(values(EVALUATE, everyone))]


def training_steps(done: int, until: int) -> np.ndarray:
    """The players take turns. Each step first discounts what the iterations before it left."""
    steps = np.zeros((until - done, 2), STEP)
    before = np.arange(done, until, dtype=np.float64)[:, None]
    steps["player"], steps["mode"] = (0, 1), TRAIN
    steps["keep_positive"] = before**_REGRET_POWER / (before**_REGRET_POWER + 1)
    steps["keep_negative"] = _KEEP_NEGATIVE
    steps["keep_sum"] = (before / (before + 1)) ** _SUM_POWER
    return steps.ravel()


def _next_check(done: int, excess: float) -> int:
    """A check costs most of an iteration, so it waits until a quick fall in exploitability would reach the target."""
    return done + max(int(done * (min(excess**0.5, 2) - 1)) // _CHECK_STEP, 1 + done // 200) * _CHECK_STEP
