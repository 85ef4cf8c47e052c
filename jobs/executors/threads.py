"""Solving batches in this process."""

import queue
import threading
import time
from collections.abc import Collection, Generator, Iterator
from itertools import pairwise
from typing import Protocol

import numpy as np

from cutcard.jobs.spec.job import Job
from cutcard.jobs.spec.schema import solved_by
from cutcard.solver.core.backends import Backend
from cutcard.solver.core.cancel import StoppedError, check_stop, stoppable
from cutcard.solver.core.columns import Columns
from cutcard.solver.core.game import Game
from cutcard.storage.shards import Piece

# How long a run may wait for a result before it sees to its other duties.
TICK_SECONDS = 0.25
_MOST_WAITING = 64
_FEWEST_CASES_MADE = 256


class Workforce(Protocol):
    """Threads here, or workers anywhere."""

    backend: Backend
    description: str
    groups_per_batch: int

    def solve(self, job: Job, batches: Iterator[np.ndarray], cases: int) -> Generator[Piece | None, None, None]:
        """The results of so many cases, in any order; and None at least every TICK_SECONDS."""


class BatchSolver:
    """Safe to use from many threads."""

    def __init__(self, game: Game, backend: Backend) -> None:
        self.backend, self._solver = backend, game.solver(backend)
        self.groups_per_batch = self._solver.groups_per_batch
        self._most_cases = np.iinfo(np.int64).max

    def pieces(self, rows: np.ndarray, cases: Columns, outputs: Collection[str]) -> Iterator[Piece]:
        """When memory runs out, what is left is halved, and later batches are kept to that size."""
        left = np.ones(len(rows), bool)
        while len(part := np.flatnonzero(left)[: self._most_cases]):
            some = cases if len(part) == len(rows) else {name: column[part] for name, column in cases.items()}
            try:
                for indices, results in self._solver.solve(some, outputs):
                    left[part[indices]] = False
                    wanted = {name: results[name] for name in outputs} | solved_by(self.backend, len(indices))
                    yield Piece(rows[part[indices]], wanted, (self.backend.device,))
                    check_stop()
            except MemoryError:
                if len(part) == 1:
                    raise
                self._most_cases = len(part) // 2
            else:
                if left[part].any():
                    raise RuntimeError(f"case {rows[left.argmax()]} was not solved")


class Threads:
    """The kernels release the GIL."""

    def __init__(self, game: Game, backend: Backend) -> None:
        self.backend, self._solver = backend, BatchSolver(game, backend)
        self.groups_per_batch = self._solver.groups_per_batch
        plural = "s" * (backend.threads != 1)
        self.description = f"the {backend.name} back end on {backend.device}, {backend.threads} thread{plural}"

    def solve(self, job: Job, batches: Iterator[np.ndarray], cases: int) -> Generator[Piece | None, None, None]:
        # A bounded queue.Queue can be left with a broken lock by Ctrl-C, and a SimpleQueue cannot.
        finished: queue.SimpleQueue[Piece | BaseException] = queue.SimpleQueue()
        taking, stop = threading.Lock(), threading.Event()

        with_cases = _with_cases(job, batches)

        def next_batch() -> tuple[np.ndarray, Columns] | None:
            check_stop()
            with taking:
                return next(with_cases, None)

        def work() -> None:
            try:
                with stoppable(stop):
                    while batch := next_batch():
                        for piece in self._solver.pieces(*batch, job.outputs):
                            finished.put(piece)
                            while finished.qsize() > _MOST_WAITING and not stop.is_set():
                                time.sleep(0.001)
            except StoppedError:
                pass
            except BaseException as error:
                finished.put(error)

        threads = [threading.Thread(target=work, daemon=True) for _ in range(min(self.backend.threads, cases))]
        try:
            for thread in threads:
                thread.start()
            while cases:
                try:
                    item = finished.get(timeout=TICK_SECONDS)
                except queue.Empty:
                    item = None
                if isinstance(item, BaseException):
                    raise item
                cases -= len(item.rows) if item else 0
                yield item
        finally:
            stop.set()
            for thread in threads:
                if thread.is_alive():
                    thread.join()


def _with_cases(job: Job, batches: Iterator[np.ndarray]) -> Iterator[tuple[np.ndarray, Columns]]:
    """Making one case costs nearly as much as making hundreds, so those of small batches are made together."""
    for first in batches:
        some, ends = [first], [0, len(first)]
        while ends[-1] < _FEWEST_CASES_MADE and (rows := next(batches, None)) is not None:
            some.append(rows)
            ends.append(ends[-1] + len(rows))
        cases = job.cases(np.concatenate(some))
        for rows, (start, end) in zip(some, pairwise(ends), strict=True):
            yield rows, {name: column[start:end] for name, column in cases.items()}
