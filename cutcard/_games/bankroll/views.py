"""The bankroll game's tables in a terminal."""

import numpy as np
import xarray
from rich.text import Text

from cutcard._games.bankroll.results import bankroll_distribution, bankroll_policy
from cutcard._results.distributions import print_chances
from cutcard._results.selection import as_text, only_case
from cutcard._results.terminal import print_table, say
from cutcard.solver.bankroll.policy import Policy
from cutcard.solver.core.errors import InputError


def print_policy(tables: xarray.Dataset, wealth: float | None = None) -> None:
    grid, meaning = policy_grid(only_case(tables), wealth)
    signs = "" if "quit" in meaning else "; R on red, B on black, . to pass"

    def cell(value: float) -> Text:
        if value != value or not signs:
            return Text(" " + as_text(value))
        size = f"{abs(value):.0f}" if abs(value) >= 0.5 else "<1"
        return Text(" ." if not value else f" {size}{'R' if value > 0 else 'B'}", "red" if value > 0 else "")

    say(f"Rows are red cards left, and columns black cards left: {meaning}{signs}.")
    header = ["", *(f" {black}" for black in range(grid.shape[1]))]
    print_table(header, ([str(red), *map(cell, row)] for red, row in enumerate(grid)), left=0, tight=True)


def print_distribution(tables: xarray.Dataset, limit: int) -> None:
    print_chances(bankroll_distribution(only_case(tables)), limit)


def policy_grid(case: xarray.Dataset, wealth: float | None) -> tuple[np.ndarray, str]:
    """[red left, black left], positive on red and NaN where there is no decision; and what the numbers are."""
    policy = bankroll_policy(case)
    grid = np.full((int(case.red) + 1, int(case.black) + 1), np.nan)
    if case.objective == "stop":
        grid[policy.red_left, policy.black_left] = ~policy.quits
        return grid, "1 to draw, 0 to quit"
    if not len(policy.stake):
        grid[policy.red_left, policy.black_left] = 100 * policy.fraction
        return grid, "percent of wealth to stake"
    wealth = case.bankroll.item() if wealth is None else wealth
    if wealth < 0 or wealth % 1:
        raise InputError(f"with chips, the wealth must be a whole number, 0 or more, not {wealth:g}.")
    for red, black in set(zip(policy.red_left.tolist(), policy.black_left.tolist(), strict=True)):
        grid[red, black] = _signed_stake(policy, red, black, wealth)
    return grid, f"stake at a wealth of {wealth:,.0f}"


def _signed_stake(policy: Policy, red: int, black: int, wealth: float) -> float:
    try:
        bet = policy.bet(red, black, wealth)
    except InputError:  # play never comes here with this wealth
        return np.nan
    return (bet.stake or 0) * (-1 if bet.colour == "black" else 1)
