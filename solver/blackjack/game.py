"""Blackjack, as the layers above see it."""

from cutcard.gpu_kernels.runtime.device import Gpu
from cutcard.solver.blackjack import routing
from cutcard.solver.blackjack.batch import BlackjackSolver
from cutcard.solver.blackjack.inputs.random_shoes import read_shoes
from cutcard.solver.blackjack.inputs.rule_notation import read_rules
from cutcard.solver.blackjack.parameters import PARAMETERS, check_given, complete
from cutcard.solver.blackjack.results import RESULTS
from cutcard.solver.core.backends import Backend
from cutcard.solver.core.game import Game
from cutcard.solver.core.parameters import Shorthand


def solver_for(backend: Backend) -> BlackjackSolver:
    # Imported here so that each back end needs only its own libraries.
    if isinstance(backend.gpu, Gpu):
        from cutcard.solver.blackjack.kernels.cuda import CudaKernels

        return BlackjackSolver(CudaKernels(backend.gpu))
    if backend.name == "cpu":
        from cutcard.solver.blackjack.kernels.cpu.host import CpuKernels

        return BlackjackSolver(CpuKernels())
    from cutcard.solver.blackjack.kernels.numpy import NumpyKernels

    return BlackjackSolver(NumpyKernels())


RULES = Shorthand("rules", "", "the rules as players write them", read_rules)
BLACKJACK = Game(
    "blackjack",
    PARAMETERS,
    RESULTS,
    complete,
    routing.work_keys,
    solver_for,
    thread_seconds=routing.thread_seconds,
    route=routing.route,
    shorthand=RULES,
    check_given=check_given,
    draws=("shoes", read_shoes),
)
