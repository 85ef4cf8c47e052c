"""A poker decision on the 13 by 13 grid of hands, and reports as bars."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas
import xarray

from cutcard._games.poker.hand_classes import by_class, whole_range
from cutcard._games.poker.reports import MEASURES, Report, report_of
from cutcard._games.poker.results import situation_of
from cutcard._results.plots import LINE_COLOURS, wrapped
from cutcard._results.selection import as_text, only_case
from cutcard._results.terminal import plain
from cutcard.solver.core.errors import InputError
from cutcard.solver.poker.model.cards import HAND_BITS, RANKS, bits_of
from cutcard.solver.poker.model.ranges import hand_classes
from cutcard.solver.poker.model.tree import PLAYERS
from cutcard.storage.layout import CASE

_PASSIVE = {"fold": "#BBBBBB", "check": "#56B4E9", "call": "#56B4E9"}
_MOST_LABELS = 52
_BESIDE = {"loc": "center left", "bbox_to_anchor": (1, 0.5), "fontsize": 8, "title_fontsize": 8}


def draw_range(figure: Any, tables: xarray.Dataset, line: str = "") -> None:
    from matplotlib.patches import Rectangle

    situation = situation_of(only_case(tables), line)
    decision, axes = situation.decision, figure.subplots()
    classes, colours = by_class(decision), _colours(decision.actions)
    for row, across in np.ndindex(13, 13):
        high, low = (RANKS[12 - place] for place in sorted((row, across)))
        name = high + low + ("" if row == across else "s" if row < across else "o")
        if group := classes.get(name):
            height = group.combos / np.count_nonzero(HAND_BITS[hand_classes()[name]] & bits_of(decision.board) == 0)
            for end, share, colour in zip(np.cumsum(group.frequency), group.frequency, colours, strict=True):
                axes.add_patch(Rectangle((across + end - share, row + 1), share, -height, color=colour, linewidth=0))
        axes.add_patch(Rectangle((across, row), 1, 1, fill=False, color="#888888", linewidth=0.5))
        axes.text(across + 0.5, row + 0.5, name, ha="center", va="center", fontsize=7, alpha=1 if group else 0.3)
    axes.set(xlim=(0, 13), ylim=(13, 0), xticks=[], yticks=[], aspect=1)
    axes.set_title("\n".join(situation.heading()), fontsize=9, wrap=True)
    axes.set_xlabel(
        "Widths are how often. Heights are the share that comes here\nof the combos that the board leaves.", fontsize=8
    )
    _action_legend(axes, situation.strategy.nodes.sized_labels(situation.line.node), whole_range(decision).frequency)


def draw_report(figure: Any, tables: xarray.Dataset, line: str = "") -> None:
    """Boards have no order of their own, so they go from the most passive play to the least."""
    report = _reached(tables, line)
    table = report.overall()
    total, rows = table.iloc[-1], table[:-1]
    if not report.by_runout:
        rows = rows.sort_values(next(iter(report.actions)), ascending=False, kind="stable")
    lower = _panels(figure, report, rows, total)
    for measure, axes in lower.items():
        for player, colour, marker in zip(PLAYERS, LINE_COLOURS, "os", strict=False):
            name, size = f"{measure}_{player}", 4 if len(rows) <= _MOST_LABELS else 1
            axes.plot(rows[name].to_numpy(), marker, color=colour, markersize=size, label=player.upper())
            axes.axhline(total[name], color=colour, linewidth=0.8, linestyle="--")
    lower["ev"].legend(title="dashes: total", **_BESIDE)
    telling = [name for name in report.labels if name != CASE and report.labels[name].nunique() > 1]
    labels = report.labels[telling or report.labels.columns[:1]].iloc[rows.row]
    _label(lower["eqr"], [" ".join(map(as_text, each)) for each in labels.itertuples(index=False)])


def draw_kinds(figure: Any, tables: xarray.Dataset, line: str = "") -> None:
    report = _reached(tables, line)
    rows = report.totals().query(f"player == '{report.player}'")
    lower = _panels(figure, report, rows, rows.iloc[0])
    for measure, axes in lower.items():
        axes.bar(range(len(rows)), rows[measure], color=LINE_COLOURS[0])
    _label(lower["eqr"], [f"{kind} ({share:.1%})" for kind, share in zip(rows.kind, rows.share, strict=True)])


def _reached(tables: xarray.Dataset, line: str) -> Report:
    report = report_of(tables, line)
    if report.cells.empty:
        raise InputError("no pair of hands ever plays this line, so there is nothing to draw. Choose another.")
    return report


def _panels(figure: Any, report: Report, rows: pandas.DataFrame, total: pandas.Series) -> dict[str, Any]:
    """Draws the rows' frequencies. Returns the empty axes under them, by measure."""
    figure.set_size_inches(9, 7)
    axes, *lower = figure.subplots(4, sharex=True, height_ratios=[3, 1, 1, 1])
    edges, below = np.arange(len(rows) + 1) - 0.5, np.zeros(len(rows))
    for action, colour in zip(report.actions, _colours(list(report.actions)), strict=True):
        above = below + rows[action].fillna(0).to_numpy()
        axes.stairs(above, edges, baseline=below, fill=True, color=colour, linewidth=0)
        below = above
    if len(rows) <= _MOST_LABELS:
        axes.vlines(edges, 0, 1, color="white", linewidth=1)
    axes.set(xlim=edges[[0, -1]], ylim=(0, 1), ylabel="frequency")
    axes.set_title(wrapped([report.heading]), fontsize=10)
    _action_legend(axes, report.actions, total[list(report.actions)])
    for each, title in zip(lower, ("EV", "equity", "realisation"), strict=True):
        each.set_ylabel(title)
    return dict(zip(MEASURES, lower, strict=True))


def _label(axes: Any, labels: list[str]) -> None:
    step = len(labels) // (_MOST_LABELS + 1) + 1
    axes.set_xticks(
        range(0, len(labels), step), [plain(label)[:40] for label in labels[::step]], rotation=90, fontsize=7
    )


def _colours(actions: Sequence[str]) -> list[Any]:
    from matplotlib import colormaps

    wagers = iter(colormaps["YlOrBr"](np.linspace(0.3, 0.75, len(set(actions) - set(_PASSIVE)))))
    return [_PASSIVE[action] if action in _PASSIVE else next(wagers) for action in actions]


def _action_legend(axes: Any, sizes: Mapping[str, float], frequencies: Any) -> None:
    """`sizes` has each action's share of the pot, or NaN where that differs from case to case."""
    from matplotlib.patches import Patch

    labels = [
        action + f" ({size:.0%} pot)" * bool(size > 0) + f": {frequency:.1%}" * (not np.isnan(frequency))
        for (action, size), frequency in zip(sizes.items(), frequencies, strict=True)
    ]
    patches = [Patch(color=colour) for colour in _colours(list(sizes))]
    axes.legend(patches, labels, title="overall", **_BESIDE)
