"""Blackjack, as the layers above see it."""

from collections.abc import Collection

import numpy as np

from cutcard.gpu_kernels.runtime.device import Gpu
from cutcard.solver.blackjack.batch import BlackjackSolver
from cutcard.solver.blackjack.inputs.random_shoes import read_shoes
from cutcard.solver.blackjack.inputs.rule_notation import read_rules
from cutcard.solver.blackjack.parameters import PARAMETERS, check_given, complete
from cutcard.solver.blackjack.results import RESULTS
from cutcard.solver.core.backends import Backend
from cutcard.solver.core.game import Columns, Game
from cutcard.solver.core.parameters import Shorthand

_SECONDS_PER_SHOE = 0.004


def _work_keys(cases: Columns) -> tuple[np.ndarray, np.ndarray]:
    """Nearly all the work is the dealer's, and depends on the shoe and the soft-17 rule alone."""
    keys = np.column_stack([cases["shoe"], cases["hit_soft_17"]]).astype(np.uint16, order="C")
    return cases["hit_soft_17"], keys.view(f"V{keys[0].nbytes}").ravel()


def _thread_seconds(cases: Columns, outputs: Collection[str]) -> float:
    return _SECONDS_PER_SHOE * len(cases["shoe"]) * (11 if "removal_effect" in outputs else 1)


def solver_for(backend: Backend) -> BlackjackSolver:
    # Imported here so that each back end needs only its own libraries.
    if isinstance(backend.gpu, Gpu):
        from cutcard.solver.blackjack.kernels.cuda import CudaKernels

        return BlackjackSolver(CudaKernels(backend.gpu))
    if backend.name == "cpu":
        from cutcard.solver.blackjack.kernels.cpu import CpuKernels

        return BlackjackSolver(CpuKernels())
    from cutcard.solver.blackjack.kernels.numpy import NumpyKernels

    return BlackjackSolver(NumpyKernels())


RULES = Shorthand("rules", "", "the rules as players write them", read_rules)
BLACKJACK = Game(
    "blackjack",
    PARAMETERS,
    RESULTS,
    complete,
    _work_keys,
    solver_for,
    thread_seconds=_thread_seconds,
    shorthand=RULES,
    check_given=check_given,
    draws=("shoes", read_shoes),
)
