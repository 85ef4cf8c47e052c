"""The `cutcard` command. Each subcommand imports what it needs, so that help is quick."""

import _thread
import atexit
import gc
import signal
import sys
import threading
import warnings
from pathlib import Path
from typing import Annotated, Any

import typer

from cutcard._commands.options import (
    FAILED,
    BackendOption,
    ForceOption,
    PartialOption,
    ResultArgument,
    SortOption,
    WhereOption,
    exit_status,
)
from cutcard.jobs.examples import example_names, example_text
from cutcard.jobs.version import __version__
from cutcard.solver.core.errors import InputError
from cutcard.solver.core.notices import on_compiling

_START_UP_SECONDS = 2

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
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="OUT.h5", help="The result file.")] = None,
    backend: BackendOption = "auto",
    threads: Annotated[int | None, typer.Option(metavar="N", help="For each worker; by default, all cores.")] = None,
    workers: Annotated[int | None, typer.Option(metavar="N", help="Start so many worker processes here.")] = None,
    gpus: Annotated[str | None, typer.Option(metavar="all|0,2", help="Start a worker for each of these GPUs.")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Use this Dask cluster.")] = None,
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
def show(
    results: ResultArgument,
    where: WhereOption = None,
    sort: SortOption = None,
    table: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="cases, worth, split, chart, diff, policy, distribution, strategy, or a result."
        ),
    ] = None,
    result: Annotated[str | None, typer.Option(metavar="NAME", help="For worth: the result to compare.")] = None,
    line: Annotated[str, typer.Option(help='For strategy: the play so far, as in "bet 30, call, 7d".')] = "",
    wealth: Annotated[float | None, typer.Option(help="For policy, with chips. By default the bankroll.")] = None,
    limit: Annotated[int, typer.Option(min=0, help="The most rows of a list; 0 for all.")] = 40,
    partial: PartialOption = False,
) -> None:
    """Say what a result file holds, or print its cases or one of its tables."""
    from cutcard._results import views

    with exit_status():
        tables = _chosen(results, partial, where, sort)
        if table or where or sort:
            views.print_view(tables, table or "cases", views.Options(limit, line, wealth, result))
        else:
            views.print_summary(results, tables)


@app.command()
def export(
    results: ResultArgument,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="Ending in .csv, .parquet or .xlsx.")],
    result: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this result, with a row for each cell.")
    ] = None,
    where: WhereOption = None,
    sort: SortOption = None,
    partial: PartialOption = False,
    force: ForceOption = False,
) -> None:
    """Write results as CSV, Parquet or a workbook, with a row for each case."""
    from cutcard._results.export import export

    with exit_status(output):
        export(_chosen(results, partial, where, sort), output, result=result, force=force)


@app.command()
def plot(
    results: ResultArgument,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="Ending in .png, .svg or .pdf.")],
    kind: Annotated[str, typer.Option(help="sweep, split, chart, policy, distribution, range or count.")] = "sweep",
    where: WhereOption = None,
    result: Annotated[str | None, typer.Option(metavar="NAME", help="For sweep: the result to plot.")] = None,
    x: Annotated[str | None, typer.Option("--x", metavar="KEY", help="For sweep: the parameter across.")] = None,
    by: Annotated[str | None, typer.Option(metavar="KEY", help="For sweep: a line for each of its values.")] = None,
    line: Annotated[str | None, typer.Option(help="For range: the play so far.")] = None,
    wealth: Annotated[float | None, typer.Option(help="For policy, with chips.")] = None,
    system: Annotated[str | None, typer.Option(help="For count: the counting system.")] = None,
    partial: PartialOption = False,
    force: ForceOption = False,
) -> None:
    """Draw a result against swept parameters, or one case's grid, chart, policy or range."""
    from cutcard._results.export import check_target
    from cutcard._results.plots import plot

    with exit_status(output):
        if output.suffix.lower() not in (".png", ".svg", ".pdf"):
            raise InputError(f"{output}: the name must end in .png, .svg or .pdf.")
        check_target(output, force)
        options = {"result": result, "x": x, "by": by, "line": line, "wealth": wealth, "system": system}
        given = {name: value for name, value in options.items() if value is not None}
        plot(_chosen(results, partial, where), kind, **given).savefig(output)


@app.command()
def count(
    results: ResultArgument,
    system: Annotated[str, typer.Option(help='Hi-Lo, KO, "Hi-Opt II", Zen, or ten tags from A to T.')] = "Hi-Lo",
    where: WhereOption = None,
    partial: PartialOption = False,
) -> None:
    """Advantage and frequency by true count, from a file of sampled shoes."""
    from cutcard._results.views import print_counts

    with exit_status():
        print_counts(_chosen(results, partial, where), system)


def _chosen(results: Path, partial: bool, where: list[str] | None, sort: str | None = None) -> Any:
    from cutcard._api import load
    from cutcard._results.selection import selected

    return selected(load(results, partial=partial), where or [], sort)


def _add_question(name: str, words: str) -> None:
    settings = {"allow_extra_args": True, "ignore_unknown_options": True}

    @app.command(name, help=words, add_help_option=False, context_settings=settings)
    def question(context: typer.Context) -> None:
        from cutcard._commands.ask import ask

        ask(name, context.args)


_add_question("blackjack", "The house edge and a strategy chart, or the value of one hand.")
_add_question("bankroll", "The best way to bet on the colours of a deck.")
_add_question("poker", "The value of a postflop spot, and how to play it.")
_add_question("barrel", "The barreling game in closed form.")
_add_question("compare", "Check another engine's blackjack values, and find its conventions.")


@app.command()
def example(
    name: Annotated[str, typer.Argument(metavar="NAME", help=f"One of: {', '.join(example_names())}.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="By default NAME.toml.")] = None,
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


def main() -> None:
    # A scheduler's request to stop cleans up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Collecting Numba's objects at exit takes a quarter of a second, and frees nothing that exiting would not.
    atexit.register(gc.freeze)
    # Nor would collecting while the libraries load, which takes a tenth of a short run.
    gc.disable()
    collect_again = threading.Timer(_START_UP_SECONDS, gc.enable)
    collect_again.daemon = True
    collect_again.start()
    warnings.showwarning = lambda message, *_, **__: print(f"cutcard: {message}", file=sys.stderr)
    on_compiling.append(lambda: print("Compiling for this machine; later runs will start at once.", file=sys.stderr))
    sys.unraisablehook = _interrupt_again
    try:
        app(prog_name="cutcard")
    finally:
        # The work is over, and Python's own tidying up would only print a traceback.
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, signal.SIG_IGN)


def _interrupt_again(unraisable: Any) -> None:
    """An interrupt that lands in a finaliser cannot be raised from there, and would be lost."""
    if unraisable.exc_type is KeyboardInterrupt:
        threading.Timer(0.01, _thread.interrupt_main, [signal.SIGTERM]).start()
    else:
        sys.__unraisablehook__(unraisable)
