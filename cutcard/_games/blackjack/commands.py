"""The commands `blackjack`, `compare` and `count`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from cutcard._commands.flags import game_flags, given_flags
from cutcard._commands.options import (
    FAILED,
    BackendOption,
    JsonOption,
    PartialOption,
    ReportOption,
    ResultArgument,
    RulesArgument,
    SheetOption,
    ThreadsOption,
    WhereOption,
    exit_status,
)
from cutcard._commands.question import Question, add_question


def register(app: typer.Typer) -> None:
    add_question(app, "blackjack", BlackjackQuestion)
    app.command(cls=game_flags("blackjack"))(compare)
    app.command()(count)


@dataclass
class BlackjackQuestion(Question):
    """Blackjack: the house edge and a strategy chart, the value of one hand, or a report on a game."""

    rules: RulesArgument = ""
    risk: Annotated[
        bool,
        typer.Option("--risk", help="Also print the standard deviation, the average wager and the element of risk."),
    ] = False
    report: ReportOption = None
    penetration: Annotated[
        str | None, typer.Option(metavar="75%", help="For the report: the share of the shoe in front of the cut card.")
    ] = None
    side_bet: Annotated[
        list[str] | None,
        typer.Option(
            metavar="BET",
            help='For the report: a side bet, with any pay table after =, as in "21+3=9,9,9,9,9". It may be repeated.',
        ),
    ] = None
    hand: Annotated[str | None, typer.Option(metavar="8,8", help="Value each action of this hand.")] = None
    upcard: Annotated[str | None, typer.Option(metavar="T", help="The dealer's upcard, with --hand.")] = None
    after_split: Annotated[
        bool, typer.Option("--after-split", help="The hand comes from a split of its first card's rank.")
    ] = False
    free_bet: Annotated[bool, typer.Option("--free-bet", help="The hand comes from a split, and holds a free bet.")] = (
        False
    )
    doubled: Annotated[int, typer.Option(metavar="N", help="The last N cards of --hand came from doubles.")] = 0
    save_chart: Annotated[
        Path | None, typer.Option(metavar="CHART.csv", help="Write the chart to a file that --strategy reads.")
    ] = None
    explain: Annotated[
        bool, typer.Option("--explain", help="List each sequence of cards after splitting the hand, with its value.")
    ] = False
    sheet: SheetOption = None


def compare(
    context: typer.Context,
    table: Annotated[
        Path,
        typer.Argument(
            metavar="THEIRS.csv", help="A grid of values, or a row for each query with your values beside it."
        ),
    ],
    rules: Annotated[str, typer.Option(help='The rules as players write them, such as "2D S17 NDAS".')] = "",
    tolerance: Annotated[
        float | None,
        typer.Option(help="How far a value may be off. By default, that is one unit of its last printed digit."),
    ] = None,
    sheet: SheetOption = None,
    backend: BackendOption = "auto",
    threads: ThreadsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check another engine's blackjack values against cutcard's.

    The exit status is 0 only if every cell agrees.
    """
    from cutcard._games.blackjack.compare import report, search

    with exit_status():
        case = given_flags(context) | {"rules": rules}
        found = search.compare(table, tolerance=tolerance, sheet=sheet, backend=backend, threads=threads, **case)
        if as_json:
            report.print_as_json(found)
        else:
            report.print_comparison(found)
        raise typer.Exit(0 if found.agrees else FAILED)


def count(
    results: ResultArgument,
    system: Annotated[
        str, typer.Option(help="The counting system: a name such as KO, or ten tags from A to T.")
    ] = "Hi-Lo",
    insurance: Annotated[bool, typer.Option("--insurance", help="Insure from the true count that is best.")] = False,
    deck_estimate: Annotated[int, typer.Option(help="Round the unseen cards to a multiple of this.")] = 1,
    where: WhereOption = None,
    partial: PartialOption = False,
    threads: ThreadsOption = None,
) -> None:
    """Group a result file of sampled shoes by true count. To size up a table, use counting."""
    from cutcard._games.blackjack.views import print_counts
    from cutcard._results.selection import chosen_cases

    with exit_status():
        print_counts(chosen_cases(results, partial, where), system, insurance, deck_estimate)
