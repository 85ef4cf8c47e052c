"""What runs on a Dask worker. A task is a pure function of its cases, which travel with it."""

import threading
import time
from collections.abc import Collection
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cutcard.jobs.executors.threads import BatchSolver
from cutcard.jobs.version import __version__
from cutcard.solver.core.backends import Backend, select_backend
from cutcard.solver.core.columns import Columns
from cutcard.solver.core.errors import BackendError
from cutcard.solver.games import GAMES
from cutcard.storage.shards import Piece

_making = threading.Lock()


class Request(NamedTuple):
    game: str
    backend: str
    # Of the job, for each of the cluster's threads.
    seconds: float


def describe(request: Request) -> tuple[Backend, int]:
    """This worker's back end, without its GPU, and the groups that make a good batch for it."""
    solver = _solver(request)
    return replace(solver.backend, gpu=None), solver.groups_per_batch


def solve(
    version: str, request: Request, outputs: Collection[str], batches: list[tuple[np.ndarray, Columns]]
) -> tuple[list[Piece], float]:
    """The results, and the seconds that they took."""
    from distributed import get_worker

    try:
        if version != __version__:  # it may have joined after the first check
            raise BackendError(f"it has cutcard {__version__}, not {version}. Install the same version everywhere.")
        solver = _solver(request)
    except BackendError as error:
        raise BackendError(f"the worker {get_worker().name}: {error}") from None
    started = time.perf_counter()
    pieces = [piece for rows, cases in batches for piece in solver.pieces(rows, cases, outputs)]
    return pieces, time.perf_counter() - started


def _solver(request: Request) -> BatchSolver:
    with _making:
        return _shared_solver(request)


@lru_cache(maxsize=8)
def _shared_solver(request: Request) -> BatchSolver:
    """Dask gives each of a worker's threads a task, so a task takes only its own."""
    game = GAMES[request.game]
    return BatchSolver(game, select_backend(request.backend, 1, game.gpu_use, lambda: request.seconds))
