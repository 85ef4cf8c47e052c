"""The bankroll game, as the layers above see it."""

from dataclasses import replace

import numpy as np

from gpu_kernels.numba_device import open_numba_gpu
from solver.backends import Backend
from solver.bankroll.batch import BankrollSolver
from solver.bankroll.limits import check_size
from solver.bankroll.parameters import PARAMETERS, complete
from solver.bankroll.results import DISTRIBUTION, POLICY, RESULTS
from solver.bankroll.rules import Method, groups
from solver.bankroll.table_plan import shape_of
from solver.game import Columns, Game


def _work_keys(cases: Columns) -> tuple[np.ndarray, np.ndarray]:
    """Cases under the same rules share a table, whatever their decks and bankrolls."""
    kinds, keys = np.empty(len(cases["red"]), np.int8), np.empty(len(cases["red"]), np.int64)
    for rules, indices, _ in groups(cases):
        kinds[indices], keys[indices] = rules.method, hash(rules)
    return kinds, keys


def _solver(backend: Backend) -> BankrollSolver:
    # Imported here so that each back end needs only its own libraries.
    if backend.name == "cuda":
        from solver.bankroll.cuda_kernels import CudaKernels

        return BankrollSolver(CudaKernels())
    if backend.name == "cpu":
        from solver.bankroll.cpu_kernels import CpuKernels

        return BankrollSolver(CpuKernels(backend.threads))
    from solver.bankroll.numpy_kernels import NumpyKernels

    return BankrollSolver(NumpyKernels())


def _policy_bytes(cases: Columns) -> float:
    """A run for each state, and the stakes of a table. How many stakes other methods keep is known only later."""
    size = 48 * float(((cases["red"] + 1) * (cases["black"] + 1)).sum())
    for rules, _, starts in groups(cases):
        if rules.method == Method.TABLE:
            size += 8 * sum(shape_of(rules, start).kept for start in starts[:, None])
    return size


_RAGGED = (replace(POLICY, size=_policy_bytes), DISTRIBUTION)
BANKROLL = Game("bankroll", PARAMETERS, RESULTS, complete, _work_keys, _solver, _RAGGED, check_size, open_numba_gpu)
