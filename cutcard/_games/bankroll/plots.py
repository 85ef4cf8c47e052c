"""The bankroll game's figures."""

from typing import Any

import numpy as np
import xarray

from cutcard._games.bankroll.results import bankroll_distribution
from cutcard._games.bankroll.views import policy_grid
from cutcard._results.plots import LINE_COLOURS
from cutcard._results.selection import only_case


def draw_policy(figure: Any, tables: xarray.Dataset, wealth: float | None = None) -> None:
    grid, meaning = policy_grid(only_case(tables), wealth)
    axes, reach = figure.subplots(), np.nanmax(np.abs(grid), initial=1)
    image = axes.imshow(grid, cmap="RdBu_r", vmin=-reach, vmax=reach, origin="lower")
    figure.colorbar(image, label=meaning + ": positive on red, negative on black" * ("quit" not in meaning))
    axes.set(xlabel="black cards left", ylabel="red cards left", facecolor="#BBBBBB")
    axes.set_title("Grey where there is no decision", fontsize=9)
    axes.locator_params(integer=True)


def draw_distribution(figure: Any, tables: xarray.Dataset) -> None:
    chances = bankroll_distribution(only_case(tables))
    wealth, (each, total) = chances.wealth.values, figure.subplots(2, sharex=True)
    each.vlines(wealth, 0, chances.values, color=LINE_COLOURS[0], linewidth=3 if len(wealth) < 60 else 1)
    total.step([wealth[0], *wealth], [0, *chances.values.cumsum()], where="post", color=LINE_COLOURS[0])
    each.set(ylabel="chance", ylim=(0, None))
    total.set(xlabel="final wealth", ylabel="chance of this or less")
    if wealth[-1] > 50 * max(wealth @ chances.values, 1):
        total.set_xscale("symlog")
        total.xaxis.set_major_formatter("{x:g}")
    total.grid(alpha=0.3)
