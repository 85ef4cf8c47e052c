"""The `cutcard` command. Each subcommand imports what it needs, so that help is quick."""

import _thread
import atexit
import gc
import pkgutil
import signal
import sys
import threading
import warnings
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

import typer

from cutcard import _games
from cutcard._commands import results
from cutcard._commands.options import FAILED, BackendOption, ResultArgument, exit_status
from cutcard._commands.overview import Overview
from cutcard.jobs.examples import example_names, example_text
from cutcard.jobs.version import __version__
from cutcard.solver.core.errors import InputError
from cutcard.solver.core.notices import on_compiling

app = typer.Typer(
    cls=Overview, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)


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
    """Exact expected values of card games, in batches.

    Each command has its own help, as in: cutcard counting --help
    """


@app.command()
def run(
    job: Annotated[Path, typer.Argument(metavar="JOB.toml", help="The job file.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="OUT.h5", help="The result file.")] = None,
    backend: BackendOption = "auto",
    threads: Annotated[
        int | None,
        typer.Option(metavar="N", help="The number of threads of each worker. By default all cores are used."),
    ] = None,
    workers: Annotated[
        int | None, typer.Option(metavar="N", help="Start this many worker processes on this machine.")
    ] = None,
    gpus: Annotated[
        str | None,
        typer.Option(metavar="all|0,2", help="Start a worker for each GPU (all), or for each of these (0,2)."),
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Use the workers of the Dask scheduler at this address.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check the job, and estimate its size and time.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace a file that is not this job's result.")] = False,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Print only errors and cautions.")] = False,
) -> None:
    """Solve every case of a job into an HDF5 file. The same command continues a run that was stopped."""
    from cutcard._commands.run import print_estimate, run_with_messages
    from cutcard.jobs.executors.select import Where
    from cutcard.jobs.spec.job_file import read_job

    with exit_status(output, resumes=not dry_run):
        where = Where(backend, threads, workers, gpus, scheduler)
        if dry_run:
            print_estimate(read_job(job), output, where, force)
        elif output is None:
            raise InputError("name the result file with -o or --output.")
        else:
            run_with_messages(read_job(job), output, where, force, quiet)


@app.command()
def status(output: ResultArgument) -> None:
    """Show how far a run is."""
    from cutcard._commands.run import print_status

    with exit_status():
        print_status(output)


@app.command()
def doctor() -> None:
    """Say which back ends work here, and check each against NumPy."""
    from cutcard._commands.doctor import findings

    faults = 0
    with exit_status():
        for finding in findings():
            print(finding.text, flush=True)
            faults += finding.is_fault
    raise typer.Exit(FAILED if faults else 0)


@app.command()
def example(
    name: Annotated[str, typer.Argument(metavar="NAME", help=f"One of: {', '.join(example_names())}.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="The file to write. By default it is NAME.toml."),
    ] = None,
) -> None:
    """Write an example job to start from."""
    path = output or Path(f"{name}.toml")
    with exit_status(path):
        text = example_text(name)
        try:
            with path.open("x", encoding="utf-8") as file:
                file.write(text)
        except (FileExistsError, FileNotFoundError, NotADirectoryError, PermissionError) as error:
            raise InputError(f"{path}: cannot be created ({error.strerror}). Choose another name with -o.") from error
        print(f"Wrote {path}. Solve it with: cutcard run {path} -o {path.with_suffix('.h5')}", file=sys.stderr)


results.register(app)
for _game in pkgutil.iter_modules(_games.__path__):
    if find_spec(_name := f"cutcard._games.{_game.name}.commands"):
        import_module(_name).register(app)


def main() -> None:
    # A scheduler's request to stop cleans up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Collecting Numba's objects at exit takes a quarter of a second, and frees nothing that exiting would not.
    atexit.register(gc.freeze)
    # The libraries make a million objects as they load, and next to no garbage.
    gc.set_threshold(1_000_000)
    warnings.showwarning = lambda message, *_, **__: _warn_once(str(message))
    on_compiling.append(lambda: print("Compiling for this machine; later runs will start at once.", file=sys.stderr))
    sys.unraisablehook = _interrupt_again
    try:
        app(prog_name="cutcard")
    finally:
        # The work is over, and Python's own tidying up would only print a traceback.
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, signal.SIG_IGN)


@cache
def _warn_once(message: str) -> None:
    print(f"cutcard: {message}", file=sys.stderr)


def _interrupt_again(unraisable: Any) -> None:
    """An interrupt that lands in a finaliser cannot be raised from there, and would be lost."""
    if unraisable.exc_type is KeyboardInterrupt:
        threading.Timer(0.01, _thread.interrupt_main, [signal.SIGTERM]).start()
    else:
        sys.__unraisablehook__(unraisable)
