"""The answer to `cutcard poker`, in words or as JSON."""

import re
from typing import Any

import xarray

from cutcard._api import solve
from cutcard._games.poker.results import poker_strategy
from cutcard._games.poker.views import print_strategy
from cutcard._results.json_answers import as_dict, nested, print_json
from cutcard._results.selection import with_case_axis
from cutcard._results.terminal import say
from cutcard.solver.poker.game import POKER
from cutcard.solver.poker.model.cards import CARD_PATTERN, plain
from cutcard.solver.poker.parameters import STREETS


def answer(case: dict[str, Any], line: str, backend: str, threads: int | None, as_json: bool) -> None:
    case = {"strategy_street": _street_of(case.get("board", ""), line)} | case
    result = solve(
        "poker", outputs=[*POKER.default_outputs, "poker_strategy"], backend=backend, threads=threads, **case
    )
    if not as_json:
        _print_answer(result, line)
        return
    own = {}
    if result["stack"] > 0:
        decision = poker_strategy(result).at(line)
        own["strategy"] = decision.attrs | {str(name): nested(decision[name]) for name in decision}
    print_json(as_dict(result, own))


def _print_answer(result: xarray.Dataset, line: str) -> None:
    gap = result.exploitability.item()
    say(f"OOP {result.ev_oop.item():.6g}, IP {result.ev_ip.item():.6g}, of a pot of {result.pot.item():g}")
    say(
        f"OOP's equity {result.equity_oop.item():.4%}; "
        f"exploitability {gap:.3g} after {result.iterations.item():.0f} iterations"
    )
    if result["stack"] > 0:
        say()
        print_strategy(with_case_axis(result), line)


def _street_of(board: str, line: str) -> str:
    cards = sum(bool(re.fullmatch(CARD_PATTERN, word.strip())) for word in plain(line).split(","))
    return STREETS[min(max(len(board) // 2 - 3, 0) + cards, 2)]
