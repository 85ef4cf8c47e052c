"""What runs on a Dask worker. A task is a pure function of its cases, which travel with it."""

import threading
import time
from collections.abc import Collection
from functools import cache

import numpy as np

from cutcard.jobs.executors.threads import BatchSolver
from cutcard.jobs.version import __version__
from cutcard.solver.core.backends import Backend, select_backend
from cutcard.solver.core.errors import BackendError
from cutcard.solver.core.game import Columns
from cutcard.solver.games import GAMES
from cutcard.storage.shards import Piece

_making = threading.Lock()


def describe(game: str, backend: str) -> tuple[Backend, int]:
    """This worker's back end, without its GPU, and the groups that make a good batch for it."""
    solver = _solver(game, backend)
    return Backend(solver.backend.name, solver.backend.device, 1), solver.groups_per_batch


def solve(
    version: str, game: str, backend: str, outputs: Collection[str], batches: list[tuple[np.ndarray, Columns]]
) -> tuple[list[Piece], float]:
    """The results, and the seconds that they took."""
    from distributed import get_worker

    try:
        if version != __version__:  # it may have joined after the first check
            raise BackendError(f"it has cutcard {__version__}, not {version}. Install the same version everywhere.")
        solver = _solver(game, backend)
    except BackendError as error:
        raise BackendError(f"the worker {get_worker().name}: {error}") from None
    started = time.perf_counter()
    pieces = [piece for rows, cases in batches for piece in solver.pieces(rows, cases, outputs)]
    return pieces, time.perf_counter() - started


def _solver(game: str, backend: str) -> BatchSolver:
    with _making:
        return _shared_solver(game, backend)


@cache
def _shared_solver(game: str, backend: str) -> BatchSolver:
    """Dask gives each of a worker's threads a task, so a task takes only its own."""
    return BatchSolver(GAMES[game], select_backend(backend, 1, GAMES[game].open_gpu))
