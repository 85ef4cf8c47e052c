"""Solving a batch of cases, each group by the method that suits its rules."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from cutcard.solver.bankroll.final_wealth import final_wealth
from cutcard.solver.bankroll.methods import concave, divisible, fixed_rule, stopping
from cutcard.solver.bankroll.results import OF_FINAL_WEALTH, POLICY
from cutcard.solver.bankroll.rules import Method, Rules, groups, starts_of
from cutcard.solver.bankroll.solution import Solved
from cutcard.solver.bankroll.table import tables
from cutcard.solver.betting.pieces import joined
from cutcard.solver.core.columns import Columns, Pieces

# These run in NumPy on every back end.
_WITHOUT_KERNELS = {
    Method.CONCAVE: concave.solve,
    Method.WALKED: fixed_rule.solve,
    Method.DIVISIBLE: divisible.solve,
    Method.STOPPING: stopping.solve,
}
_MOMENTS = frozenset(["mean", "variance", "ruin_prob"])


@dataclass(frozen=True)
class BankrollSolver:
    kernels: tables.Kernels

    @property
    def groups_per_batch(self) -> int:
        return self.kernels.tables_per_batch

    def solve(self, cases: Columns, outputs: Collection[str]) -> Pieces:
        follows = not OF_FINAL_WEALTH.isdisjoint(outputs)
        if not follows and POLICY.name not in outputs:
            found = self._solve_groups(cases, keep=False, with_moments=not _MOMENTS.isdisjoint(outputs))
            yield from joined((each.which, _results(rules, each.answers)) for rules, each in found)
            return
        starts = starts_of(cases).tolist()
        for rules, solved in self._solve_groups(cases, keep=True, with_moments=True):
            for index, case in enumerate(solved.which.tolist()):
                more = final_wealth(rules, solved, index, starts[case], outputs) if follows else {}
                if POLICY.name in outputs:
                    policy = solved.policy(index)
                    more[POLICY.name] = vars(policy.with_colours_swapped() if rules.swaps_colours else policy)
                columns = {name: np.array([value]) for name, value in more.items()}
                yield solved.which[[index]], _results(rules, solved.answers[[index]]) | columns

    def _solve_groups(self, cases: Columns, keep: bool, with_moments: bool) -> Iterator[tuple[Rules, Solved]]:
        by_table = []
        for rules, indices, starts in groups(cases):
            if rules.method == Method.TABLE:
                by_table.append((rules, indices, starts))
                continue
            for solved in _WITHOUT_KERNELS[rules.method](rules, starts, keep):
                yield rules, solved._replace(which=indices[solved.which])
        yield from tables.solve(self.kernels, by_table, keep, with_moments)


def _results(rules: Rules, answers: np.ndarray) -> Columns:
    move = -answers["first_move"] if rules.swaps_colours else answers["first_move"]
    results = {name: answers[name] for name in ("value", "mean", "variance", "ruin_prob", "cutoff_error")}
    return results | {"first_bet": np.abs(move), "first_colour": (move > 0).astype(np.int8) - (move < 0)}
