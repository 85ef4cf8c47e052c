"""The commands that take a game's parameters as flags. They are built from the game only when one is called."""

import inspect
import json
import math
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from cutcard._api import solve
from cutcard._commands import answers
from cutcard._commands.options import FAILED, BackendOption, exit_status
from cutcard._games.blackjack.chart_costs import chart_departures
from cutcard._games.blackjack.hands import explain_split, hand_values
from cutcard._games.blackjack.rules import format_rules
from cutcard._results.selection import as_text
from cutcard.solver.blackjack.parameters import STRATEGIES
from cutcard.solver.core.errors import InputError
from cutcard.solver.core.parameters import Flag, Parameter
from cutcard.solver.games import GAMES

Json = Annotated[bool, typer.Option("--json", help="Print the answer as JSON.")]
Case = dict[str, Any]


def blackjack(
    case: Case,
    rules: Annotated[str, typer.Argument(help='As players write them: "6D H17 DAS LS".')] = "",
    hand: Annotated[str | None, typer.Option(metavar="8,8", help="Value each action of this hand.")] = None,
    upcard: Annotated[str | None, typer.Option(metavar="T", help="The dealer's upcard, with --hand.")] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Lay out the split of --hand.")] = False,
    backend: BackendOption = "auto",
    as_json: Json = False,
) -> None:
    """The house edge and a strategy chart, or the value of each action of one hand."""
    case |= {"rules": rules}
    if hand is None and upcard is None and not explain:
        departures = None if case.get("strategy", "optimal") in STRATEGIES else chart_departures(**case)
        result = solve("blackjack", backend=backend, **case)
        if as_json:
            listed = {} if departures is None else {"departures": [each._asdict() for each in departures]}
            _print_json(answers.as_dict(result, "") | listed)
        else:
            answers.blackjack(result, departures)
        return
    if hand is None or upcard is None:
        raise InputError("give both --hand and --upcard, as in --hand 8,8 --upcard T.")
    values = hand_values(hand, upcard, backend=backend, **case)
    sequences = explain_split(hand, upcard, backend=backend, **case) if explain else []
    if as_json:
        laid_out = {"sequences": [each._asdict() for each in sequences]} if explain else {}
        _print_json(
            {"rules": format_rules(case), "values": values, "best": max(values, key=values.__getitem__)} | laid_out
        )
    else:
        answers.hand(case, f"{hand} against {upcard}", values, sequences)


def bankroll(
    case: Case,
    wealth: Annotated[float | None, typer.Option(help="With chips: show the stakes at this wealth.")] = None,
    backend: BackendOption = "auto",
    as_json: Json = False,
) -> None:
    """The best way to bet on the colours of a deck."""
    # A larger deck's policy would not fit a screen, and takes far more memory than its value.
    fits = case.get("red", 26) <= answers.WIDEST_POLICY >= case.get("black", 26)
    _answer("bankroll", case, ["policy"] * fits, backend, as_json, lambda result: answers.bankroll(result, wealth))


def poker(
    case: Case,
    line: Annotated[str, typer.Option(help='Show the decision after this line: "bet 30, call, 7d".')] = "",
    backend: BackendOption = "auto",
    as_json: Json = False,
) -> None:
    """The value of a postflop spot, and how to play it."""
    case.setdefault("strategy_street", answers.street_of(case.get("board", ""), line))
    _answer("poker", case, ["poker_strategy"], backend, as_json, lambda result: answers.poker(result, line), line)


def barrel(case: Case, as_json: Json = False) -> None:
    """The barreling game in closed form."""
    _answer("barrel", case, [], "numpy", as_json, answers.barrel)


def compare(
    case: Case,
    table: Annotated[Path, typer.Argument(metavar="THEIRS.csv", help="A grid of split values, or rows of values.")],
    rules: Annotated[str, typer.Option(help='As players write them: "2D S17 NDAS".')] = "",
    tolerance: Annotated[float | None, typer.Option(help="By default, one unit of the last printed digit.")] = None,
    backend: BackendOption = "auto",
    as_json: Json = False,
) -> None:
    """Check another engine's blackjack values. The exit status is 0 only if every cell agrees."""
    from cutcard._games.blackjack.compare import report, search

    found = search.compare(table, tolerance=tolerance, backend=backend, rules=rules, **case)
    if as_json:
        cells = {name: [cell._asdict() for cell in getattr(found, name)] for name in ("differences", "remaining")}
        _print_json({"agrees": found.agrees} | asdict(found) | cells)
    else:
        report.print_comparison(found, format_rules(case | {"rules": rules}))
    raise typer.Exit(0 if found.agrees else FAILED)


def ask(name: str, arguments: list[str]) -> None:
    command: Callable[..., None] = {each.__name__: each for each in (blackjack, bankroll, poker, barrel, compare)}[name]
    parameters = {each.name: each for each in GAMES.get(name, GAMES["blackjack"]).parameters}

    def with_flags(**given: Any) -> None:
        with exit_status():
            flags = {key: value for key in parameters if (value := given.pop(key)) is not None}
            command({key: _read(parameters[key], value) for key, value in flags.items()}, **given)

    own = list(inspect.signature(command).parameters.values())[1:]
    with_flags.__signature__ = inspect.Signature([*own, *map(_option, parameters.values())])  # type: ignore[attr-defined]
    with_flags.__annotations__ = {
        each.name: each.annotation for each in inspect.signature(with_flags).parameters.values()
    }
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.command(help=command.__doc__)(with_flags)
    app(arguments, prog_name=f"cutcard {name}")


def _option(parameter: Parameter) -> inspect.Parameter:
    flag = parameter.name.replace("_", "-")
    default = f" Default: {as_text(parameter.default)}." * (parameter.default is not None)
    if isinstance(parameter, Flag):
        annotation: Any = Annotated[
            bool | None, typer.Option(f"--{flag}/--no-{flag}", help=f"{parameter.description}.{default}")
        ]
    else:
        words = f"{parameter.description} ({parameter.allowed}).{default}"
        annotation = Annotated[str | None, typer.Option(f"--{flag}", metavar="VALUE", help=words)]
    return inspect.Parameter(parameter.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def _read(parameter: Parameter, value: Any) -> Any:
    return value if isinstance(value, bool) else parameter.parse_text(value)


def _answer(
    game: str, case: Case, ragged: list[str], backend: str, as_json: bool, tell: Callable[[Any], None], line: str = ""
) -> None:
    plain = [result.name for result in GAMES[game].results if not result.on_request]
    result = solve(game, outputs=plain + ragged, backend=backend, **case)
    if as_json:
        _print_json(answers.as_dict(result, line))
    else:
        tell(result)


def _print_json(answer: dict[str, Any]) -> None:
    def valid(value: Any) -> Any:
        """JSON has no NaN and no infinity."""
        if isinstance(value, dict):
            return {str(key): valid(each) for key, each in value.items()}
        if isinstance(value, list | tuple | np.ndarray):
            return [valid(each) for each in value]
        value = value.item() if isinstance(value, np.generic) else value
        if isinstance(value, float) and not math.isfinite(value):
            return None if math.isnan(value) else str(value)
        return value

    print(json.dumps(valid(answer), allow_nan=False))
