"""The `cutcard` command."""

import atexit
import gc
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from jobs.examples import example_names, example_text
from jobs.job_file import read_job
from jobs.runner import run_job
from jobs.version import __version__
from solver.backends import BACKEND_NAMES, select_backend
from solver.errors import InputError

FAILED, WRONG_INPUT, INTERRUPTED = 1, 2, 130

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"cutcard {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Exact expected values of card games, in batches."""


@app.command()
def run(
    job: Annotated[Path, typer.Argument(metavar="JOB.toml", help="The job file.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.h5", help="The result file.")],
    backend: Annotated[str, typer.Option(metavar="|".join(BACKEND_NAMES), help="Where to solve.")] = "auto",
    threads: Annotated[int | None, typer.Option(metavar="N", help="By default, one for each core.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace a file that is not this job's result.")] = False,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Print only errors and cautions.")] = False,
) -> None:
    """Solve every case of a job into an HDF5 file."""
    with _exit_status(output):
        checked = read_job(job)
        chosen = select_backend(backend, threads, checked.game.open_gpu)
        if quiet:
            summary = run_job(checked, output, chosen, force)
        else:
            from cutcard._progress import closing_summary, progress_bar

            with progress_bar(chosen) as progress:
                summary = run_job(checked, output, chosen, force, progress)
            print(closing_summary(summary), file=sys.stderr)
        for caution in summary.cautions:
            print(f"cutcard: {caution}", file=sys.stderr)


@app.command()
def example(
    name: Annotated[str, typer.Argument(metavar="NAME", help=f"One of: {', '.join(example_names())}.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="By default NAME.toml.")] = None,
) -> None:
    """Write an example job to start from."""
    path = output or Path(f"{name}.toml")
    with _exit_status(path):
        text = example_text(name)
        try:
            with path.open("x", encoding="utf-8") as file:
                file.write(text)
        except (FileExistsError, FileNotFoundError, NotADirectoryError, PermissionError) as error:
            raise InputError(f"{path}: cannot be created ({error.strerror}). Choose another name with -o.") from error
        print(f"Wrote {path}. Solve it with: cutcard run {path} -o {path.with_suffix('.h5')}", file=sys.stderr)


@contextmanager
def _exit_status(output: Path) -> Iterator[None]:
    """Turn what is no bug of ours into a message and an exit status."""

    def stop(status: int, message: str) -> NoReturn:
        print(f"cutcard: {message}", file=sys.stderr)
        raise typer.Exit(status)

    try:
        yield
    except InputError as error:
        stop(WRONG_INPUT, str(error))
    except KeyboardInterrupt:
        stop(INTERRUPTED, f"interrupted. {output} is as it was.")
    except MemoryError as error:
        stop(FAILED, f"out of memory: {error}. Free some, or use fewer threads. {output} is as it was.")
    except OSError as error:
        stop(FAILED, f"{output} could not be written, and is as it was: {error}")


def main() -> None:
    # A scheduler's request to stop cleans up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Collecting Numba's objects at exit takes a quarter of a second, and frees nothing that exiting would not.
    atexit.register(gc.freeze)
    app(prog_name="cutcard")
