"""Poker, as the layers above see it."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

import numpy as np

from cutcard.gpu_kernels.runtime.device import Gpu
from cutcard.solver.core.backends import Backend, GpuUse
from cutcard.solver.core.columns import Columns, Pieces
from cutcard.solver.core.game import Game
from cutcard.solver.poker import cfr
from cutcard.solver.poker.cases import cautions, complete, settle
from cutcard.solver.poker.limits import check_size, work
from cutcard.solver.poker.model.showdowns import equity
from cutcard.solver.poker.model.spot import Plan, Spot, spots_of
from cutcard.solver.poker.parameters import PARAMETERS
from cutcard.solver.poker.results import REPORT, RESULTS, STRATEGY
from cutcard.solver.poker.strategy.report import report_bytes
from cutcard.solver.poker.strategy.store import stored_report, stored_strategy


@dataclass(frozen=True)
class PokerSolver:
    kernels: cfr.Kernels

    @property
    def groups_per_batch(self) -> int:
        return self.kernels.spots_per_batch

    def solve(self, cases: Columns, outputs: Collection[str]) -> Pieces:
        members: dict[Spot, list[int]] = {}
        for index, spot in enumerate(spots_of(cases)):
            members.setdefault(spot, []).append(index)
        for tables in self.kernels.load(map(Plan, members)):
            outcomes = cfr.solve(tables)
            if STRATEGY.name in outputs or REPORT.name in outputs:
                cfr.evaluate(tables)
            for index, outcome in enumerate(outcomes):
                rows = np.array(members[tables.plans[index].spot])
                results = _results(tables, index, outcome, outputs)
                yield rows, {name: np.full(len(rows), value) for name, value in results.items()}
            del tables  # before the next ones are allocated


def _results(tables: cfr.Tables, index: int, outcome: cfr.Outcome, outputs: Collection[str]) -> dict[str, object]:
    plan = tables.plans[index]
    pot = plan.spot.betting.pot
    results: dict[str, object] = {
        "ev_oop": outcome.ev_oop * pot,
        "ev_ip": outcome.ev_ip * pot if plan.spot.raked else pot - outcome.ev_oop * pot,
        "exploitability": outcome.exploitability * pot,
        "iterations": float(outcome.iterations),
        "converged": outcome.exploitability <= plan.spot.accuracy,
    }
    if "equity_oop" in outputs:
        results["equity_oop"] = equity(plan)
    if STRATEGY.name in outputs:
        results[STRATEGY.name] = stored_strategy(plan, partial(tables.download, index))
    if REPORT.name in outputs:
        results[REPORT.name] = stored_report(plan, partial(tables.download, index))
    return results


def _work_keys(cases: Columns) -> tuple[np.ndarray, np.ndarray]:
    """Only equal spots share work. A GPU takes together those that start on one street."""
    keys = [hashlib.blake2b(repr(spot).encode(), digest_size=16).digest() for spot in spots_of(cases)]
    return np.array([len(board) for board in cases["board"]], np.int8), np.array(keys, "V16")


def _solver(backend: Backend) -> PokerSolver:
    # Imported here so that each back end needs only its own libraries.
    if backend.name == "cuda":
        from cutcard.solver.poker.kernels.cuda import CudaKernels

        return PokerSolver(CudaKernels(cast(Gpu, backend.gpu)))
    if backend.name == "cpu":
        from cutcard.solver.poker.kernels.cpu.passes import CpuKernels

        return PokerSolver(CpuKernels(backend.threads))
    from cutcard.solver.poker.kernels.numpy import NumpyKernels

    return PokerSolver(NumpyKernels())


def _strategy_bytes(cases: Columns) -> float:
    return sum(2 * 8 * int(Plan(spot).table_starts[2 * spot.kept_streets]) for spot in spots_of(cases))


def _report_bytes(cases: Columns) -> float:
    return sum(map(report_bytes, spots_of(cases)))


_RAGGED = (replace(STRATEGY, size=_strategy_bytes), replace(REPORT, size=_report_bytes, asked_by=("report_lines",)))
POKER = Game(
    "poker",
    PARAMETERS,
    RESULTS,
    complete,
    _work_keys,
    _solver,
    _RAGGED,
    check_size,
    GpuUse(float64=False),
    work,
    settle=settle,
    cautions=cautions,
)
