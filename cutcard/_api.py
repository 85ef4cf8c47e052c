"""The public functions."""

import os
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jobs.job_file import job_from_dict, one_case_job, read_job
from jobs.runner import Progress, RunSummary, run_job
from jobs.schema import caution_messages, count_cautions, groups_of, provenance, tables_of
from solver.backends import select_backend
from solver.errors import InputError
from storage.layout import ResultFileError
from storage.reader import one_case_dataset, open_dataset

if TYPE_CHECKING:
    import xarray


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
    chosen = select_backend(backend, threads, job.game.open_gpu)
    ((_, results),) = job.game.solver(chosen).solve(case, job.outputs)
    _warn(caution_messages(job, count_cautions(job, results)))
    return one_case_dataset(tables_of(job), groups_of(job), case | results, provenance(job, chosen))


def run(
    job: str | os.PathLike[str] | Mapping[str, Any],
    output: str | os.PathLike[str],
    *,
    backend: str = "auto",
    threads: int | None = None,
    force: bool = False,
    progress: Progress | None = None,
) -> RunSummary:
    """Solve a job, from a TOML file or a dict of the same shape, into the HDF5 file `output`.

    The file appears whole or not at all. One that is not this job's result is replaced only with `force`.
    `progress(done, total)` is called as cases finish, from any thread. Raises InputError before any work starts.
    """
    checked = job_from_dict(job) if isinstance(job, Mapping) else read_job(Path(job))
    summary = run_job(checked, Path(output), select_backend(backend, threads, checked.game.open_gpu), force, progress)
    _warn(summary.cautions)
    return summary


def load(path: str | os.PathLike[str]) -> "xarray.Dataset":
    """Open a result file. Results are variables and parameters are coordinates; both are read as they are used."""
    try:
        return open_dataset(Path(path))
    except ResultFileError as error:
        raise InputError(str(error)) from error


def _warn(cautions: Sequence[str]) -> None:
    for caution in cautions:
        warnings.warn(caution, stacklevel=3)
