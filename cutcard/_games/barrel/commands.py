"""The command `barrel`."""

from dataclasses import dataclass, field

import typer

from cutcard._commands.options import BackendOption
from cutcard._commands.question import Question, add_question


def register(app: typer.Typer) -> None:
    add_question(app, "barrel", BarrelQuestion)


@dataclass
class BarrelQuestion(Question):
    """A toy poker game, solved by a formula: the nuts or a bluff bets street after street against a bluff-catcher."""

    backend: BackendOption = field(default="numpy", init=False)
