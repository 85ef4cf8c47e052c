"""The command `barrel`."""

import typer

from cutcard._commands.flags import game_flags, given_flags
from cutcard._commands.options import JsonOption, ThreadsOption, exit_status


def register(app: typer.Typer) -> None:
    app.command(cls=game_flags("barrel"))(barrel)


def barrel(context: typer.Context, threads: ThreadsOption = None, as_json: JsonOption = False) -> None:
    """The barreling game in closed form."""
    from cutcard._games.barrel.answers import answer

    with exit_status():
        answer(given_flags(context), as_json)
