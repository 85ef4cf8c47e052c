"""The command `counting`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from cutcard._commands.options import ReportOption, RulesArgument, WhereOption
from cutcard._commands.question import Question, add_question


def register(app: typer.Typer) -> None:
    add_question(app, "counting", CountingQuestion)


@dataclass
class CountingQuestion(Question):
    """Card counting at one table: the bets, indices, win rate and risk, with no simulation."""

    rules: RulesArgument = ""
    saved: Annotated[
        Path | None,
        typer.Option(
            "--from",
            metavar="SAVED.h5",
            help="Try other bets, money or hours on a saved result, without solving again.",
        ),
    ] = None
    where: WhereOption = None
    save_indices: Annotated[
        Path | None, typer.Option(metavar="INDICES.csv", help="Write the indices to a file that --indices reads.")
    ] = None
    report: ReportOption = None

    @property
    def file_written(self) -> Path | None:
        return self.output or self.save_indices
