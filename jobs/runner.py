"""Running a job: batches on a pool of threads, each writing its own rows."""

import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from jobs.batches import plan_batches
from jobs.destination import check_destination
from jobs.job import Job
from jobs.schema import caution_messages, count_cautions, groups_of, provenance, tables_of
from solver.backends import Backend
from storage.layout import estimate_bytes
from storage.writer import writing

# Called with the cases done and the cases in all: once when the work starts, and then from any thread.
Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class RunSummary:
    """What a finished run did."""

    path: Path
    cases: int
    seconds: float
    backend: str
    device: str
    threads: int
    # What the user should know about the results.
    cautions: tuple[str, ...] = ()


def run_job(job: Job, output: Path, backend: Backend, force: bool, progress: Progress | None = None) -> RunSummary:
    started = time.perf_counter()
    tables, total = tables_of(job), job.case_count
    target = check_destination(job, output, estimate_bytes(tables, total), force)
    solver = job.game.solver(backend)
    batches = plan_batches(job, solver.groups_per_batch)
    attributes = provenance(job, backend) | {"job": job.text, "job_fingerprint": job.fingerprint()}

    done, counting, stopping = 0, threading.Lock(), threading.Event()
    cautions: Counter[str] = Counter()

    def count(cases: int) -> None:
        nonlocal done
        with counting:
            done += cases
            if progress:
                progress(done, total)

    def solve(rows: np.ndarray) -> None:
        for indices, results in solver.solve(job.cases(rows), job.outputs):
            if stopping.is_set():
                return
            writer.write(rows[indices], results)
            with counting:
                cautions.update(count_cautions(job, results))
            count(len(indices))

    with writing(target, tables, total, attributes, job.chunks(), groups_of(job)) as writer:
        count(0)
        pool = ThreadPoolExecutor(backend.threads)
        try:
            for finished in as_completed([pool.submit(solve, rows) for rows in batches]):
                finished.result()
        finally:
            stopping.set()
            pool.shutdown(cancel_futures=True)
    seconds, messages = time.perf_counter() - started, caution_messages(job, cautions)
    return RunSummary(output, total, seconds, backend.name, backend.device, backend.threads, messages)
