"""Blackjack's tables in a terminal."""

import numpy as np
import xarray
from rich.text import Text

from cutcard._games.blackjack import grids
from cutcard._games.blackjack.counting import (
    betting_correlation,
    count_name,
    count_table,
    insurance_words,
    rules_of_sample,
)
from cutcard._results.presentation import caption
from cutcard._results.selection import as_text, column, only_case, varied
from cutcard._results.terminal import Cell, number, print_table, say
from cutcard.storage.layout import CASE


def print_split(tables: xarray.Dataset) -> None:
    values, best = grids.split_grid(only_case(tables))
    marked = np.zeros(values.shape, bool) if best is None else best
    rows: list[list[Cell]] = [
        [
            f"{rank},{rank}",
            *(Text(number(cell, 4) + " *"[int(mark)], "bold" * int(mark)) for cell, mark in zip(*both, strict=True)),
        ]
        for rank, *both in zip(grids.CARD_ORDER, values, marked, strict=True)
    ]
    print_table(["pair", *grids.CARD_ORDER], rows, left=11)
    if best is not None:
        say("* splitting is the best play")


def print_chart(tables: xarray.Dataset) -> None:
    print_sections(grids.strategy_chart(only_case(tables)))


def print_sections(chart: grids.Chart) -> None:
    width, longest = max(6, *map(len, chart.sections)), max(3, *map(len, chart.codes))
    for section, rows in chart.sections.items():
        cells: list[list[Cell]] = [
            [
                f"{label:<{width}}",
                *(
                    Text(f" {code.replace(' ', '/'):<{longest}}", f"black on {grids.COLOURS.get(code[0], 'white')}")
                    for code in codes
                ),
            ]
            for label, codes in rows.items()
        ]
        print_table([section, *(f" {upcard}" for upcard in grids.CARD_ORDER)], cells, left=11, tight=True)
    say("; ".join(grids.legend(chart)), *chart.notes)


def print_differences(tables: xarray.Dataset) -> None:
    pair = only_case(tables, 2)
    one, other = (grids.first_decisions(pair.isel({CASE: index})) for index in (0, 1))
    keys = varied(pair) or [CASE]
    labels = [", ".join(f"{key}={as_text(column(pair, key)[index])}" for key in keys) for index in (0, 1)]
    rows = [
        (
            ",".join(one.hand.values[hand]),
            grids.CARD_ORDER[upcard],
            one.values[hand, upcard],
            other.values[hand, upcard],
        )
        for hand, upcard in np.argwhere(one.values.astype("U1") != other.values.astype("U1"))
    ]
    print_table(["hand", "upcard", *labels], rows, left=4)
    say(f"{len(rows)} of {one.size} first decisions differ.")


def print_counts(tables: xarray.Dataset, system: str, insurance: bool, deck_estimate: int) -> None:
    table = count_table(tables, system, insurance=insurance, deck_estimate=deck_estimate)
    rules = rules_of_sample(tables)
    say(f"{system}: betting correlation {betting_correlation(system, **rules):.4f}; {insurance_words(table)}")
    say(*caption(tables))
    rows = [
        [f"{count:+d}", f"{shoes:,}", *(number(100 * share, 4, "") for share in shares)]
        for count, shoes, *shares in table.itertuples()
    ]
    print_table([count_name(table), "shoes", "frequency %", "+-", "advantage %", "+-"], rows, left=0)
