"""Commands whose flags come from a list of parameters.

Typer takes options only from a function's signature. These are known only once a game is imported, which `cutcard
--help` must not wait for. So argparse takes them out of the arguments first, and Typer reads the rest.
"""

import argparse
import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import typer
from typer.core import TyperCommand

from cutcard.solver.core.errors import show, suggest

if TYPE_CHECKING:
    from cutcard.solver.core.parameters import Parameter

_GIVEN = "cutcard.flags"


def with_flags(heading: str, parameters: Callable[[], Iterable["Parameter"]]) -> type[TyperCommand]:
    """A class for `app.command(cls=...)`. The command gets the values from `given_flags`."""

    class FlagCommand(TyperCommand):
        def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
            by_name = {each.name: each for each in parameters()}
            parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
            for each in by_name.values():
                parser.add_argument(_flag(each), action=argparse.BooleanOptionalAction if each.is_flag else "store")
            try:
                given, rest = parser.parse_known_args(_negatives_attached(args, by_name.values()))
            except argparse.ArgumentError as error:
                ctx.fail(str(error))
            ctx.meta[_GIVEN] = {by_name[name]: text for name, text in vars(given).items() if text is not None}
            known = [*(name for option in self.get_params(ctx) for name in option.opts), *map(_flag, by_name.values())]
            for word in (word.partition("=")[0] for word in rest):
                if word.startswith("--") and word not in (*known, "--"):
                    ctx.fail(
                        f"No such option: {show(word)}. {suggest(word, (each for each in known if each[0] == '-'))}"
                    )
            return super().parse_args(ctx, rest)

        def format_epilog(self, ctx: Any, formatter: Any) -> None:
            with formatter.section(heading):
                formatter.write_dl([_help_row(each) for each in parameters()])

    return FlagCommand


def game_flags(game: str) -> type[TyperCommand]:
    def parameters() -> Iterable["Parameter"]:
        from cutcard.solver.games import GAMES

        return GAMES[game].parameters

    return with_flags(f"Parameters of {game}", parameters)


def given_flags(context: typer.Context) -> dict[str, Any]:
    """The checked value of each flag that was given; raises InputError."""
    return {each.name: text if each.is_flag else each.parse_text(text) for each, text in context.meta[_GIVEN].items()}


def _negatives_attached(args: list[str], parameters: Iterable["Parameter"]) -> list[str]:
    """argparse takes a list such as -1,35 for a flag of its own, unless an equals sign joins it to the last."""
    list_flags, words = {_flag(each) for each in parameters if each.is_list}, args[:1]
    for word in args[1:]:
        if words[-1] in list_flags and re.match(r"-[\d.]", word):
            words[-1] += f"={word}"
        else:
            words.append(word)
    return words


def _flag(parameter: "Parameter") -> str:
    return "--" + parameter.name.replace("_", "-")


def _help_row(parameter: "Parameter") -> tuple[str, str]:
    flag, default = _flag(parameter), parameter.default
    if parameter.is_flag:
        return f"{flag} / --no-{flag[2:]}", f"{parameter.description}. Default: {str(default).lower()}."
    words = f"{parameter.description} ({parameter.allowed})."
    return f"{flag} VALUE", words if default in (None, "") else f"{words} Default: {default}."
