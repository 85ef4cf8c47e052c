"""A chart as a CSV file that `strategy` reads back."""

import os

import numpy as np
import xarray

from cutcard._games.blackjack import grids
from cutcard._games.blackjack.playable import Playable, playable_chart
from cutcard._results.export import save_rows
from cutcard._results.selection import Results, only_case, with_case_axis
from cutcard.solver.blackjack.cards import RANKS
from cutcard.solver.blackjack.strategy.chart_files import TO_GET_A_CHART
from cutcard.solver.blackjack.strategy.charts import CODES, ROWS, SECTIONS, VARIANT_ROWS, empty_chart, totals_in
from cutcard.solver.core.errors import InputError, caution


def save_chart(results: Results, path: str | os.PathLike[str], *, force: bool = False) -> None:
    """Write one case's chart, or else the best one for its shoe, under a line that says what it is worth.

    Each total has its own row, since a spreadsheet would take a range such as 5-8 for a date.
    """
    if (case := only_case(with_case_axis(results))).attrs["game"] != "blackjack":
        raise InputError("these are not results of blackjack, which alone has charts. Give some that are.")
    playable = playable_chart(case)
    chart, lines = grids.in_card_order(playable.chart), [[playable.worth(case)]]
    for section in SECTIONS:
        rows = totals_in(chart, section) if section.title else chart[: len(ROWS)]
        for kind in ("hard", "soft", "pair"):
            own = [
                [label, *(CODES[code] for code in codes)]
                for label, codes in zip(ROWS, rows.tolist(), strict=False)
                if min(codes) >= 0 and (label.startswith(kind) or (kind == "pair" and "," in label))
            ]
            lines += [[grids.section_title(chart, kind, section), *grids.CARD_ORDER], *own] if own else []
    save_rows(path, lines, force)


def chart_columns(tables: xarray.Dataset) -> dict[str, np.ndarray]:
    """One case's chart with all its sections, as a row for each cell."""
    case = only_case(tables)
    if case.chart.min() < 0:
        caution(f"only total and a chart of your own have codes, so some cells are `none`. {TO_GET_A_CHART}")
    playable = playable_chart(case) if case.chart.min() >= 0 else Playable(empty_chart(), np.nan, [])
    rows, upcards = np.nonzero((playable.chart >= 0) | (np.arange(len(playable.chart)) < len(ROWS))[:, None])
    return {
        "chart_ev": np.full(len(rows), playable.value),
        "chart_row": np.array((*ROWS, *VARIANT_ROWS), object)[rows],
        "upcard": np.array(RANKS, object)[upcards],
        "chart": np.array((*CODES, "none"), object)[playable.chart[rows, upcards]],
    }
