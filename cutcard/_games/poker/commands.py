"""The command `poker`."""

from dataclasses import dataclass
from typing import Annotated

import typer

from cutcard._commands.question import Question, add_question


def register(app: typer.Typer) -> None:
    add_question(app, "poker", PokerQuestion)


@dataclass
class PokerQuestion(Question):
    """Heads-up hold'em after the flop: the value of a spot, and how to play it."""

    line: Annotated[str, typer.Option(help='Show the decision after this line: "bet 30, call, 7d".')] = ""
    table: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="The table to print: strategy (by class of hand), combos (by hand), kinds or report (totals), "
            "ranges (as text) or job (to solve on from here).",
        ),
    ] = "strategy"
    limit: Annotated[int, typer.Option(min=0, help="The most rows to print. With 0, all are printed.")] = 0
