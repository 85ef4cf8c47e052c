"""What the commands `run` and `status` say."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cutcard._api import status
from cutcard.jobs.executors.select import Where
from cutcard.jobs.executors.threads import Workforce
from cutcard.jobs.run.estimate import estimate
from cutcard.jobs.run.runner import Progress, run_job
from cutcard.jobs.spec.job import Job
from cutcard.solver.core.errors import InputError
from cutcard.solver.core.notices import on_compiling


def run_with_messages(job: Job, output: Path, where: Where, force: bool, quiet: bool) -> None:
    logging.disable(logging.ERROR)  # Dask logs a traceback for what comes here as a ClusterError
    if quiet:
        on_compiling.clear()
        summary = run_job(job, output, where, force)
    else:
        with _progress_bar() as progress:
            summary = run_job(job, output, where, force, progress, _announce)
        solved = summary.cases - summary.resumed
        _say(
            f"Solved {_count(solved, 'case')} in {_duration(summary.seconds)} "
            f"({solved / summary.seconds:,.1f} a second). Wrote {output} ({_size(output.stat().st_size)})."
        )
    for caution in summary.cautions:
        _say(f"cutcard: {caution}")


def print_estimate(job: Job, output: Path | None, where: Where, force: bool) -> None:
    if where.scheduler is not None or where.gpus is not None:
        raise InputError("a dry run times one device of this machine. Leave out --scheduler and --gpus, and divide.")
    found = estimate(job, output, where, force)
    print(f"cases: {found.cases:,}" + f", of which {found.done:,} are already solved" * bool(found.done))
    print(f"distinct work: {_count(found.distinct, 'group')} of cases that share it")
    print(f"file size: about {_size(found.file_bytes)}")
    print(
        f"time: {'over' if found.at_least else 'about'} {_duration(found.seconds)}, "
        f"with the {found.backend} back end on {found.device}, {_count(found.threads, 'thread')}"
    )


def print_status(output: Path) -> None:
    found = status(output)
    share = f"{found.done:,} of {_count(found.cases, 'case')} ({100 * found.done // max(found.cases, 1)}%)"
    advice = " The same command continues it." * (found.state == "stopped")
    print(f"{output}: {found.state}, {share if found.cases else 'reading its job'}.{advice}")


def _announce(workforce: Workforce) -> None:
    _say(f"Solving with {workforce.description}.")
    for reason in workforce.backend.passed_over:
        _say(f"  Not {reason}.")


@contextmanager
def _progress_bar() -> Iterator[Progress]:
    """Shows nothing until the work starts, so that a refused job prints only its error."""
    from rich import console, progress

    columns = progress.BarColumn(), progress.MofNCompleteColumn(), "cases", progress.TimeElapsedColumn()
    bar = progress.Progress(*columns, progress.TimeRemainingColumn(), console=console.Console(stderr=True))

    def show(done: int, total: int) -> None:
        if bar.task_ids:
            bar.update(bar.task_ids[0], completed=done)
            return
        if done:
            _say(f"Continuing: {done:,} of {total:,} cases are already solved.")
        bar.add_task("", total=total, completed=done)
        bar.start()

    try:
        yield show
    finally:
        if bar.live.is_started:
            bar.stop()


def _say(message: str) -> None:
    print(message, file=sys.stderr)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _size(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.1f} MB"


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:,.1f} h"
