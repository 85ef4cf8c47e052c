"""A trip's tables, in a terminal and for export."""

from collections.abc import Callable

import numpy as np
import xarray

from cutcard._games.trip.results import trip_distribution
from cutcard._results.distributions import print_chances
from cutcard._results.selection import as_text, column, only_case
from cutcard._results.terminal import print_table, say
from cutcard.solver.betting.tables import ROUND_AMOUNTS
from cutcard.solver.core.errors import InputError, show, suggest

# Gives one case's policy, or its value function.
TableOf = Callable[[xarray.Dataset], xarray.DataArray]


def describe(tables: xarray.Dataset) -> str:
    """What these cases share."""
    forms = {"table": "{}", "rounds": "{} rounds", "bankroll": "from {}", "play": "{} play", "objective": "for {}"}
    values = {name: {*map(as_text, column(tables, name))} - {""} for name in forms}
    return ", ".join(forms[name].format(*each) for name, each in values.items() if len(each) == 1)


def print_distribution(tables: xarray.Dataset, limit: int) -> None:
    print_chances(trip_distribution(only_case(tables)), limit)


def columns_of(table: xarray.DataArray) -> dict[str, np.ndarray]:
    """A row for each cell where play can come."""
    cells = np.nonzero(~np.isnan(table.values))
    labels = {str(axis): table[axis].values[index] for axis, index in zip(table.dims, cells, strict=True)}
    return labels | {str(table.name): table.values[cells]}


def by_wealth(table: xarray.DataArray, rounds_left: int | None, state: str | None) -> tuple[xarray.DataArray, str]:
    """By wealth, and by rounds left for one state or else by state for one round; and what was chosen, in words."""
    rounds, states = table.sizes["rounds_left"], [str(each) for each in table.state.values.tolist()]
    if not rounds:
        raise InputError("this case has no rounds, and so no bets. Choose another.")
    if rounds_left is not None and rounds_left > rounds:
        raise InputError(f"this case has {rounds:,} rounds, so {rounds_left:,.0f} are never left. Choose fewer.")
    if state is not None:
        if state not in states:
            raise InputError(f"this case has no state {show(state)}. {suggest(state, states)}")
        table = table.isel(state=[states.index(state)])
    if table.sizes["state"] == 1 and rounds_left is None:
        plane, words = table.isel(state=0), f" in the state {state}" * (state is not None)
    else:
        left = int(rounds_left or rounds)
        plane, words = table.sel(rounds_left=left), f" with {left:,} round{'s' * (left > 1)} left"
    return plane.dropna("wealth", how="all"), words


def print_by_wealth(
    table_of: TableOf, tables: xarray.Dataset, limit: int, rounds_left: int | None = None, state: str | None = None
) -> None:
    plane, words = by_wealth(table_of(only_case(tables)), rounds_left, state)
    across, wealths = str(plane.dims[0]), plane.sizes["wealth"]
    if across == "rounds_left":
        plane = plane.sel(rounds_left=[*(left for left in ROUND_AMOUNTS if left < len(plane)), len(plane)][::-1])
    every = next(step for step in ROUND_AMOUNTS if not limit or wealths <= step * limit)
    plane = plane.isel(wealth=slice(None, None, every))
    say(f"The {plane.name}{words}, by wealth and {across.replace('_', ' ')}; blank where play cannot come.")
    rows = zip(plane.wealth.values.tolist(), plane.values.T.tolist(), strict=True)
    header = ["wealth", *map(str, plane[across].values.tolist())]
    print_table(header, ([str(wealth), *map(as_text, row)] for wealth, row in rows), left=0)
    if every > 1:
        say(f"One in {every:,} of {wealths:,} wealths; --limit 0 shows all.")
