"""What a game adds to `show`, `plot`, `export` and `doctor`."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, Literal, NamedTuple

from cutcard.solver.core.parameters import Parameter
from cutcard.solver.games import GAMES


class Trial(NamedTuple):
    """A case that `doctor` solves, and how far a back end may be from NumPy on it."""

    case: dict[str, Any]
    outputs: list[str]
    tolerance: float


@dataclass(frozen=True)
class Presentation:
    # By `--table`: prints, given the chosen cases as `tables`.
    views: Mapping[str, Callable[..., None]] = field(default_factory=dict)
    # By `--kind`: draws, given a matplotlib `figure` and `tables`.
    plots: Mapping[str, Callable[..., None]] = field(default_factory=dict)
    # By `--result`: yields frames, given the chosen cases as `tables`.
    exports: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    # The further arguments of those functions. Each becomes a flag of the command whose functions take it.
    options: tuple[Parameter, ...] = ()
    # By result: one case's columns, where the stored arrays would not do as a table.
    frames: Mapping[str, Callable[[Any], dict[str, Any]]] = field(default_factory=dict)
    # What the chosen cases share, in words, for a caption.
    describe: Callable[[Any], str] = lambda tables: ""
    # Given the chosen cases and a parameter: its values are only those that the other parameters imply.
    only_follows: Callable[[Any, str], bool] = lambda tables, name: False
    # Given the chosen cases: the name and the values of what to scatter them against, if no parameter would do.
    usual_axis: Callable[[Any], tuple[str, Any] | None] = lambda tables: None
    # By axis: its labels in the order that people print them, where that is not the stored one.
    printed_order: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # For the help: the parameters under each title, the common ones first. A title without any has the rest.
    flags: Mapping[str, str] = field(default_factory=lambda: {"Parameters": ""})
    # For a game with kernels.
    trial: Trial | None = None


def presentation_of(game: str) -> Presentation:
    """Found by the game's name, so that `solver/games.py` is the only list of games."""
    return import_module(f"cutcard._games.{game}.presentation").PRESENTATION


def flag_groups(game: str) -> dict[str, list[Parameter]]:
    left = {each.name: each for each in GAMES[game].parameters}
    titles = presentation_of(game).flags
    groups = {title: [left.pop(name) for name in names.split() if name in left] for title, names in titles.items()}
    return {title: own if titles[title] else list(left.values()) for title, own in groups.items()}


def caption(tables: Any) -> list[str]:
    """What these cases are, and how they were chosen."""
    where = " and ".join(tables.encoding.get("where", ()))
    lines = presentation_of(tables.attrs["game"]).describe(tables), f"Cases where {where}" * bool(where)
    return list(filter(None, lines))


def options_of(view: Callable[..., Any]) -> set[str]:
    return inspect.signature(view).parameters.keys() - {"figure", "tables"}


def game_options(part: Literal["views", "plots", "exports"]) -> list[Parameter]:
    """Those that some game's views, plots or exports take."""
    found: dict[str, Parameter] = {}
    for presentation in map(presentation_of, GAMES):
        taken = {name for view in getattr(presentation, part).values() for name in options_of(view)}
        found |= {option.name: option for option in presentation.options if option.name in taken}
    return list(found.values())


def game_view_names(part: Literal["views", "plots"]) -> str:
    by_game = {game: getattr(presentation_of(game), part) for game in GAMES}
    return "; ".join(f"for {game}: {', '.join(names)}" for game, names in by_game.items() if names)
