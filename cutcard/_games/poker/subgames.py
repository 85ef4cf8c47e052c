"""The game from a decision on, as a case of its own.

A case starts a street. So the new one has the pot and stack of the decision's street, and the ranges of the decision
itself. If the street has begun, locks make every hand repeat the actions so far.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from cutcard._games.poker.results import Situation, situation_of
from cutcard._results.selection import Results, has_parameter
from cutcard.jobs.spec.job import as_column
from cutcard.solver.core.errors import InputError
from cutcard.solver.poker.cases import complete
from cutcard.solver.poker.model.cards import HANDS, names
from cutcard.solver.poker.model.lines import nodes_of
from cutcard.solver.poker.model.ranges import parse_range, range_text
from cutcard.solver.poker.model.spot import Spot, spots_of
from cutcard.solver.poker.model.tree import PLAYERS, STREETS
from cutcard.solver.poker.parameters import DONK_KEYS, PARAMETERS, SIZE_KEYS

# What is left of a hand below this is the solver's noise.
_LEAST_PLAYED = 1e-6
_UNCHANGED = ("allin_threshold", "max_raises", "rake", "rake_cap", "max_iterations", "max_gigabytes")


def poker_case(results: Results, line: str = "", case: int | None = None) -> dict[str, Any]:
    """The parameters of a case that solves on from the decision after `line`, with the ranges that come there."""
    return case_from(situation_of(results, line, case))


def case_from(situation: Situation) -> dict[str, Any]:
    row, nodes, line = situation.row, situation.strategy.nodes, situation.line
    defaults = {each.name: each.unset for each in PARAMETERS}
    # A file of an earlier release lacks some.
    given = {name: row[name].item() if has_parameter(row, name) else unset for name, unset in defaults.items()}
    columns = complete({each.name: as_column(each, [given[each.name]]) for each in PARAMETERS})
    old = {name: column.item() for name, column in columns.items()}
    street_start = nodes.street_start(line.node)
    ranges = ranges_at(situation)
    case: dict[str, Any] = {"board": names(situation.decision.board), **ranges}
    case |= {"pot": situation.street_pot, "stack": situation.street_stack}
    case |= _sizes(situation, old, street_start)
    case |= {name: old[name] for name in _UNCHANGED if old[name] != defaults[name]}
    locks = [
        f"{nodes.text(earlier, street_start)} | all | {nodes.labels(earlier.node)[action]}".strip()
        for earlier, action in nodes.steps(line)
        if earlier.node >= street_start
    ]
    locks += _later_locks(situation, next(spots_of(columns)), street_start, list(ranges.values()))
    return case | ({"locks": locks} if locks else {}) | {"accuracy": old["accuracy"]}


def ranges_at(situation: Situation) -> dict[str, str]:
    ranges = {}
    for player, seat in zip(PLAYERS, situation.decision.seats, strict=True):
        if not seat.chance.any():
            raise InputError("no pair of hands ever plays this line, so it has no ranges. Choose another.")
        weights = np.bincount(seat.hands, np.minimum(seat.reach, 1) * seat.comes_here(_LEAST_PLAYED), len(HANDS))
        ranges[f"{player}_range"] = range_text(situation.decision.board, weights)
    return ranges


def _sizes(situation: Situation, old: dict[str, Any], street_start: int) -> dict[str, str]:
    """The general lists, and those of the streets that are left where they differ."""
    nodes, streets = situation.strategy.nodes, STREETS[len(situation.decision.board) - 3 :]
    sizes = {key: old[key] for key in SIZE_KEYS if key.split("_")[1] in streets}
    if nodes.oop_called_before(street_start):
        sizes[f"oop_{streets[0]}_bets"] = old[f"donk_{streets[0]}_bets"]
    donks = {key: old[key] for key in DONK_KEYS if key.split("_")[1] in streets[1:]}
    return (
        {kind: old[kind] for kind in ("bets", "raises")}
        | {key: text for key, text in sizes.items() if text != old[key.rpartition("_")[2]]}
        | {key: text for key, text in donks.items() if text != sizes[key.replace("donk", "oop")]}
    )


def _later_locks(situation: Situation, spot: Spot, street_start: int, ranges: list[str]) -> Iterator[str]:
    """The case's own locks, at the decision and after it."""
    nodes = nodes_of(spot.betting)
    for lock, line, _ in spot.placed_locks():
        follows = situation.line.node in nodes.path(line.node) and line.fits(situation.line.cards)
        can_come = not set(line.cards[len(situation.line.cards) :]) & set(situation.line.cards)
        if follows and can_come and lock.may_hold(parse_range(ranges[nodes.kind[line.node]])):
            yield f"{nodes.text(line, street_start)} |{lock.text.partition('|')[2]}".strip()
