"""Counting, as the layers above see it."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache, partial

import numpy as np

from cutcard.solver.blackjack import game as blackjack
from cutcard.solver.blackjack.systems import tags_for_bets, whole_tags
from cutcard.solver.core.backends import Backend, Work, select_processor
from cutcard.solver.core.columns import Columns, checksums, distinct
from cutcard.solver.core.errors import CaseError
from cutcard.solver.core.game import Game
from cutcard.solver.counting import parameters
from cutcard.solver.counting.batch import CountingSolver, setting_keys
from cutcard.solver.counting.directions import check_directions
from cutcard.solver.counting.results import RESULTS
from cutcard.solver.counting.rounds import possible_steps
from cutcard.solver.trip.game import TRIP

_MOST_BYTES = 800e6
# The states that are kept span about so many standard deviations of the running count.
_DEVIATIONS = 15
# On one CPU thread.
_SECONDS_PER_SHOE, _SECONDS_PER_SETTING = 3e-3, 4


def solver_for(backend: Backend) -> CountingSolver:
    """A GPU serves only for the shoes of `perfect`."""
    on_host = select_processor("auto", backend.threads) if backend.gpu else backend
    others = cache(partial(blackjack.solver_for, backend)), cache(partial(TRIP.solver, on_host))
    # Imported here so that each back end needs only its own libraries.
    if on_host.name == "cpu":
        from cutcard.solver.counting.kernels.cpu import CpuKernels

        return CountingSolver(CpuKernels(), *others)
    from cutcard.solver.counting.kernels.numpy import NumpyKernels

    return CountingSolver(NumpyKernels(), *others)


def work_keys(cases: Columns) -> tuple[np.ndarray, np.ndarray]:
    return np.zeros(len(cases["shoe"]), np.int8), checksums(*setting_keys(cases))


def check_cases(cases: Columns, outputs: Collection[str]) -> None:
    """The largest table has the chance of each step from each state."""
    check_directions(cases)
    for case in distinct(cases["system"], cases["ace_adjustment"], cases["shoe"], cases["cards_dealt"])[0].tolist():
        for_bets = tags_for_bets(cases["tags"][case], cases["ace_adjustment"][case])
        (tags, _), shoe, depths = whole_tags(for_bets), cases["shoe"][case], cases["cards_dealt"][case]
        columns = _DEVIATIONS * np.sqrt(tags**2 @ shoe) / 2 + abs(tags @ shoe) * depths / shoe.sum()
        if (size := 8 * len(possible_steps(tags.min(), tags.max())) * depths * columns) > _MOST_BYTES:
            problem = f"its states would take {size / 1e6:,.0f} MB, and the limit is {_MOST_BYTES / 1e6:.0f}"
            raise CaseError(case, f"{problem}. Give fewer decks or smaller tags.")


def work(cases: Columns, outputs: Collection[str]) -> Work:
    return Work(_SECONDS_PER_SHOE * float(cases["perfect"].sum()), _SECONDS_PER_SETTING * len(cases["perfect"]))


def cautions(given: Columns) -> Iterator[str]:
    yield from blackjack.cautions(given)
    yield from parameters.cautions(given)


RULES = replace(blackjack.RULES, read=lambda text: parameters.check_rules(text, dict(blackjack.RULES.read(text))))
COUNTING = Game(
    "counting",
    parameters.PARAMETERS,
    RESULTS,
    parameters.complete,
    work_keys,
    solver_for,
    check_size=check_cases,
    gpu_outputs=("perfect_score",),
    work=work,
    shorthand=RULES,
    settle=parameters.settle,
    cautions=cautions,
)
