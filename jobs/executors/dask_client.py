"""Solving batches on Dask workers, which need share no disk with the client."""

import pkgutil
import queue
from collections import Counter
from collections.abc import Generator, Iterator
from dataclasses import replace
from typing import Any

import distributed
import numpy as np

from cutcard.jobs.executors import dask_worker
from cutcard.jobs.executors.threads import TICK_SECONDS
from cutcard.jobs.run.batches import MAX_BATCH_CASES
from cutcard.jobs.spec.job import Job
from cutcard.jobs.version import __version__
from cutcard.solver.core.errors import BackendError, ClusterError
from cutcard.solver.core.game import Game
from cutcard.storage.shards import Piece

# Long beside Dask's cost for a task, and short enough that a killed worker loses little.
_SECONDS_PER_TASK = 0.7
_WAIT_FOR_WORKERS_SECONDS = 3600


class Workers:
    def __init__(
        self, client: distributed.Client, game: Game, backend: str, thread_seconds: float, passed_over: tuple[str, ...]
    ) -> None:
        """With `auto`, each worker chooses for itself, by its share of the job's `thread_seconds`."""
        self._client = client
        try:
            client.wait_for_workers(1, _WAIT_FOR_WORKERS_SECONDS)
        except TimeoutError:
            raise ClusterError(f"no worker joined {client.scheduler.address} in an hour. Start some.") from None
        self._check_versions()
        threads = sum(client.nthreads().values())
        self._request = dask_worker.Request(game.name, backend, thread_seconds / threads)
        found = list(self._ask(dask_worker.describe, self._request).values())
        self.groups_per_batch = max(groups for _, groups in found)
        self.backend = replace(found[0][0], threads=threads, passed_over=passed_over or found[0][0].passed_over)
        kinds = Counter(f"{each.name} on {each.device}" for each, _ in found)
        self.description = ", ".join(f"{count} worker{'s' * (count > 1)} ({kind})" for kind, count in kinds.items())

    def solve(self, job: Job, batches: Iterator[np.ndarray], cases: int) -> Generator[Piece | None, None, None]:
        finished: queue.SimpleQueue[distributed.Future] = queue.SimpleQueue()
        running: dict[distributed.Future, int] = {}
        unsent, cases_per_task, threads = cases, 1.0, self.backend.threads
        try:
            while unsent or running:
                # Two for each thread, so that none waits for the client.
                while unsent and len(running) < 2 * threads:
                    rows = _take(batches, min(cases_per_task, MAX_BATCH_CASES, unsent / (2 * threads)))
                    arguments = __version__, self._request, job.outputs
                    task = [(each, job.cases(each)) for each in rows]
                    future = self._client.submit(dask_worker.solve, *arguments, task, pure=False)
                    future.add_done_callback(finished.put)
                    running[future] = sum(map(len, rows))
                    unsent -= running[future]
                try:
                    future = finished.get(timeout=TICK_SECONDS)
                except queue.Empty:
                    yield None
                else:
                    pieces, seconds = self._result(future)
                    count = running.pop(future)
                    cases_per_task = count * min(_SECONDS_PER_TASK / seconds, 4)
                    future.release()
                    yield from pieces
                threads = max(self._threads(), 1)
        finally:
            for future in running:
                future.release()

    def _threads(self) -> int:
        try:
            return sum(self._client.nthreads().values())
        except (OSError, AttributeError, RuntimeError) as error:
            raise ClusterError(f"the scheduler was lost ({error}).") from error

    def _result(self, future: distributed.Future) -> tuple[list[Piece], float]:
        try:
            return future.result()
        except distributed.KilledWorker as error:
            raise ClusterError(
                "several workers died on one batch, perhaps for lack of memory. See their logs."
            ) from error
        except (distributed.CancelledError, OSError) as error:
            raise ClusterError(f"the cluster dropped a batch ({' '.join(str(error).split())}).") from error
        except ImportError as error:
            raise BackendError(f"{error}. Install cutcard {__version__} on the scheduler and every worker.") from error

    def _ask(self, function: Any, *arguments: Any) -> dict[str, Any]:
        """Every worker's answer, by its name and address."""
        answers = self._client.run(function, *arguments, on_error="return")
        workers = self._client.scheduler_info(n_workers=-1)["workers"]
        named = {f"{workers.get(address, {}).get('name', '')} at {address}": each for address, each in answers.items()}
        for name, answer in named.items():
            if isinstance(answer, ImportError):
                raise BackendError(f"the worker {name} cannot import cutcard ({answer}). Install {__version__} there.")
            if isinstance(answer, Exception):
                raise BackendError(f"the worker {name}: {answer}")
        return named

    def _check_versions(self) -> None:
        # Asked through the standard library, because another version may lack any function of ours.
        for name, version in self._ask(pkgutil.resolve_name, "cutcard:__version__").items():
            if version != __version__:
                raise BackendError(f"the worker {name} has cutcard {version}, not {__version__}. Install the same one.")


def _take(batches: Iterator[np.ndarray], cases: float) -> list[np.ndarray]:
    taken = []
    for rows in batches:
        taken.append(rows)
        if (cases := cases - len(rows)) <= 0:
            break
    return taken
