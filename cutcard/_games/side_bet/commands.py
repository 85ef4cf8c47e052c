"""The command `side-bet`."""

from dataclasses import dataclass
from typing import Annotated

import typer

from cutcard._commands.options import ReportOption
from cutcard._commands.question import Question, add_question


def register(app: typer.Typer) -> None:
    add_question(app, "side_bet", SideBetQuestion)


@dataclass
class SideBetQuestion(Question):
    """A blackjack side bet: its edge, and what counting wins on it."""

    bet: Annotated[
        str, typer.Argument(help='The side bet, such as 21+3 or "Lucky Ladies". It is the same as --bet.')
    ] = ""
    report: ReportOption = None
