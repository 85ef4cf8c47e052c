"""Commands whose flags come from a list of parameters.

Those are known only once a game is imported, which `cutcard --help` must not wait for. So they join the command's own
options when it is called.
"""

import inspect
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

import typer
from typer.core import TyperCommand

if TYPE_CHECKING:
    from cutcard.solver.core.parameters import Parameter

# By the title that the help gives them.
Groups = Mapping[str, Iterable["Parameter"]]
_GIVEN, _PREFIX = "cutcard.flags", "given_"


def with_flags(groups: Callable[[], Groups]) -> type[TyperCommand]:
    """A class for `app.command(cls=...)`. The command gets the values from `given_flags`."""

    @cache
    def options() -> list[tuple["Parameter", Any]]:
        return [pair for title, own in groups().items() for pair in _options(title, list(own))]

    class FlagCommand(TyperCommand):
        def get_params(self, ctx: Any) -> list[Any]:
            return [*super().get_params(ctx), *(option for _, option in options())]

        def invoke(self, ctx: Any) -> Any:
            texts = [(each, ctx.params.pop(option.name)) for each, option in options()]
            ctx.meta[_GIVEN] = [(each, text) for each, text in texts if text is not None]
            return super().invoke(ctx)

        def format_options(self, ctx: Any, formatter: Any) -> None:
            sections: dict[str, list[Any]] = {"Arguments": [], "Options": []}
            for option in self.get_params(ctx):
                title = getattr(option, "rich_help_panel", None) or f"{option.param_type_name.capitalize()}s"
                sections.setdefault(title, []).append(option.get_help_record(ctx))
            for title, records in sections.items():
                if records := list(filter(None, records)):
                    with formatter.section(title):
                        formatter.write_dl(records)

    return FlagCommand


def game_flags(game: str) -> type[TyperCommand]:
    def groups() -> Groups:
        from cutcard._results.presentation import flag_groups

        return flag_groups(game)

    return with_flags(groups)


def given_flags(context: typer.Context) -> dict[str, Any]:
    """The checked value of each flag that was given; raises InputError."""
    return {each.name: text if each.is_flag else each.parse_text(text) for each, text in context.meta[_GIVEN]}


def _options(title: str, parameters: list["Parameter"]) -> Iterable[tuple["Parameter", Any]]:
    """Typer takes options only from the signature of a function."""

    def command() -> None: ...

    arguments = []
    for each in parameters:
        flag = each.name.replace("_", "-")
        names, kind = (f"--{flag}/--no-{flag}", bool) if each.is_flag else (f"--{flag}", str)
        shown: dict[str, Any] = {
            "metavar": None if each.is_flag else "VALUE",
            "show_default": False,
            "rich_help_panel": title,
        }
        default = typer.Option(None, names, help=each.help, **shown)
        arguments.append(inspect.Parameter(_PREFIX + each.name, inspect.Parameter.KEYWORD_ONLY, default=default))
        command.__annotations__[_PREFIX + each.name] = kind
    command.__signature__ = inspect.Signature(arguments)  # type: ignore[attr-defined]
    (app := typer.Typer(add_completion=False)).command()(command)
    return zip(parameters, typer.main.get_command(app).params, strict=True)
