"""The public functions."""

import os
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cutcard.jobs.executors.select import Where
from cutcard.jobs.run.checkpoint import Status, status_of, write_partial
from cutcard.jobs.run.estimate import Estimate, estimate
from cutcard.jobs.run.runner import Progress, RunSummary, run_job
from cutcard.jobs.spec.job import Job
from cutcard.jobs.spec.job_file import job_from_dict, one_case_job, read_job
from cutcard.jobs.spec.schema import caution_messages, count_cautions, groups_of, provenance, solved_by, tables_of
from cutcard.solver.core.backends import select_backend
from cutcard.solver.core.errors import InputError, as_path
from cutcard.storage.in_memory import one_case_dataset
from cutcard.storage.reader import open_dataset
from cutcard.storage.work_folder import job_folders

if TYPE_CHECKING:
    import xarray

JobSource = str | os.PathLike[str] | Mapping[str, Any]


def solve(
    game: str,
    *,
    outputs: Sequence[str] | None = None,
    backend: str = "auto",
    threads: int | None = None,
    **parameters: Any,
) -> "xarray.Dataset":
    """Solve one case, given by the parameters that a job file takes.

    Returns what `load` would for that case, without the `case` axis. Raises InputError for a wrong key or value.
    """
    job = one_case_job(game, parameters, outputs)
    (case,) = job.chunks(check_size=True)
    chosen = select_backend(
        backend, threads, job.game.gpu_use_for(job.outputs), lambda: job.game.work(case, job.outputs)
    )
    try:
        ((_, results),) = job.game.solver(chosen).solve(case, job.outputs)
    finally:
        chosen.release()
    _warn(caution_messages(job, count_cautions(job, results)))
    attributes = provenance(job, chosen.name, chosen.device)
    return one_case_dataset(tables_of(job), groups_of(job), case | results | solved_by(chosen, 1), attributes)


def run(
    job: JobSource,
    output: str | os.PathLike[str],
    *,
    backend: str = "auto",
    threads: int | None = None,
    force: bool = False,
    progress: Progress | None = None,
    workers: int | None = None,
    gpus: str | Sequence[int] | None = None,
    scheduler: str | None = None,
) -> RunSummary:
    """Solve a job, from a TOML file or a dict of the same shape, into the HDF5 file `output`.

    The file appears whole or not at all, and a run that was stopped continues. A file that is not this job's result
    is replaced only with `force`. `progress(done, total)` is called as cases finish. `workers`, `gpus` or `scheduler`
    spreads the work over Dask. Raises InputError before any work starts.
    """
    summary = run_job(
        _read(job), as_path(output, "output"), Where(backend, threads, workers, gpus, scheduler), force, progress
    )
    _warn(summary.cautions)
    return summary


def dry_run(
    job: JobSource, output: str | os.PathLike[str] | None = None, *, backend: str = "auto", threads: int | None = None
) -> Estimate:
    """Check a job and estimate its size and time, from a short trial. Nothing is written."""
    return estimate(_read(job), as_path(output, "output") if output else None, Where(backend, threads))


def status(path: str | os.PathLike[str]) -> Status:
    """How far the latest run aimed at this result file is."""
    return status_of(as_path(path, "path"))


def load(path: str | os.PathLike[str], *, partial: bool = False) -> "xarray.Dataset":
    """Open a result file. Results are variables and parameters are coordinates; both are read as they are used.

    With `partial`, an unfinished run gives the cases that it has saved, under their numbers in the job.
    """
    path = as_path(path, "path")
    if partial and job_folders(path):
        snapshot = Path(tempfile.mkdtemp(dir=_snapshots().name), path.name)
        # The run may finish, and take its shards away, while they are read.
        with suppress(FileNotFoundError):
            path = snapshot if write_partial(path, snapshot) else path
    if not path.exists() and job_folders(path):
        raise InputError(
            f"{path}: its run is not finished. Run the job again, "
            "or read what is done with --partial (partial=True in Python)."
        )
    return open_dataset(path)


@cache
def _snapshots() -> tempfile.TemporaryDirectory:
    """Datasets that are derived from one outlive it and still read its file, so these last until Python exits."""
    return tempfile.TemporaryDirectory(prefix="cutcard-", ignore_cleanup_errors=True)


def _read(job: JobSource) -> Job:
    return job_from_dict(job) if isinstance(job, Mapping) else read_job(as_path(job, "job"))


def _warn(cautions: Sequence[str]) -> None:
    for caution in cautions:
        warnings.warn(caution, stacklevel=3)
