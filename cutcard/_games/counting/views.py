"""Counting's tables in a terminal."""

import numpy as np
import xarray

from cutcard._games.blackjack.views import print_sections
from cutcard._games.counting.index_lists import indices_of, marked_chart
from cutcard._games.counting.words import count_name, money, signed
from cutcard._results.selection import need, only_case
from cutcard._results.terminal import number, print_table, say_left_out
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
    """Neighbouring counts with one bet share a row."""
    case = only_case(tables)
    counts, frequency, advantage, bets = (
        need(case, name).values for name in ("count", "frequency", "advantage", "bet")
    )
    unit = case.unit.item() if "unit" in case else np.nan
    used = np.flatnonzero(frequency)
    runs, rows = np.split(used, np.flatnonzero(np.diff(bets[used])) + 1), []
    for run in runs:
        low, high, bet = signed(counts[run[0]]), signed(counts[run[-1]]), bets[run[0]]
        ends = {(True, True): "any", (True, False): f"{high} or less", (False, True): f"{low} or more"}
        label = ends.get((run is runs[0], run is runs[-1]), low if len(run) == 1 else f"{low} to {high}")
        mean = np.average(advantage[run], weights=frequency[run])
        rows.append([label, f"{frequency[run].sum():.2%}", f"{mean:+.2%}", f"{bet:.2f}" if bet else "watch"])
        rows[-1] += [] if np.isnan(unit) else [money(bet * unit) if bet else ""]
    print_table([count_name(case), "rounds", "advantage", "units", "bet"][: len(rows[0])], rows)


def print_chart(tables: xarray.Dataset) -> None:
    print_sections(marked_chart(only_case(tables)))


def print_indices(tables: xarray.Dataset, limit: int) -> None:
    indices, rows = indices_of(case := only_case(tables)), []
    for index, worth in [*indices.items()][: limit or None]:
        hand, upcard, count, above, below = index.cells
        rows.append([hand, upcard, count, "take it" if index.row == INSURANCE_ROW else above, below])
        rows[-1] += [number(100 * worth, 4)] if "index_worth" in case else []
    print_table(
        ["hand", "upcard", "index", "at or above", "below", "units in 100 rounds"][: 5 + ("index_worth" in case)],
        rows,
        left=5,
    )
    say_left_out(len(indices), limit, "indices")
