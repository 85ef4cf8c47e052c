"""Checks on where a result goes, made before any work."""

import os
import shutil
from pathlib import Path

from cutcard.jobs.run.checkpoint import job_folder
from cutcard.jobs.spec.job import Job
from cutcard.jobs.spec.schema import groups_of, result_bytes, tables_of
from cutcard.solver.core.errors import InputError
from cutcard.storage.checksums import is_as_written
from cutcard.storage.layout import estimate_bytes
from cutcard.storage.reader import read_attributes
from cutcard.storage.work_folder import work_folder

_CASES_SIZED = 32


def check_destination(job: Job, output: Path, force: bool) -> Path:
    """The file to write: `output`, or what it links to."""
    target = Path(os.path.realpath(output))
    if not target.parent.is_dir():
        raise InputError(f"{output}: the folder {target.parent} does not exist. Create it, or write elsewhere.")
    if not os.access(target.parent, os.W_OK | os.X_OK):
        raise InputError(f"{output}: the folder {target.parent} is not writable. Write elsewhere.")
    if target.exists():
        if not target.is_file():
            raise InputError(f"{output}: this is not a plain file. Give the result file a name, such as results.h5.")
        if any(
            each and each.exists() and target.samefile(each) for each in (job.path, job.listed.path, *job.named_files)
        ):
            raise InputError(f"{output}: this is the job's own input. Give the result another name.")
        if not force:
            _check_same_job(job, output)
    if work_folder(output).exists() and not work_folder(output).is_dir():
        raise InputError(
            f"{work_folder(output)}: a run needs this name for its saved work. Move it, or write elsewhere."
        )
    return target


def file_bytes(job: Job) -> int:
    return estimate_bytes(tables_of(job), job.case_count) + _ragged_bytes(job)


def check_space(job: Job, output: Path) -> None:
    """Results are on the disk twice at the end, in the shards and in the file; those of varying size three times."""
    saved = sum(path.stat().st_size for path in job_folder(job, output).glob("*") if path.is_file())
    size, shards = file_bytes(job), job.case_count * (result_bytes(job) + 4) + 2 * _ragged_bytes(job)
    if (needed := size + shards - saved) > (free := shutil.disk_usage(work_folder(output).parent).free):
        raise InputError(
            f"{output}: the result takes about {size / 1e6:,.1f} MB, and {needed / 1e6:,.1f} MB while it is written. "
            f"The disk has {free / 1e6:,.1f} MB free. Ask for fewer outputs or cases, or write to another disk."
        )


def _ragged_bytes(job: Job) -> int:
    if not (wanted := groups_of(job)):
        return 0
    rows = job.sample(_CASES_SIZED)
    cases = job.cases(rows, check_size=True)
    return int(sum(result.size(cases) for result in wanted) * job.case_count / len(rows))


def _check_same_job(job: Job, output: Path) -> None:
    fix = "Choose another name, or replace it with --force (force=True in Python)."
    try:
        fingerprint = read_attributes(output).get("job_fingerprint")
    except InputError as error:
        raise InputError(
            f"{output}: this file exists, and is not a result that this cutcard can read. {fix}"
        ) from error
    if fingerprint != job.fingerprint:
        raise InputError(f"{output}: this file holds the result of another job. {fix}")
    if not is_as_written(output):
        raise InputError(f"{output}: another program has changed this result, and what it added would be lost. {fix}")
