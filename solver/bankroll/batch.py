"""Solving a batch of cases, each group by the method that suits its rules."""

import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from cutcard.solver.bankroll.lattice import Lattice
from cutcard.solver.bankroll.methods import concave, divisible, fixed_rule, stopping
from cutcard.solver.bankroll.methods.forward import walk
from cutcard.solver.bankroll.policy import PastTableError
from cutcard.solver.bankroll.results import DISTRIBUTION, MAX_OUTCOMES, POLICY
from cutcard.solver.bankroll.rules import Method, Rules, groups
from cutcard.solver.bankroll.solution import Solved
from cutcard.solver.bankroll.table import tables
from cutcard.solver.betting.distribution import Distribution
from cutcard.solver.betting.tables import TooLargeError
from cutcard.solver.core.columns import Columns

# These run in NumPy on every back end.
_WITHOUT_KERNELS = {
    Method.CONCAVE: concave.solve,
    Method.WALKED: fixed_rule.solve,
    Method.DIVISIBLE: divisible.solve,
    Method.STOPPING: stopping.solve,
}
_SECONDS_PER_PIECE = 0.1
_UNKNOWN = Distribution(np.empty(0), np.empty(0))


@dataclass(frozen=True)
class BankrollSolver:
    kernels: tables.Kernels

    @property
    def groups_per_batch(self) -> int:
        return self.kernels.tables_per_batch

    def solve(self, cases: Columns, outputs: Collection[str]) -> Iterator[tuple[np.ndarray, Columns]]:
        keep = POLICY.name in outputs or DISTRIBUTION.name in outputs
        if not keep:
            yield from _joined(solved for _, solved in self._solve_groups(cases, keep))
            return
        for rules, solved in self._solve_groups(cases, keep):
            for index, case in enumerate(solved.which.tolist()):
                results = _results(solved.answers[[index]])
                if POLICY.name in outputs:
                    results[POLICY.name] = np.array([vars(solved.policy(index))])
                if DISTRIBUTION.name in outputs:
                    start = (cases[name][case].item() for name in ("red", "black", "bankroll"))
                    results[DISTRIBUTION.name] = np.array([_distribution(rules, solved, index, *start)._asdict()])
                yield solved.which[[index]], results

    def _solve_groups(self, cases: Columns, keep: bool) -> Iterator[tuple[Rules, Solved]]:
        by_table = []
        for rules, indices, starts in groups(cases):
            if rules.method == Method.TABLE:
                by_table.append((rules, indices, starts))
                continue
            for solved in _WITHOUT_KERNELS[rules.method](rules, starts, keep):
                yield rules, solved._replace(which=indices[solved.which])
        yield from tables.solve(self.kernels, by_table, keep)


def _joined(parts: Iterator[Solved]) -> Iterator[tuple[np.ndarray, Columns]]:
    """Writing a piece costs about as much as solving a small table, so those that come quickly go together."""
    waiting: list[tuple[np.ndarray, np.ndarray]] = []
    since = time.monotonic()
    for part in parts:
        waiting.append((part.which, part.answers))
        if time.monotonic() - since > _SECONDS_PER_PIECE:
            yield _piece(waiting)
            waiting, since = [], time.monotonic()
    if waiting:
        yield _piece(waiting)


def _piece(parts: list[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, Columns]:
    indices, answers = parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
    return indices, _results(answers)


def _results(answers: np.ndarray) -> Columns:
    move = answers["first_move"]
    results = {name: answers[name] for name in ("value", "mean", "variance", "ruin_prob", "cutoff_error")}
    return results | {"first_bet": np.abs(move), "first_colour": (move > 0).astype(np.int8) - (move < 0)}


def _distribution(rules: Rules, solved: Solved, index: int, red: int, black: int, bankroll: float) -> Distribution:
    if rules.method == Method.STOPPING:
        return _UNKNOWN
    try:
        found = solved.distribution or walk(
            rules, Lattice(red, black, red + black), bankroll, solved.policy(index).moves
        )
    except (TooLargeError, PastTableError):
        return _UNKNOWN
    return (
        Distribution(found.wealth.astype(np.float64), found.probability)
        if len(found.wealth) <= MAX_OUTCOMES
        else _UNKNOWN
    )
