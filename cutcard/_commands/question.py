"""A command that asks about one case of a game.

Its options are the fields of a `Question`, and its further flags are the game's parameters. The function `answer` in
the game's `answers.py` gets both. That module is imported only then, so that help is quick.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

import typer

from cutcard._commands.flags import game_flags, given_flags
from cutcard._commands.options import BackendOption, ForceOption, JsonOption, ThreadsOption, exit_status

if TYPE_CHECKING:
    import xarray


@dataclass(kw_only=True)
class Question:
    """The options that every game takes. The docstring of a subclass is its command's help."""

    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="OUT.h5", help="Also save the answer as a result file.")
    ] = None
    force: ForceOption = False
    backend: BackendOption = "auto"
    threads: ThreadsOption = None
    as_json: JsonOption = False

    def solve(self, game: str, case: dict[str, Any], outputs: Sequence[str] | None = None) -> "xarray.Dataset":
        from cutcard._api import load, run, solve
        from cutcard.jobs.spec.job_file import one_case_job

        if not self.output:
            return solve(game, outputs=outputs, backend=self.backend, threads=self.threads, **case)
        job = {"game": game, "outputs": one_case_job(game, case, outputs).outputs, "case": [case]}
        run(job, self.output, backend=self.backend, threads=self.threads, force=self.force)
        return load(self.output).isel(case=0)

    @property
    def unsaved(self) -> Self:
        return replace(self, output=None)

    @property
    def file_written(self) -> Path | None:
        """The one that is named if writing fails."""
        return self.output


def add_question(app: typer.Typer, game: str, question: type[Question]) -> None:
    class QuestionCommand(game_flags(game)):  # type: ignore[misc]
        def invoke(self, ctx: Any) -> None:
            asked = super().invoke(ctx)
            with exit_status(asked.file_written):
                import_module(f"cutcard._games.{game}.answers").answer(given_flags(ctx), asked)

    app.command(game.replace("_", "-"), cls=QuestionCommand)(question)
