"""Passes on the CPU.

Given the reaches that enter it, a run-out depends on no other, and its values are only added to theirs. So a large spot
shares out its run-outs among threads. A small one stays on the thread that was given it.
"""

import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

import numpy as np

from cutcard.gpu_kernels.poker.layout import DOWN
from cutcard.solver.core.cancel import check_stop
from cutcard.solver.poker.kernels.cpu.loops import run_visits
from cutcard.solver.poker.kernels.cpu.plan import lay_out
from cutcard.solver.poker.memory import reserved, table_bytes
from cutcard.solver.poker.model.spot import Plan

# A pass then takes about a millisecond, which pays for waking the threads.
_LARGE_BYTES = 20 * 10**6
# Ctrl-C is seen only between calls.
_BYTES_PER_CALL = 10**9
_ONE_LARGE_SPOT = threading.Lock()


@dataclass(frozen=True)
class CpuKernels:
    threads: int
    spots_per_batch = 1

    def load(self, plans: Iterable[Plan]) -> Iterator["CpuTables"]:
        for plan in plans:
            with ExitStack() as stack:
                threads = 1
                if table_bytes(plan) > _LARGE_BYTES and len(plan.runouts) > 1:
                    threads = min(self.threads, len(plan.runouts[1]))
                if threads > 1:
                    stack.enter_context(_ONE_LARGE_SPOT)
                stack.enter_context(reserved(table_bytes(plan)))
                yield CpuTables(
                    plan, threads, stack.enter_context(ThreadPoolExecutor(threads)) if threads > 1 else None
                )


class CpuTables:
    def __init__(self, plan: Plan, threads: int, pool: Executor | None) -> None:
        self.plans, self._threads, self._pool = [plan], threads, pool
        self._work = lay_out(plan, threads)
        self.scores = self._work.scores
        self._steps_per_call = _BYTES_PER_CALL // (table_bytes(plan) + self._work.live.nbytes) + 1

    def run(self, steps: np.ndarray, spots: Sequence[int]) -> list[list[np.ndarray]]:
        work = self._work
        if self._pool:
            for step in steps[:, None]:
                check_stop()
                self._share_out(self._pool, step)
        else:
            for start in range(0, len(steps), self._steps_per_call):
                check_stop()
                run_visits(work, steps[start : start + self._steps_per_call], 0, len(work.visits), 0)
        return [[work.space[player * work.width :][:count].copy() for player, count in enumerate(work.counts)]]

    def download(self, spot: int, end: int) -> tuple[np.ndarray, np.ndarray]:
        return self._work.regrets[:end], self._work.sums[:end]

    def _share_out(self, pool: Executor, step: np.ndarray) -> None:
        visits, last = self._work.visits, len(self._work.visits) - 1
        children = np.append(np.flatnonzero((visits["depth"] == 1) & (visits["phases"] & DOWN > 0)), last)
        cuts = children[np.linspace(0, len(children) - 1, self._threads + 1).round().astype(int)].tolist()
        run = partial(run_visits, self._work, step)
        run(0, 1, 0)
        list(pool.map(run, cuts[:-1], cuts[1:], range(self._threads)))
        run(last, last + 1, 0)
