"""The command `counting`."""

from pathlib import Path
from typing import Annotated

import typer

from cutcard._commands.flags import game_flags, given_flags
from cutcard._commands.options import BackendOption, ForceOption, JsonOption, ThreadsOption, exit_status


def register(app: typer.Typer) -> None:
    app.command(cls=game_flags("counting"))(counting)


def counting(
    context: typer.Context,
    rules: Annotated[str, typer.Argument(help='As players write them: "6D H17 DAS LS".')] = "",
    save_indices: Annotated[Path | None, typer.Option(metavar="INDICES.csv", help="Write them, to read back.")] = None,
    force: ForceOption = False,
    backend: BackendOption = "auto",
    threads: ThreadsOption = None,
    as_json: JsonOption = False,
) -> None:
    """A card counter's bets, indices, win rate and risk at one table."""
    from cutcard._games.counting.answers import answer

    with exit_status(save_indices):
        answer(given_flags(context) | {"rules": rules}, backend, threads, as_json, save_indices, force)
