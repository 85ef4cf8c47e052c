"""What a run shows on standard error."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn, TimeRemainingColumn

from jobs import runner
from solver.backends import Backend


@contextmanager
def progress_bar(backend: Backend) -> Iterator[runner.Progress]:
    """Shows nothing until the work starts, so that a refused job prints only its error."""
    console = Console(stderr=True)
    bar = Progress(
        BarColumn(), MofNCompleteColumn(), "cases", TimeElapsedColumn(), TimeRemainingColumn(), console=console
    )
    task = bar.add_task("", start=False)

    def show(done: int, total: int) -> None:
        bar.update(task, completed=done, total=total)
        if done == 0:
            lines = [
                f"Solving with the {backend.name} back end on {backend.device}, {_count(backend.threads, 'thread')}."
            ]
            console.out(*lines, *(f"  Not {reason}." for reason in backend.passed_over), sep="\n", highlight=False)
            bar.start_task(task)
            bar.start()

    try:
        yield show
    finally:
        if bar.live.is_started:
            bar.stop()


def closing_summary(summary: runner.RunSummary) -> str:
    megabytes = summary.path.stat().st_size / 1e6
    return (
        f"Solved {_count(summary.cases, 'case')} in {summary.seconds:,.1f} s "
        f"({summary.cases / summary.seconds:,.1f} a second). Wrote {summary.path} ({megabytes:,.1f} MB)."
    )


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
