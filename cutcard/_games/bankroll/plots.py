"""The bankroll game's figures."""

from typing import Any

import numpy as np
import xarray

from cutcard._games.bankroll.results import bankroll_distribution
from cutcard._games.bankroll.views import policy_grid
from cutcard._results.distributions import draw_chances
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
    draw_chances(figure, bankroll_distribution(only_case(tables)))
