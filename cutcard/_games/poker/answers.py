"""The answer to `cutcard poker`, in words or as JSON."""

from typing import Any

import numpy as np
import xarray

from cutcard._games.poker.commands import PokerQuestion
from cutcard._games.poker.presentation import PRESENTATION
from cutcard._games.poker.results import situation_of
from cutcard._results.json_answers import as_dict, nested, print_json
from cutcard._results.selection import with_case_axis
from cutcard._results.terminal import say
from cutcard._results.views import print_view
from cutcard.jobs.spec.job_file import one_case_job
from cutcard.solver.core.errors import InputError, show, suggest
from cutcard.solver.poker.game import POKER
from cutcard.solver.poker.model.lines import nodes_of
from cutcard.solver.poker.model.spot import spots_of
from cutcard.solver.poker.model.tree import STREETS
from cutcard.solver.poker.results import STRATEGY

_OUTPUTS = [*POKER.default_outputs, STRATEGY.name]


def answer(case: dict[str, Any], asked: PokerQuestion) -> None:
    result = asked.solve("poker", {"strategy_street": _checked_street(case, asked)} | case, _OUTPUTS)
    has_decisions = result["stack"].item() > 0
    if asked.as_json:
        print_json(as_dict(result, {"strategy": _decision(result, asked.line)} if has_decisions else {}))
        return
    if asked.table != "job":  # which must stay a valid job file
        _print_values(result)
    if has_decisions:
        say()
        print_view(with_case_axis(result), asked.table, line=asked.line, limit=asked.limit)


def _checked_street(case: dict[str, Any], asked: PokerQuestion) -> str:
    """That of the line. Everything that can be refused is, before any solving."""
    if asked.table not in PRESENTATION.views:
        raise InputError(f"there is no table {show(asked.table)}. {suggest(asked.table, PRESENTATION.views)}")
    (spot,) = spots_of(one_case_job("poker", case, None).cases(np.arange(1), check_size=True))
    any_card = asked.table in ("report", "kinds") and not asked.as_json
    cards = nodes_of(spot.betting).find(asked.line, spot.board, any_card).cards if asked.line else ()
    street = STREETS[len(spot.board) - 3 + len(cards)]
    if "strategy_street" in case and len(cards) >= spot.kept_streets:
        raise InputError(
            f"the line goes on to the {street}, past strategy_street. Leave that out, or make it {street}."
        )
    return street


def _decision(result: xarray.Dataset, line: str) -> dict[str, Any]:
    situation = situation_of(result, line)
    decision = situation.strategy.at(line)
    return decision.attrs | situation.chips() | {str(name): nested(decision[name]) for name in decision}


def _print_values(result: xarray.Dataset) -> None:
    pot, oop, ip = (result[name].item() for name in ("pot", "ev_oop", "ev_ip"))
    rake = f"; the rake takes {pot - oop - ip:.4g}" * (result["rake"].item() > 0)
    say(f"OOP {oop:z.6g}, IP {ip:z.6g}, of a pot of {pot:g}{rake}")
    say(
        f"OOP's equity {result.equity_oop.item():.4%}; "
        f"exploitability {result.exploitability.item():.3g} after {result.iterations.item():.0f} iterations"
    )
