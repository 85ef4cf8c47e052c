"""The commands `show`, `export` and `plot`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cutcard._commands.flags import given_flags, with_flags
from cutcard._commands.options import ForceOption, PartialOption, ResultArgument, SortOption, WhereOption, exit_status

if TYPE_CHECKING:
    from cutcard.solver.core.parameters import Parameter


def register(app: typer.Typer) -> None:
    app.command(cls=with_flags(lambda: {"Tables": _table_flags()}))(show)
    app.command(cls=with_flags(lambda: {"For some results": _export_flags()}))(export)
    app.command(cls=with_flags(lambda: {"Plots": _plot_flags()}))(plot)


def show(
    context: typer.Context,
    results: ResultArgument,
    where: WhereOption = None,
    sort: SortOption = None,
    result: Annotated[
        str | None, typer.Option(metavar="NAME", help="The result that the table worth compares.")
    ] = None,
    limit: Annotated[int, typer.Option(min=0, help="The most rows to print. With 0, all are printed.")] = 40,
    partial: PartialOption = False,
) -> None:
    """Say what a result file holds, or print its cases or one of its tables."""
    from cutcard._results import views
    from cutcard._results.selection import chosen_cases

    with exit_status():
        tables = chosen_cases(results, partial, where, sort)
        options = given_flags(context)
        if (table := options.pop("table", "")) or where or sort or options:
            views.print_view(tables, table or "cases", limit=limit, result=result, **options)
        else:
            views.print_summary(results, tables)


def export(
    context: typer.Context,
    results: ResultArgument,
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", metavar="FILE", help="The file to write. Its name ends in .csv, .parquet or .xlsx."
        ),
    ],
    result: Annotated[
        str | None, typer.Option(metavar="NAME", help="Write only this result, with a row for each of its cells.")
    ] = None,
    where: WhereOption = None,
    sort: SortOption = None,
    partial: PartialOption = False,
    force: ForceOption = False,
) -> None:
    """Write results as CSV, Parquet or a workbook, with a row for each case."""
    from cutcard._results.export import export
    from cutcard._results.selection import chosen_cases

    with exit_status(output):
        export(chosen_cases(results, partial, where, sort), output, result=result, force=force, **given_flags(context))


def plot(
    context: typer.Context,
    results: ResultArgument,
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="FILE", help="The file to write. Its name ends in .png, .svg or .pdf."),
    ],
    where: WhereOption = None,
    result: Annotated[str | None, typer.Option(metavar="NAME", help="The result that a sweep plots.")] = None,
    x: Annotated[
        str | None,
        typer.Option(
            "--x", metavar="KEY", help="What a sweep plots it against. For many shoes, that is the true count."
        ),
    ] = None,
    by: Annotated[
        str | None, typer.Option(metavar="KEY", help="Give each value of this key its own line or colour.")
    ] = None,
    partial: PartialOption = False,
    force: ForceOption = False,
) -> None:
    """Draw a result against swept parameters, or one of the game's own figures."""
    from cutcard._results.export import check_target
    from cutcard._results.plots import plot
    from cutcard._results.selection import chosen_cases
    from cutcard.storage.replacing import replacing

    with exit_status(output):
        check_target(output, force, ".png", ".svg", ".pdf")
        options = {name: value for name, value in (("result", result), ("x", x), ("by", by)) if value is not None}
        figure = plot(chosen_cases(results, partial, where), **options, **given_flags(context))
        with replacing(output) as temporary:
            figure.savefig(temporary, format=output.suffix[1:].lower())


def _table_flags() -> Iterator["Parameter"]:
    from cutcard._results.presentation import game_options, game_view_names
    from cutcard._results.views import VIEWS
    from cutcard.solver.core.parameters import Text

    yield Text("table", None, f"the table to print: {', '.join(VIEWS)} or a result's name; {game_view_names('views')}")
    yield from game_options("views")


def _export_flags() -> list["Parameter"]:
    from cutcard._results.presentation import game_options

    return game_options("exports")


def _plot_flags() -> Iterator["Parameter"]:
    from cutcard._results.presentation import game_options, game_view_names
    from cutcard.solver.core.parameters import Text

    yield Text("kind", "sweep", f"the kind of plot: sweep; {game_view_names('plots')}")
    yield from game_options("plots")
