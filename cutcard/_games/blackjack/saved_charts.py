"""A chart as a CSV file that `strategy` reads back."""

import csv
import os
from pathlib import Path

from cutcard._games.blackjack import grids
from cutcard._results.export import check_target
from cutcard._results.selection import Results, only_case, with_case_axis
from cutcard.solver.blackjack.strategy.charts import CODES, ROWS, SECTIONS, totals_in
from cutcard.solver.core.errors import InputError
from cutcard.storage.replacing import replacing


def save_chart(results: Results, path: str | os.PathLike[str], *, force: bool = False) -> None:
    """Write the chart of one case whose strategy is `total` or a user's own.

    Each total has its own row, since a spreadsheet would take a range such as 5-8 for a date.
    """
    if (path := Path(path)).suffix.lower() != ".csv":
        raise InputError(f"{path}: a chart is saved as CSV. End the name with .csv.")
    check_target(path, force)
    if (chart := grids.stored_chart(only_case(with_case_axis(results)))) is None:
        raise InputError('this case has no chart. Solve it with strategy = "total", and with chart among its outputs.')
    lines = []
    for section in SECTIONS:
        rows = totals_in(chart, section) if section.title else chart[: len(ROWS)]
        for kind in ("hard", "soft", "pair"):
            own = [
                [label, *(CODES[code] for code in codes)]
                for label, codes in zip(ROWS, rows.tolist(), strict=False)
                if min(codes) >= 0 and (label.startswith(kind) or (kind == "pair" and "," in label))
            ]
            lines += [[grids.section_title(chart, kind, section), *grids.CARD_ORDER], *own] if own else []
    with replacing(path) as temporary, temporary.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(lines)
