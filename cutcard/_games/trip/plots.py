"""A trip's figures."""

from typing import Any

import xarray

from cutcard._games.trip.results import trip_distribution
from cutcard._games.trip.views import TableOf, by_wealth
from cutcard._results.distributions import draw_chances
from cutcard._results.export import optional
from cutcard._results.plots import LINE_COLOURS
from cutcard._results.selection import only_case
from cutcard._results.terminal import plain

# A long trip's distribution has a tail that no figure could show.
_LEAST_TAIL_DRAWN = 1e-6


def draw_distribution(figure: Any, tables: xarray.Dataset) -> None:
    chances = trip_distribution(only_case(tables))
    below, above = chances.values.cumsum(), chances.values[::-1].cumsum()[::-1]
    draw_chances(figure, chances[(below > _LEAST_TAIL_DRAWN) & (above > _LEAST_TAIL_DRAWN)])


def draw_by_wealth(
    table_of: TableOf, figure: Any, tables: xarray.Dataset, rounds_left: int | None = None, state: str | None = None
) -> None:
    """Lines for a few states, and otherwise colours."""
    plane, words = by_wealth(table_of(only_case(tables)), rounds_left, state)
    axes, across, wealth = figure.subplots(), str(plane.dims[0]), plane.wealth.values
    labels = plane[across].values
    axes.set(xlabel="wealth")
    if across == "state" and len(plane) <= 3:
        for label, values, colour, style in zip(labels, plane.values, LINE_COLOURS, ("-", "--", ":"), strict=False):
            marker = "o" if len(wealth) < 30 else ""
            axes.plot(wealth, values, style, color=colour, marker=marker, label=f" {plain(str(label))}")
        axes.set(ylabel=f"{plane.name}{words}")
        axes.legend(title="state")
        axes.grid(alpha=0.3)
        return
    half_step = (wealth[1] - wealth[0]) / 2 if len(wealth) > 1 else 0.5
    extent = wealth[0] - half_step, wealth[-1] + half_step, 0.5, len(plane) + 0.5
    # The stakes of the last rounds are often many times the rest, which a linear scale would leave all one colour.
    norm = optional("matplotlib.colors", "plot").PowerNorm(0.5 if plane.name == "stake" else 1)
    image = axes.imshow(plane.values, norm=norm, origin="lower", aspect="auto", extent=extent, interpolation="nearest")
    figure.colorbar(image, label=plain(f"{plane.name}{words}"))
    axes.set(ylabel=across.replace("_", " "), facecolor="#BBBBBB")
    axes.locator_params(integer=True)
    if across == "state":
        rows = range(0, len(labels), len(labels) // 25 + 1)
        axes.set_yticks([row + 1 for row in rows], [plain(str(labels[row])) for row in rows])
    if plane.isnull().any():
        axes.set_title("Grey where play cannot come", fontsize=9)
