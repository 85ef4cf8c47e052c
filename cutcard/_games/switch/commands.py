"""The command `switch`."""

from dataclasses import dataclass

import typer

from cutcard._commands.options import RulesArgument
from cutcard._commands.question import Question, add_question


def register(app: typer.Typer) -> None:
    add_question(app, "switch", SwitchQuestion)


@dataclass
class SwitchQuestion(Question):
    """Blackjack Switch: the house edge, the chart, and whether to switch."""

    rules: RulesArgument = ""
