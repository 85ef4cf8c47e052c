"""The command `poker`."""

from typing import Annotated

import typer

from cutcard._commands.flags import game_flags, given_flags
from cutcard._commands.options import BackendOption, JsonOption, ThreadsOption, exit_status


def register(app: typer.Typer) -> None:
    app.command(cls=game_flags("poker"))(poker)


def poker(
    context: typer.Context,
    line: Annotated[str, typer.Option(help='Show the decision after this line: "bet 30, call, 7d".')] = "",
    backend: BackendOption = "auto",
    threads: ThreadsOption = None,
    as_json: JsonOption = False,
) -> None:
    """The value of a postflop spot, and how to play it."""
    from cutcard._games.poker.answers import answer

    with exit_status():
        answer(given_flags(context), line, backend, threads, as_json)
