"""Discounted CFR (Brown and Sandholm, "Solving Imperfect-Information Games via Discounted Regret Minimization", 2019).

Each hand has a regret R(a) and a strategy sum S(a) for each action a of each decision. It plays a in proportion to the
positive part of R(a). Let v(a) be the action's value, weighted by the opponent's reach, and v the value of that mix.
With t iterations done, the next one makes

    R(a) <- R(a) * (t**1.5 / (t**1.5 + 1) if R(a) > 0, or else 1/2) + v(a) - v
    S(a) <- S(a) * (t / (t + 1))**3 + the hand's own reach after a

With few hands, each player overshoots in answer to the other, so the play circles the equilibrium and only its average
creeps in. Such a spot predicts that the latest gain will come again, as predictive CFR+ does (Farina, Kroer and
Sandholm, "Faster Game Solving via Predictive Blackwell Approachability", 2021), which damps the circling. It plays in
proportion to the positive part of

    max(R(a), 0) + 0.3 * (v(a) - v)

and discounts S by the power 5. The whole gain, in place of 0.3 of it, took more iterations on most spots. Wide ranges
and coarse accuracies gain too little to pay for the third table, and do without it.

The answer plays in proportion to S. Its exploitability is the mean of what each player's best response gains over that
player's own value, and the iterations stop once that is small enough. A locked hand plays its lock throughout, in a
best response too. This file chooses the passes, and a back end makes them.
"""

from collections.abc import Iterable, Iterator, Sequence
from heapq import merge
from itertools import chain, pairwise
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from cutcard.gpu_kernels.poker.layout import CHECK_STEP, EVALUATE, FOLLOW, PROGRESS, RESPOND, STEP, TRAIN
from cutcard.solver.core.cancel import check_stop
from cutcard.solver.poker.model.showdowns import pair_weight
from cutcard.solver.poker.model.spot import Plan

# The published power for the sums is 2; 3 takes about 6% fewer iterations.
_SUM_POWER, _PREDICTING_SUM_POWER = 3, 5
_REGRET_POWER, _KEEP_NEGATIVE = 1.5, 0.5
_FIRST_CHECK = 4 * CHECK_STEP


class Tables(Protocol):
    """The regrets and strategy sums of some spots, wherever the back end keeps them."""

    plans: list[Plan]

    def run(self, steps: np.ndarray, spots: Sequence[int]) -> list[list[np.ndarray]]:
        """Make these passes over these spots. By spot and player: the root's values from the player's last pass."""

    def download(self, spot: int, end: int) -> tuple[np.ndarray, np.ndarray]:
        """The start of the flat regrets, and of the flat sums."""


@runtime_checkable
class SelfStopping(Protocol):
    """Tables on a device, which checks its spots there rather than wait for the host."""

    def train(self, rounds: Iterator[np.ndarray], progress: np.ndarray) -> np.ndarray:
        """Make these passes until every spot has stopped. Returns their PROGRESS."""


class Kernels(Protocol):
    spots_per_batch: int

    def load(self, plans: Iterable[Plan]) -> Iterator[Tables]:
        """Empty tables for the plans in order, as many together as suits the back end."""


class Outcome(NamedTuple):
    """In starting pots."""

    ev_oop: float
    ev_ip: float
    exploitability: float
    iterations: int


def solve(tables: Tables) -> list[Outcome]:
    """When a spot is checked depends on that spot alone, so its neighbours change none of its numbers."""
    progress = np.zeros(len(tables.plans), PROGRESS)
    progress["pair_weight"] = [pair_weight(plan) for plan in tables.plans]
    for name in ("accuracy", "max_iterations", "raked"):
        progress[name] = [getattr(plan.spot, name) for plan in tables.plans]
    progress["next_check"] = np.minimum(progress["max_iterations"], _FIRST_CHECK)
    if isinstance(tables, SelfStopping):
        progress = tables.train(_rounds(progress["max_iterations"].tolist(), bool(progress["raked"].any())), progress)
    else:
        _train(tables, progress)
    values = _values(tables, FOLLOW, list(range(len(progress))), progress)
    stops = progress[["exploitability", "next_check"]].tolist()
    return [Outcome(0.5 + oop, 0.5 + ip, *stop) for (oop, ip), stop in zip(values, stops, strict=True)]


def evaluate(tables: Tables) -> None:
    """Put the action values of the average strategy in place of the regrets."""
    tables.run(_both_players(EVALUATE), range(len(tables.plans)))


def _train(tables: Tables, progress: np.ndarray) -> None:
    active, done = list(range(len(progress))), 0
    while active:
        check_stop()
        until = int(progress["next_check"][active].min())
        tables.run(training_steps(done, until), active)
        done, due = until, [spot for spot in active if progress[spot]["next_check"] == until]
        for spot, responses in zip(due, _values(tables, RESPOND, due, progress), strict=True):
            own, wanted = progress[spot], tables.plans[spot].spot
            # Without rake, the players' own values add up to nothing.
            followed = sum(_values(tables, FOLLOW, [spot], progress)[0]) if wanted.raked else 0
            own["exploitability"] = exploitability = max((sum(responses) - followed) / 2, 0.0)
            if exploitability <= wanted.accuracy or done == wanted.max_iterations:
                active.remove(spot)
            else:
                own["next_check"] = min(_next_check(done, exploitability / wanted.accuracy), wanted.max_iterations)


def _values(tables: Tables, mode: int, spots: list[int], progress: np.ndarray) -> list[list[float]]:
    """By spot and player."""
    return [
        [
            float(player.weights @ root) / float(progress[spot]["pair_weight"])
            for player, root in zip(tables.plans[spot].players, roots, strict=True)
        ]
        for spot, roots in zip(spots, tables.run(_both_players(mode), spots), strict=True)
    ]


def _rounds(limits: list[int], raked: bool) -> Iterator[np.ndarray]:
    """The training up to each iteration at which some spot may be due a check, and the passes of that check."""
    checks = merge(range(_FIRST_CHECK, max(limits), CHECK_STEP), sorted(limits))
    for done, until in pairwise(chain([0], checks)):
        check_stop()
        if done < until:
            modes = (FOLLOW, RESPOND) if raked else (RESPOND,)
            yield np.concatenate([training_steps(done, until), *(_both_players(mode, until) for mode in modes)])


def _both_players(mode: int, check: int = 0) -> np.ndarray:
    steps = np.zeros(2, STEP)
    steps["player"], steps["mode"], steps["check"] = (0, 1), mode, check
    return steps


def training_steps(done: int, until: int) -> np.ndarray:
    """The players take turns. Each step first discounts what the iterations before it left."""
    steps = np.zeros((until - done, 2), STEP)
    before = np.arange(done, until, dtype=np.float64)[:, None]
    steps["player"], steps["mode"] = (0, 1), TRAIN
    steps["keep_positive"] = before**_REGRET_POWER / (before**_REGRET_POWER + 1)
    steps["keep_negative"] = _KEEP_NEGATIVE
    steps["keep_sum"] = (before / (before + 1))[..., None] ** (_SUM_POWER, _PREDICTING_SUM_POWER)
    return steps.ravel()


def _next_check(done: int, excess: float) -> int:
    """A check costs most of an iteration, so it waits until a quick fall in exploitability would reach the target."""
    return done + max(int(done * (min(excess**0.5, 2) - 1)) // CHECK_STEP, 1 + done // 200) * CHECK_STEP
