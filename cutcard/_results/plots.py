"""Figures, in colours that the colour-blind can tell apart; none relies on colour alone."""

from typing import Any

import numpy as np
import pandas
import xarray

from cutcard._games.bankroll.results import bankroll_distribution
from cutcard._games.blackjack.counting import System, count_table
from cutcard._games.blackjack.rules import format_rules
from cutcard._games.poker.results import poker_strategy
from cutcard._results import grids
from cutcard._results.export import optional
from cutcard._results.selection import (
    Results,
    as_text,
    column,
    find_column,
    find_number,
    only_case,
    varied,
    with_case_axis,
)
from cutcard._results.terminal import plain
from cutcard.solver.core.errors import InputError, show, suggest
from cutcard.solver.poker.model.cards import RANKS

_LINES = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
_MARKERS = "osD^vP*X"


def plot(results: Results, kind: str = "sweep", **options: Any) -> Any:
    """A matplotlib Figure. `kind` is sweep, split, chart, policy, distribution, range or count.

    `sweep` takes `result`, `x` and `by`; `policy` takes `wealth`; `range` takes `line`; `count` takes `system`.
    """
    if kind not in _KINDS:
        raise InputError(f"there is no plot {show(kind)}. {suggest(kind, _KINDS)}")
    draw, known = _KINDS[kind]
    if unknown := options.keys() - known:
        raise InputError(f"the plot {kind} takes no {unknown.pop()}. Leave it out, or choose another kind.")
    figure = optional("matplotlib.figure", "plot").Figure(figsize=(7, 5), layout="constrained", dpi=130)
    with optional("matplotlib", "plot").rc_context({"text.parse_math": False}):
        draw(figure, with_case_axis(results), **options)
    return figure


def _sweep(figure: Any, tables: xarray.Dataset, result: str = "", x: str = "", by: str = "") -> None:
    keys = varied(tables)
    if not keys and not x:
        raise InputError("nothing varies among these cases, so there is no sweep to plot. Choose another kind.")
    counts = {key: len(pandas.unique(column(tables, key))) for key in keys}
    y = find_number(tables, result)
    by = by and find_column(tables, by)
    x = find_column(tables, x or max(keys, key=lambda key: (key != by, tables[key].dtype.kind in "if", counts[key])))
    by = by or next((key for key in keys if key != x and counts[key] <= len(_LINES)), "")
    across = column(tables, x)
    ordered = across.dtype.kind in "if" and np.isfinite(across).all()
    frame = pandas.DataFrame({"x": across if ordered else [*map(as_text, across)], "y": tables[y].values.astype(float)})
    frame["by"] = [*map(as_text, column(tables, by))] if by else ""
    if frame["by"].nunique() > len(_LINES):
        raise InputError(f"{by} has over {len(_LINES)} values, too many for lines. Choose some with --where.")
    axes = figure.subplots()
    for colour, marker, (label, part) in zip(_LINES, _MARKERS, frame.groupby("by", sort=False), strict=False):
        spread = part.groupby("x", sort=bool(ordered))["y"].agg(["mean", "min", "max"])
        axes.plot(
            spread["mean"], color=colour, marker=marker, markevery=len(spread) // 20 + 1, label=f" {plain(label)}"
        )
        axes.fill_between(spread.index, spread["min"], spread["max"], color=colour, alpha=0.12, linewidth=0)
    if by:
        axes.legend(title=by)
    rest = [key for key in keys if key not in (x, by)] if frame.duplicated(["x", "by"]).any() else []
    axes.set(xlabel=x, ylabel=y)
    axes.set_title(f"Mean and range over {', '.join(rest)}" if rest else "", fontsize=9, wrap=True)
    axes.grid(alpha=0.3)
    if not ordered and frame["x"].str.len().sum() / max(frame["by"].nunique(), 1) > 60:
        axes.tick_params("x", labelrotation=90)


def _card_axes(axes: Any, rows: list[str]) -> None:
    axes.set_xticks(range(10), grids.CARD_ORDER)
    axes.set_yticks(range(len(rows)), rows)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)


def _split(figure: Any, tables: xarray.Dataset) -> None:
    from matplotlib.patches import Rectangle

    case, axes = only_case(tables), figure.subplots()
    values, best = grids.split_grid(case)
    reach = np.nanmax(np.abs(values), initial=0.1)
    figure.colorbar(
        axes.imshow(values, cmap="PuOr_r", vmin=-reach, vmax=reach, aspect="auto"), label="value of splitting"
    )
    for (row, upcard), value in np.ndenumerate(values):
        if value == value:
            colour = "white" if abs(value) > 0.6 * reach else "black"
            axes.text(upcard, row, f"{value:+.2f}", ha="center", va="center", fontsize=8, color=colour)
        if best is not None and best[row, upcard]:
            axes.add_patch(Rectangle((upcard - 0.44, row - 0.42), 0.88, 0.84, fill=False, linewidth=1.2))
    _card_axes(axes, [f"{rank},{rank}" for rank in grids.CARD_ORDER])
    axes.set(title=format_rules(case), xlabel="upcard" + "; framed where splitting is best" * (best is not None))


def _chart(figure: Any, tables: xarray.Dataset) -> None:
    from matplotlib.colors import to_rgb

    case = only_case(tables)
    chart = grids.strategy_chart(case)
    figure.set_size_inches(9, 4.8)
    for axes, (section, rows) in zip(figure.subplots(1, 3), chart.sections.items(), strict=True):
        axes.imshow(
            [[to_rgb(grids.COLOURS.get(code[0], "#DDDDDD")) for code in row] for row in rows.values()], aspect=0.9
        )
        for (row, upcard), code in np.ndenumerate(np.array(list(rows.values()))):
            axes.text(upcard, row, code, ha="center", va="center", fontsize=7)
        _card_axes(axes, list(rows))
        axes.set(title=section, anchor="N")
    figure.suptitle(format_rules(case))
    notes = "\n* except " + "; ".join(chart.notes) if chart.notes else ""
    figure.supxlabel("; ".join(grids.legend(chart)) + notes, fontsize=8, wrap=True)


def _policy(figure: Any, tables: xarray.Dataset, wealth: float | None = None) -> None:
    grid, meaning = grids.policy_grid(only_case(tables), wealth)
    axes, reach = figure.subplots(), np.nanmax(np.abs(grid), initial=1)
    image = axes.imshow(grid, cmap="RdBu_r", vmin=-reach, vmax=reach, origin="lower")
    figure.colorbar(image, label=meaning + ": positive on red, negative on black" * ("quit" not in meaning))
    axes.set(xlabel="black cards left", ylabel="red cards left", facecolor="#BBBBBB")
    axes.set_title("Grey where there is no decision", fontsize=9)
    axes.locator_params(integer=True)


def _distribution(figure: Any, tables: xarray.Dataset) -> None:
    chances = bankroll_distribution(only_case(tables))
    wealth, (each, total) = chances.wealth.values, figure.subplots(2, sharex=True)
    each.vlines(wealth, 0, chances.values, color=_LINES[0], linewidth=3 if len(wealth) < 60 else 1)
    total.step([wealth[0], *wealth], [0, *chances.values.cumsum()], where="post", color=_LINES[0])
    each.set(ylabel="chance", ylim=(0, None))
    total.set(xlabel="final wealth", ylabel="chance of this or less")
    if wealth[-1] > 50 * max(wealth @ chances.values, 1):
        total.set_xscale("symlog")
        total.xaxis.set_major_formatter("{x:g}")
    total.grid(alpha=0.3)


def _range(figure: Any, tables: xarray.Dataset, line: str = "") -> None:
    from matplotlib import colormaps
    from matplotlib.patches import Patch, Rectangle

    decision = poker_strategy(only_case(tables)).at(line)
    classes, actions, axes = grids.by_hand_class(decision), decision.action.values.tolist(), figure.subplots()
    passive = {"fold": "#BBBBBB", "check": "#56B4E9", "call": "#56B4E9"}
    wagers = iter(colormaps["YlOrBr"](np.linspace(0.3, 0.75, len(set(actions) - set(passive)))))
    colours = [passive[action] if action in passive else next(wagers) for action in actions]
    for row, across in np.ndindex(13, 13):
        high, low = (RANKS[12 - place] for place in sorted((row, across)))
        name, most = (
            (high + low, 6) if row == across else (high + low + "s", 4) if row < across else (high + low + "o", 12)
        )
        combos, shares, _ = classes.get(name, (0, np.zeros(len(actions)), 0))
        for start, share, colour in zip(np.cumsum(shares) - shares, shares, colours, strict=True):
            axes.add_patch(Rectangle((across + start, row + 1), share, -combos / most, color=colour, linewidth=0))
        axes.add_patch(Rectangle((across, row), 1, 1, fill=False, color="#888888", linewidth=0.5))
        axes.text(across + 0.5, row + 0.5, name, ha="center", va="center", fontsize=7, alpha=1 if combos else 0.3)
    title = f"{decision.player.upper()} on {decision.board}" + f", after {line}" * bool(line)
    axes.set(xlim=(0, 13), ylim=(13, 0), xticks=[], yticks=[], aspect=1, title=title)
    axes.set_xlabel("Widths are how often; heights are the share of combos that come here", fontsize=8)
    figure.legend([Patch(color=colour) for colour in colours], actions, loc="outside right center")


def _count(figure: Any, tables: xarray.Dataset, system: System = "Hi-Lo") -> None:
    table, (advantage, frequency) = count_table(tables, system), figure.subplots(2, sharex=True)
    advantage.errorbar(table.index, 100 * table.advantage, 100 * table.advantage_se, fmt="o", ms=3, color=_LINES[0])
    advantage.axhline(0, color="black", linewidth=0.8)
    advantage.set(ylabel="advantage, %", title=f"{system}, with standard errors")
    advantage.grid(alpha=0.3)
    frequency.bar(table.index, 100 * table.frequency, yerr=100 * table.frequency_se, color=_LINES[0])
    frequency.set(xlabel="true count, rounded down", ylabel="shoes, %")


_KINDS: dict[str, tuple[Any, set[str]]] = {
    "sweep": (_sweep, {"result", "x", "by"}),
    "split": (_split, set()),
    "chart": (_chart, set()),
    "policy": (_policy, {"wealth"}),
    "distribution": (_distribution, set()),
    "range": (_range, {"line"}),
    "count": (_count, {"system"}),
}
