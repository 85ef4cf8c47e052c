"""Checks on where a result goes, made before any work."""

import os
import shutil
from pathlib import Path

from jobs.job import Job
from solver.errors import InputError
from storage.layout import ResultFileError
from storage.reader import read_attributes


def check_destination(job: Job, output: Path, needed_bytes: int, force: bool) -> Path:
    """The file to write: `output`, or what it links to."""
    target = Path(os.path.realpath(output))
    if not target.parent.is_dir():
        raise InputError(f"{output}: the folder {target.parent} does not exist. Create it, or write elsewhere.")
    if not os.access(target.parent, os.W_OK | os.X_OK):
        raise InputError(f"{output}: the folder {target.parent} is not writable. Write elsewhere.")
    if target.exists():
        if not target.is_file():
            raise InputError(f"{output}: this is not a plain file. Give the result file a name, such as results.h5.")
        if any(source and target.samefile(source) for source in (job.path, job.listed.path)):
            raise InputError(f"{output}: this is the job's own input. Give the result another name.")
        if not force:
            _check_same_job(job, output)
    if needed_bytes > (free := shutil.disk_usage(target.parent).free):
        raise InputError(
            f"{output}: the result takes about {needed_bytes / 1e6:,.1f} MB, and the disk has {free / 1e6:,.1f} MB "
            "free. Ask for fewer outputs or cases, or write to another disk."
        )
    return target


def _check_same_job(job: Job, output: Path) -> None:
    fix = "Choose another name, or replace it with --force (force=True in Python)."
    try:
        fingerprint = read_attributes(output).get("job_fingerprint")
    except ResultFileError as error:
        raise InputError(
            f"{output}: this file exists, and is not a result that this cutcard can read. {fix}"
        ) from error
    if fingerprint != job.fingerprint():
        raise InputError(f"{output}: this file holds the result of another job. {fix}")
