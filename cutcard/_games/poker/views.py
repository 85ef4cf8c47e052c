"""Poker's decisions and reports in a terminal."""

import math

import numpy as np
import pandas
import xarray

from cutcard._games.poker.hand_classes import Group, by_class, group_of, whole_range
from cutcard._games.poker.reports import MEASURES, Report, report_of
from cutcard._games.poker.results import Situation, describe, situation_of
from cutcard._games.poker.subgames import case_from, ranges_at
from cutcard._results.selection import as_text, only_case
from cutcard._results.terminal import print_table, say, say_left_out
from cutcard.jobs.spec.toml_text import as_toml
from cutcard.solver.poker.model.cards import hand_names
from cutcard.solver.poker.model.tree import PLAYERS
from cutcard.solver.poker.results import RESULTS, STRATEGY

# A hand is listed if it plays the line at least this often, beside the hand that plays it most.
_LEAST_PLAYED = 0.005
# A class is marked if the frequencies of its hands are further apart than this.
_SUITS_DIFFER = 0.2


def print_strategy(tables: xarray.Dataset, line: str = "", limit: int = 0) -> None:
    if not (situation := _headed(tables, line)):
        return
    decision, rows = situation.decision, []
    listed = decision.seats[decision.player].comes_here(_LEAST_PLAYED)
    for name, group in {"all": whole_range(decision), **by_class(decision)}.items():
        if len(frequencies := decision.frequency[group.members[listed[group.members]]]):
            differs = name != "all" and np.ptp(frequencies, axis=0).max() > _SUITS_DIFFER
            rows.append(
                [name + "*" * bool(differs), *_play(group), _chips(group.value, situation.pot), _percent(group.equity)]
            )
    _print_hands(["hand", "combos", *decision.actions, "value", "equity"], rows, limit)
    if any(row[0].endswith("*") for row in rows[: limit + 1 if limit else None]):
        say("* Its suits are played differently; --table combos shows each.")


def print_combos(tables: xarray.Dataset, line: str = "", limit: int = 0) -> None:
    if not (situation := _headed(tables, line)):
        return
    decision, seat = situation.decision, situation.decision.seats[situation.decision.player]
    listed, names = seat.comes_here(_LEAST_PLAYED), hand_names(seat.hands)
    places = [place for group in by_class(decision).values() for place in group.members if listed[place]]
    groups = {"all": whole_range(decision)} | {names[place]: group_of(decision, np.array([place])) for place in places}
    rows = [
        [
            name,
            *_play(group),
            *(_chips(each, situation.pot) for each in (*group.action_values, group.value)),
            _percent(group.equity),
        ]
        for name, group in groups.items()
    ]
    values = [f"value of {action}" for action in decision.actions]
    _print_hands(["hand", "combos", *decision.actions, *values, "value", "equity"], rows, limit)


def print_ranges(tables: xarray.Dataset, line: str = "") -> None:
    situation = situation_of(only_case(tables), line)
    ranges = ranges_at(situation)
    say(*situation.heading())
    for player, seat, text in zip(PLAYERS, situation.decision.seats, ranges.values(), strict=True):
        say("", f"{player.upper()}, {_combos(seat.reach.sum())} combos:", text)


def print_job(tables: xarray.Dataset, line: str = "") -> None:
    situation = situation_of(only_case(tables), line)
    case, nodes = case_from(situation), situation.strategy.nodes
    say(*(f"# {text}" for text in situation.heading()))
    if not nodes.starts_street(situation.line.node):
        so_far = nodes.text(situation.line, nodes.street_start(situation.line.node))
        say(f'# Locks repeat this street so far. The decision is after the line "{so_far}".')
    outputs = [*(result.name for result in RESULTS), STRATEGY.name]
    print(as_toml({"game": "poker", "outputs": outputs, "case": [case]}), end="")


def print_report(tables: xarray.Dataset, line: str = "", limit: int = 0) -> None:
    report = report_of(tables, line)
    table = report.labelled(report.overall())
    shown = pandas.concat([table[:-1][: limit or None], table[-1:]])
    say(report.heading, *filter(None, [describe(tables)]))
    _print_figures(report, shown, list(shown)[: report.labels.shape[1]])
    say_left_out(len(report.labels), limit, "rows, and the total of all")


def print_kinds(tables: xarray.Dataset, line: str = "") -> None:
    report = report_of(tables, line)
    totals = report.totals()
    say(report.heading, *filter(None, [describe(tables)]))
    if totals.empty:
        say("No pair of hands ever plays this line.")
        return
    for player in sorted(PLAYERS, key=lambda player: player != report.player):
        actions = list(report.actions) if player == report.player else []
        own = totals[totals.player == player]
        say()
        _print_figures(
            report,
            own[["kind", "share", "combos", *actions, *MEASURES]].rename(columns={"kind": player.upper()}),
            [player.upper()],
        )


def _headed(tables: xarray.Dataset, line: str) -> Situation | None:
    """Prints the heading. None if there are no hands to list."""
    situation = situation_of(only_case(tables), line)
    seat = situation.decision.seats[situation.decision.player]
    say(*situation.heading(), *filter(None, [describe(tables)]))
    if not seat.reach.any():
        say("No hand plays this line.")
        return None
    if not seat.chance.any():
        say("No hand of the opponent's comes here, so this play was not solved.")
    elif situation.line.node:
        say(f"This line comes up {100 * seat.chance.sum():.3g}% of the time.")
    return situation


def _print_hands(header: list[str], rows: list[list[str]], limit: int) -> None:
    """The first row is that of all hands."""
    print_table(header, rows[: limit + 1 if limit else None])
    say_left_out(len(rows) - 1, limit, "hands")


def _print_figures(report: Report, table: pandas.DataFrame, labels: list[str]) -> None:
    scale = np.nan_to_num(report.cells.ev.abs().max()) or 1

    def cell(column: str, value: float) -> str:
        if column in labels:
            return as_text(value)
        if column in ("weight", "combos"):
            return f"{value:.4g}" if column == "weight" and value < 1000 else _combos(value)
        return _chips(value, scale) if column.partition("_")[0] == "ev" else _percent(value)

    rows = (list(map(cell, table.columns, row)) for row in table.itertuples(index=False))
    print_table(list(table.columns), rows, left=len(labels))


def _play(group: Group) -> list[str]:
    return [_combos(group.combos), *map(_percent, group.frequency)]


def _combos(count: float) -> str:
    return f"{count:.2f}" if count >= 0.01 else f"{count:.1g}"


def _percent(share: float) -> str:
    return "-" if math.isnan(share) else f"{share:z.1%}"


def _chips(amount: float, pot: float) -> str:
    """A small pot takes more decimals."""
    return "-" if math.isnan(amount) else f"{amount:z.{max(2, 3 - math.floor(math.log10(pot)))}f}"
