"""Blackjack, as the layers above see it."""

from collections.abc import Collection, Iterator

from cutcard.gpu_kernels.runtime.device import Gpu
from cutcard.solver.blackjack import routing
from cutcard.solver.blackjack.batch import BlackjackSolver
from cutcard.solver.blackjack.inputs.random_shoes import read_shoes
from cutcard.solver.blackjack.inputs.rule_notation import STYLE, double_after_split, implied_keys, read_rules
from cutcard.solver.blackjack.parameters import GIVE_DECKS, PARAMETERS, complete, settle
from cutcard.solver.blackjack.results import NET_WINS, RESULTS
from cutcard.solver.core.backends import Backend
from cutcard.solver.core.columns import Columns
from cutcard.solver.core.errors import refuse_where
from cutcard.solver.core.game import Game
from cutcard.solver.core.parameters import Shorthand


def solver_for(backend: Backend) -> BlackjackSolver:
    # Imported here so that each back end needs only its own libraries.
    if isinstance(backend.gpu, Gpu):
        from cutcard.solver.blackjack.kernels.cuda import CudaKernels

        return BlackjackSolver(CudaKernels(backend.gpu))
    if backend.name == "cpu":
        from cutcard.solver.blackjack.kernels.cpu.host import CpuKernels

        return BlackjackSolver(CpuKernels(backend.threads))
    from cutcard.solver.blackjack.kernels.numpy import NumpyKernels

    return BlackjackSolver(NumpyKernels())


def check_outputs(cases: Columns, outputs: Collection[str]) -> None:
    """The suits of two split hands are not independent."""
    if not NET_WINS.isdisjoint(outputs):
        refuse_where(
            cases["suit_decks"] < 0, f"with bonus_678 in suits, the net wins depend on the decks. {GIVE_DECKS}"
        )


def cautions(given: Columns) -> Iterator[str]:
    if "split_strategy" in given and not {"optimal", "full_shoe"} & set(given.get("strategy", ["optimal"])):
        yield "split_strategy is not used, since a chart plays the split hands. Leave it out, or choose optimal."


RULES = Shorthand("rules", "", "the rules as players write them", read_rules, implied_keys, STYLE, double_after_split)
BLACKJACK = Game(
    "blackjack",
    PARAMETERS,
    RESULTS,
    complete,
    routing.work_keys,
    solver_for,
    check_size=check_outputs,
    work=routing.work,
    route=routing.route,
    shorthand=RULES,
    cautions=cautions,
    settle=settle,
    draws=("shoes", read_shoes),
)
