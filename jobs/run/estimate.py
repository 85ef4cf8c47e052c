"""What a job would take, from its plan and a short trial."""

import math
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from cutcard.jobs.executors.select import Where, backend_here
from cutcard.jobs.executors.threads import BatchSolver
from cutcard.jobs.run.checkpoint import job_folder, shards_of
from cutcard.jobs.run.destination import check_destination, check_space, file_bytes
from cutcard.jobs.run.feed import SECONDS_PER_BATCH, Feed
from cutcard.jobs.run.schedule import schedule_of
from cutcard.jobs.spec.job import Job
from cutcard.solver.core.cancel import StoppedError, stoppable

_TRIAL_SECONDS, _LONGEST_TRIAL_SECONDS = 1.5, 15
_FILE_BYTES_PER_SECOND = 200e6
# This guess only sizes the batches of a trial.
_THREADS_FOR_A_GPU = 30


@dataclass(frozen=True)
class Estimate:
    """What a run would do."""

    cases: int
    # Groups of cases that share nearly all their work.
    distinct: int
    # Already solved by a stopped run.
    done: int
    file_bytes: int
    seconds: float
    # No batch finished within the trial, so `seconds` is only a lower bound.
    at_least: bool
    backend: str
    device: str
    threads: int


def estimate(job: Job, output: Path | None, where: Where, force: bool = False) -> Estimate:
    """Writes nothing, and refuses what a run would."""
    done = np.zeros(job.case_count, bool)
    job.check_some()
    if output:
        check_destination(job, output, force)
        check_space(job, output)
        done = shards_of(job, job_folder(job, output)).done(job.case_count)
    started = time.perf_counter()
    schedule = schedule_of(job)
    planning, size = time.perf_counter() - started, file_bytes(job)
    work = schedule.work(job)
    backend = backend_here(job.game, job.outputs, where, lambda: work)
    solver, feed = BatchSolver(job.game, backend), Feed(job, schedule.without(done))
    groups = min(solver.groups_per_batch, feed.most_groups_for(backend.threads))
    if backend.gpu:
        per_group = (work.host + work.kernels / _THREADS_FOR_A_GPU) / schedule.groups
        groups = min(groups, math.ceil(SECONDS_PER_BATCH / max(per_group, 1e-9)))
    batches = []
    while feed.groups_left:
        batches.append(feed.next_groups(groups))
    per_batch, at_least = _trial(feed, solver, batches) if batches else (0.0, False)
    backend.release()
    # Threads take turns on a GPU, and so gain only where most of the work stays on the host.
    side_by_side = 1 if backend.gpu and work.kernels > work.host else max(min(backend.threads, len(batches)), 1)
    seconds = planning + per_batch * len(batches) / side_by_side + size / _FILE_BYTES_PER_SECOND
    facts = job.case_count, schedule.groups, int(done.sum()), size
    return Estimate(*facts, seconds, at_least, backend.name, backend.device, backend.threads)


def _trial(feed: Feed, solver: BatchSolver, batches: list[range]) -> tuple[float, bool]:
    """Seconds for a batch, from a random few."""
    order = np.random.default_rng(0).permutation(len(batches)).tolist()
    first, stop = feed.rows_of(batches[order[0]]), threading.Event()
    timer = threading.Timer(_LONGEST_TRIAL_SECONDS, stop.set)
    timer.daemon = True
    timer.start()
    times: list[float] = []
    # The first turn, of one case, pays for compiling and is not counted.
    with suppress(StoppedError), stoppable(stop):
        for rows in chain([first[:1]], (feed.rows_of(batches[index]) for index in order)):
            started = time.perf_counter()
            list(solver.pieces(rows, feed.job.cases(rows), feed.job.outputs))
            times.append(time.perf_counter() - started)
            if sum(times[1:]) > _TRIAL_SECONDS:
                break
    timer.cancel()
    if len(times) > 1:
        return float(np.mean(times[1:])), False
    return (times[0], False) if times and len(first) == 1 else (time.perf_counter() - started, True)
