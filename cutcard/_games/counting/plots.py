"""Counting's figures."""

from typing import Any

import numpy as np
import xarray

from cutcard._games.blackjack.plots import draw_sections
from cutcard._games.counting.index_lists import marked_chart
from cutcard._games.counting.words import count_name
from cutcard._results.plots import LINE_COLOURS, PLOTS
from cutcard._results.selection import need, only_case, varied
from cutcard.solver.core.errors import InputError

# Rarer counts are left off.
_LEAST_FREQUENCY = 5e-4


def draw_count(figure: Any, tables: xarray.Dataset) -> None:
    case = only_case(tables)
    shown = case.isel(count=np.flatnonzero(need(case, "frequency").values >= _LEAST_FREQUENCY))
    counts, (advantage, frequency, bet) = shown["count"].values, figure.subplots(3, sharex=True)
    figure.set_size_inches(7, 7)
    advantage.plot(counts, 100 * need(shown, "advantage").values, "o-", ms=3, color=LINE_COLOURS[0])
    advantage.axhline(0, color="black", linewidth=0.8)
    frequency.bar(counts, 100 * shown.frequency.values, color=LINE_COLOURS[0])
    bet.bar(counts, need(shown, "bet").values, color=LINE_COLOURS[1])
    for axes, label in ((advantage, "advantage, %"), (frequency, "rounds, %"), (bet, "bet, units")):
        axes.set(ylabel=label, axisbelow=True)
        axes.grid(alpha=0.3)
    bet.set(xlabel=f"{count_name(case)}, rounded down")
    bet.locator_params("x", integer=True, nbins=15)


def draw_penetration(figure: Any, tables: xarray.Dataset, by: str = "") -> None:
    if {"penetration", "cards_dealt"}.isdisjoint(varied(tables)):
        raise InputError("these cases have one penetration. Sweep it, or choose another kind.")
    # The one follows from the other, and so is not something else that varies.
    PLOTS["sweep"](figure, tables.drop_vars("cards_dealt"), result="score", x="penetration", by=by)
    (axes,) = figure.axes
    axes.set(ylabel="SCORE", ylim=(0, None))
    axes.xaxis.set_major_formatter("{x:.0%}")


def draw_chart(figure: Any, tables: xarray.Dataset) -> None:
    draw_sections(figure, marked_chart(only_case(tables)), inches=4.4)
