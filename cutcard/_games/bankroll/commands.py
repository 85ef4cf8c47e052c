"""The command `bankroll`."""

from dataclasses import dataclass
from typing import Annotated

import typer

from cutcard._commands.question import Question, add_question


def register(app: typer.Typer) -> None:
    add_question(app, "bankroll", BankrollQuestion)


@dataclass
class BankrollQuestion(Question):
    """The red and black card game: how to bet on the colour of each card of a deck. For other bets, use trip."""

    wealth: Annotated[float | None, typer.Option(help="With chips, show the stakes at this wealth.")] = None
    chances: Annotated[str | None, typer.Option("--chances", "--outcomes", "--rounds", "--table", hidden=True)] = None
