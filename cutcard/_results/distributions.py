"""The distribution of a final wealth, in a terminal and in a figure."""

from typing import Any

import xarray

from cutcard._results.plots import LINE_COLOURS
from cutcard._results.selection import as_text
from cutcard._results.terminal import print_table, say_left_out


def print_chances(chances: xarray.DataArray, limit: int) -> None:
    rows = zip(chances.wealth.values[: limit or None].tolist(), chances.values.tolist(), strict=False)
    print_table(["wealth", "probability"], ([*map(as_text, row)] for row in rows), left=0)
    say_left_out(len(chances), limit, "outcomes")


def draw_chances(figure: Any, chances: xarray.DataArray) -> None:
    wealth, (each, total) = chances.wealth.values, figure.subplots(2, sharex=True)
    each.vlines(wealth, 0, chances.values, color=LINE_COLOURS[0], linewidth=3 if len(wealth) < 60 else 1)
    total.step([wealth[0], *wealth], [0, *chances.values.cumsum()], where="post", color=LINE_COLOURS[0])
    each.set(ylabel="chance", ylim=(0, None))
    total.set(xlabel="final wealth", ylabel="chance of this or less")
    if wealth[-1] > 50 * max(wealth @ chances.values, 1):
        total.set_xscale("symlog")
        total.xaxis.set_major_formatter("{x:g}")
    total.grid(alpha=0.3)
