"""One case's indices: as a list, as a file that reads back, and on its chart."""

import os
from itertools import groupby

import numpy as np
import xarray

from cutcard._games.blackjack import grids
from cutcard._games.blackjack.playable import stored_chart
from cutcard._games.counting.words import count_name
from cutcard._results.export import save_rows
from cutcard._results.selection import Results, need, only_case, with_case_axis
from cutcard._results.terminal import signed
from cutcard.solver.blackjack.cards import ACE, RANKS
from cutcard.solver.blackjack.strategy import charts
from cutcard.solver.core.errors import InputError
from cutcard.solver.counting.index_files.layouts import HEADER
from cutcard.solver.counting.indices import AS_CHART, CODES, INSURANCE_ROW, SURRENDER_ROW, SURRENDERS, Index


def indices_of(case: xarray.Dataset) -> dict[Index, float]:
    """Each with its worth, which is NaN if it is not stored. The most valuable come first."""
    case = case.sel(upcard=list(RANKS)) if "upcard" in case.dims else case
    counts, above, below = (need(case, name).values for name in ("index", "at_or_above", "below"))
    worths = case.index_worth.values if "index_worth" in case else np.full(counts.shape, np.nan)
    cells = sorted(map(tuple, np.argwhere(~np.isnan(counts)).tolist()), key=lambda cell: -np.nan_to_num(worths[cell]))
    return {Index(cell[0], cell[1], counts[cell], above[cell], below[cell]): worths[cell] for cell in cells}


def index_columns(tables: xarray.Dataset) -> dict[str, np.ndarray]:
    indices = indices_of(case := only_case(tables))
    columns = dict(
        zip(HEADER, np.array([each.cells for each in indices], object).reshape(-1, len(HEADER)).T, strict=True)
    )
    columns["index"] = columns["index"].astype(float)
    return columns | ({"index_worth": np.array([*indices.values()])} if "index_worth" in case else {})


def save_indices(results: Results, path: str | os.PathLike[str], *, force: bool = False) -> None:
    """Write one case's indices as a CSV file that `indices` reads."""
    if (case := only_case(with_case_axis(results))).attrs["game"] != "counting" or not (indices := indices_of(case)):
        raise InputError("these results have no indices to save. Solve counting with the indices best.")
    save_rows(path, [HEADER, *(each.cells for each in indices)], force)


def marked_chart(case: xarray.Dataset) -> grids.Chart:
    """Surrender has a section of its own, as it has indices of its own."""
    indices, chart = {index[:2]: index for index in indices_of(case)}, stored_chart(case)
    plays, giving_up = _marked_cells(chart, indices)
    rows = dict(zip(charts.ROWS, plays.tolist(), strict=False))
    sections = {kind: _joined({name: rows[name] for name in rows if kind in name}) for kind in ("hard", "soft")}
    sections = {grids.section_title(chart, kind, charts.Section()): own for kind, own in sections.items()}
    sections["pair"] = {f"{rank},{rank}": rows[f"{rank},{rank}"] for rank in grids.CARD_ORDER}
    surrenders = {name: row for name, row in zip(charts.ROWS, giving_up.tolist(), strict=True) if set(row) != {"-"}}
    if surrenders and case.surrender.item() != "none":
        sections["surrender"] = {name.removeprefix("hard "): cells for name, cells in surrenders.items()}
    notes = []
    if indices:
        notes.append(f"S3+ is S from a {count_name(case)} of 3 on, and H<-1 is H below -1.")
        notes.append("A pair that is not split follows its total's indices, unless it has its own.")
    if insurance := indices.get((INSURANCE_ROW, ACE)):
        notes.append(f"Take insurance from {signed(insurance.threshold)} on.")
    return grids.Chart(sections | grids.further_sections(grids.in_card_order(chart), plays), notes)


def _marked_cells(chart: np.ndarray, indices: dict[tuple[int, int], Index]) -> tuple[np.ndarray, np.ndarray]:
    """The texts of the chart's plays, and of its surrenders, with the upcards in CARD_ORDER."""
    codes = np.array(charts.CODES, object)[chart]
    plays, surrenders = codes.copy(), codes[: len(charts.ROWS)].copy()
    for row, upcard in np.ndindex(surrenders.shape):
        surrenders[row, upcard] = _surrender_cell(codes[row, upcard], indices.get((SURRENDER_ROW + row, upcard)))
        # A total's index holds in every section, until the hand has doubled.
        sections = charts.SECTIONS if row < charts.FIRST_PAIR_ROW else [charts.Section()]
        for place in (charts.first_row(section) + row for section in sections if not section.doubles):
            plays[place, upcard] = _play_cell(codes[place, upcard], indices.get((row, upcard)))
    return grids.in_card_order(plays), grids.in_card_order(surrenders)


def _play_cell(code: str, index: Index | None) -> str:
    code = code.removeprefix("R").capitalize()
    if index is None:
        return code
    above, below = (code if side == AS_CHART else CODES[side] for side in (index.at_or_above, index.below))
    if above == below:
        return above
    return f"{below} {above}{index.threshold:g}+" if below == code else f"{above} {below}<{index.threshold:g}"


def _surrender_cell(code: str, index: Index | None) -> str:
    if index is None:
        return "R" if code[0] == "R" else "-"
    return f"R{index.threshold:g}+" if index.at_or_above == SURRENDERS else f"R<{index.threshold:g}"


def _joined(rows: dict[str, list[str]]) -> dict[str, list[str]]:
    """Neighbours that are equal become one row."""
    joined = {}
    for cells, run in groupby(rows, rows.__getitem__):
        first, *others = (name.split()[1] for name in run)
        joined[f"{first}-{others[-1]}" if others else first] = cells
    return joined
