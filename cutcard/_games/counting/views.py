"""Counting's tables in a terminal."""

import numpy as np
import xarray

from cutcard._games.blackjack.views import print_sections
from cutcard._games.counting.index_lists import indices_of, marked_chart
from cutcard._games.counting.words import count_name, money
from cutcard._results.selection import has_parameter, need, only_case
from cutcard._results.sheet import Grid
from cutcard._results.terminal import number, print_table, say_left_out, signed
from cutcard.solver.counting.indices import INSURANCE_ROW


def print_counts(tables: xarray.Dataset) -> None:
    """Every count that some round has."""
    case = only_case(tables)
    names = [name for name in ("advantage", "variance", "bet") if name in case]
    columns = zip(
        case["count"].values, need(case, "frequency").values, *(case[name].values for name in names), strict=True
    )
    rows = [[signed(count), *(number(each, 6, "") for each in row)] for count, *row in columns if row[0]]
    print_table([count_name(case), "frequency", *names], rows, left=0)


def print_bets(tables: xarray.Dataset) -> None:
    print_table(*bet_grid(only_case(tables))[:3])


def bet_grid(case: xarray.Dataset) -> Grid:
    """Neighbouring counts with one bet share a row."""
    counts, frequency, advantage, bets = (
        need(case, name).values for name in ("count", "frequency", "advantage", "bet")
    )
    unit = case.unit.item() if "unit" in case else np.nan
    used, hands = np.flatnonzero(frequency), np.ones(len(counts), int)
    if has_parameter(case, "hands"):
        hands[~(counts < case.hands_from.item())] = case.hands.item()
    runs, rows = np.split(used, np.flatnonzero((np.diff(bets[used]) != 0) | (np.diff(hands[used]) != 0)) + 1), []
    for run in runs:
        low, high, bet = signed(counts[run[0]]), signed(counts[run[-1]]), bets[run[0]]
        ends = {(True, True): "any", (True, False): f"{high} or less", (False, True): f"{low} or more"}
        label = ends.get((run is runs[0], run is runs[-1]), low if len(run) == 1 else f"{low} to {high}")
        mean = np.average(advantage[run], weights=frequency[run])
        times = f"{hands[run[0]]} x " * bool(hands[run[0]] > 1)
        rows.append(
            [
                label,
                f"{frequency[run].sum():.2%}",
                f"{mean / hands[run[0]]:+.2%}",
                f"{times}{bet:.2f}" if bet else "watch",
            ]
        )
        rows[-1] += [] if np.isnan(unit) else [times + money(bet * unit) if bet else ""]
    return Grid([count_name(case), "rounds", "advantage", "units", "bet"][: len(rows[0])], rows)


def print_chart(tables: xarray.Dataset) -> None:
    print_sections(marked_chart(only_case(tables)))


def print_indices(tables: xarray.Dataset, limit: int) -> None:
    header, rows, labels, _ = index_grid(only_case(tables))
    print_table(header, rows[: limit or None], labels)
    say_left_out(len(rows), limit, "indices")


def index_grid(case: xarray.Dataset) -> Grid:
    rows = []
    for index, worth in indices_of(case).items():
        hand, upcard, count, above, below = index.cells
        rows.append([hand, upcard, count, "take it" if index.row == INSURANCE_ROW else above, below])
        rows[-1] += [number(100 * worth, 4)] if "index_worth" in case else []
    header = "hand", "upcard", "index", "at or above", "below", "units in 100 rounds"
    return Grid(header[: 5 + ("index_worth" in case)], rows, 5)
