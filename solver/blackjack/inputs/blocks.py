"""Finding the labelled blocks of a sheet: strategy charts, and tables of values.

A block is a grid with cards along the top, or rows under named columns. Grids may stand under one another or side by
side, each with a title above it or in its corner. Rows of prose are passed over.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import groupby, takewhile
from typing import NamedTuple

from cutcard.solver.blackjack.inputs.vocabulary import (
    COLUMNS,
    KINDS,
    PLAYS,
    heading_in,
    marked,
    ranks_in,
    upcard_in,
    words_in,
)
from cutcard.solver.core.errors import InputError
from cutcard.solver.core.tables import Row, Table

# So many rows are far more than any chart or table has.
_MOST_ROWS = 20_000


class Cell(NamedTuple):
    line: int
    # What a kind column says of the row, such as `soft`.
    kind: str
    # The labels down the side and along the top. In named columns, they are the hand and the upcard.
    side: str
    top: str
    # In named columns: the action that the row or the column is for, if any.
    action: str
    text: str


@dataclass
class Block:
    # The line of text above it, and what is in its corner.
    titles: list[str]
    is_grid: bool
    cells: list[Cell] = field(default_factory=list)


def spread(cells: list[str]) -> list[str]:
    """A table that is pasted from a forum or a terminal has only spaces between its cells."""
    return cells[0].split() if len(cells) == 1 else cells


def header_score(cells: list[str]) -> int:
    is_spaced, cells = len(cells) == 1, spread(cells)
    named, actions = _named_columns(cells)
    is_prose = is_spaced and len(named) + len(actions) < len(cells)
    if "hand" in named and "upcard" in named and (len(named) > 2 or actions) and not is_prose:
        return 100
    labels = [cell for cell in cells[_first_label(cells) :] if cell]
    runs = _runs(cells)
    # Other text may stand only between grids that are side by side, or before all ten upcards.
    is_header = (
        len(runs) > 1 or sum(map(len, runs)) == len(labels) or (is_spaced and len(runs[0] if runs else ()) >= 10)
    )
    return max((len({cells[column] for column in run}) for run in runs), default=0) * is_header


def blocks_in(table: Table, is_entry: Callable[[str], bool]) -> list[Block]:
    """`is_entry` tells the cells of a grid from prose."""
    rows = [(line, spread(cells)) for _, (line, cells) in zip(range(_MOST_ROWS + 1), table.all_rows(), strict=False)]
    if len(rows) > _MOST_ROWS:
        raise InputError(f"{table.source}: this has over {_MOST_ROWS:,} rows. Keep only the one chart or table.")
    above = list(takewhile(lambda row: row[0] < table.header[0], rows))
    if not (score := header_score(table.header[1])):
        return []
    if score == 100:
        return [listed(table, rows[len(above)][1], rows[len(above) + 1 :])]
    # The fullest header need not be the first.
    start = next(index for index, (_, cells) in enumerate(rows) if index == len(above) or header_score(cells) >= 10)
    found = list(_grids(table, rows, start, is_entry))
    return [block for block in found if block.cells]


def listed(table: Table, header: list[str], rows: list[Row]) -> Block:
    (named, actions), block = _named_columns(header), Block([], is_grid=False)
    for line, cells in rows:
        cells = [*_joined(cells, named["hand"], len(header)), *[""] * len(header)]
        if any(cells[len(header) :]):
            raise InputError(f"{table.place(line)}: there are more cells than the header has. Check the commas.")
        own = {name: cells[column] for name, column in named.items()}
        labels = line, own.get("kind", ""), own["hand"], own["upcard"]
        if actions:
            block.cells += [Cell(*labels, header[column], cells[column]) for column in actions]
        elif "value" in own:
            block.cells.append(Cell(*labels, own.get("action", ""), own["value"]))
        else:
            block.cells.append(Cell(*labels, "", own.get("action", "")))
    return block


def _named_columns(header: list[str]) -> tuple[dict[str, int], list[int]]:
    """The columns by what they hold; and where no one column has the values, those that each have an action's."""
    headings = list(map(heading_in, header))
    named = {COLUMNS[heading]: column for column, heading in enumerate(headings) if heading in COLUMNS}
    bare = [re.sub(r"^ev_|_ev$|_down", "", heading) for heading in headings]
    actions = [column for column, word in enumerate(bare) if len(word) > 2 and PLAYS.get(word, "y") in "shdpr"]
    if "rules" in headings:  # an export, whose columns `double` and `surrender` are rules
        return named, []
    return named, actions if len(actions) > 1 or "value" not in named else []


def _is_label(cell: str) -> bool:
    """An upcard, or a pair. With a decimal comma, a value such as 6,45 reads as cards too, but seldom as a pair."""
    return not cell.startswith("-") and (upcard_in(cell) is not None or len(set(ranks_in(cell))) == 1)


def _first_label(cells: list[str]) -> int:
    return next((column for column, cell in enumerate(cells) if _is_label(cell)), len(cells))


def _runs(cells: list[str]) -> list[list[int]]:
    """The columns of each grid that this row may head. Where there are several, each has all ten upcards."""
    runs = [list(run) for is_label, run in groupby(range(len(cells)), lambda at: _is_label(cells[at])) if is_label]
    whole = [run for run in runs if len(run) >= 10]
    return whole if len(whole) > 1 else runs[-1:]


def _joined(cells: list[str], at: int, width: int) -> list[str]:
    """8,8 without quotes has fallen into two cells."""
    if len(cells) > width and len(ranks_in(marked(joined := ",".join(cells[at : at + 2]))[1])) == 2:
        return [*cells[:at], joined, *cells[at + 2 :]]
    return cells


class _Grid(NamedTuple):
    # The columns of its side, and of its cells.
    margin: range
    columns: range
    labels: list[str]


def _grids(table: Table, rows: list[Row], start: int, is_entry: Callable[[str], bool]) -> Iterator[Block]:
    title = " ".join(filter(None, rows[start - 1][1])) if start else ""
    grids: list[_Grid] = []
    blocks: list[Block] = []
    for line, cells in rows[start:]:
        score, is_spaced = header_score(cells), len(table.header[1]) == 1
        labels = [cell for cell in cells[_first_label(cells) :] if cell]
        if not grids or (score and (labels == grids[0].labels or (score >= 10 and len(ranks_in("".join(labels))) > 9))):
            grids, corners = _grids_under(cells, is_spaced)
            blocks = [Block([title, corner], True) for corner in corners]
            yield from blocks
            title = ""
        elif _has_entries(cells, grids, is_entry):
            title = ""
            for grid, block in zip(grids, blocks, strict=True):
                _add_row(table.place(line), line, cells, grid, block, grid is grids[-1], is_spaced)
        else:
            title = " ".join(filter(None, cells))
            # A title alone may start a block, under the header that is above it.
            if len(grids) == 1 and words_in(title)[:1] and words_in(title)[0] in KINDS | PLAYS:
                yield (blocks := [Block([title, ""], True)])[0]


def _grids_under(header: list[str], is_spaced: bool) -> tuple[list[_Grid], list[str]]:
    grids, corners, end = [], [], 0
    for run in _runs(header):
        labels, first = [header[column] for column in run], 1 if is_spaced else max(run[0], 1)
        if len(labels) % 2 == 0 and labels[::2] == labels[1::2]:  # 8,8 without quotes
            labels = [f"{label},{label}" for label in labels[::2]]
        grids.append(_Grid(range(end, first), range(first, first + len(labels)), labels))
        corners.append(" ".join(filter(None, header[end : run[0]])))
        end = run[-1] + 1
    return grids, corners


def _has_entries(cells: list[str], grids: list[_Grid], is_entry: Callable[[str], bool]) -> bool:
    filled = [cell for cell in cells[grids[0].columns[0] :] if cell]
    side = "".join(cells[: grids[0].columns[0]][-1:])
    is_hand = bool(ranks_in(rest := marked(side)[1])) or rest.isdigit()
    if is_hand and len(filled) <= grids[-1].columns[-1] + 1:
        return True
    # A legend, such as `H = hit`, has plays in it too, but few.
    return 2 * sum(map(is_entry, filled)) > max(len(filled), len(grids[0].columns))


def _add_row(place: str, line: int, cells: list[str], grid: _Grid, block: Block, is_last: bool, spaced: bool) -> None:
    end = grid.columns[-1] + 1
    if is_last:
        filled = cells[: max(column for column, cell in enumerate(cells) if cell) + 1]
        cells = _joined(cells, grid.margin[-1], end) if len(filled) > end or len(cells) == end + 1 else cells
        if spaced and len(cells) > end:  # a label of several words
            cells = [" ".join(cells[: len(cells) - end + 1]), *cells[len(cells) - end + 1 :]]
        if extra := [cell for cell in cells[end:] if re.fullmatch(r"[\d.,%+-]+|\w\w?", cell)]:
            count = len(grid.labels)
            raise InputError(f"{place}: there are {count + len(extra)} values for {count} columns. Give one each.")
    cells = [*cells, *[""] * end]
    *before, side = (cells[column] for column in grid.margin)
    texts = [cells[column] for column in grid.columns]
    # A kind may be written only in the first row that it is for.
    kinds = [cell for cell in before if words_in(cell)[:1] and words_in(cell)[0] in KINDS]
    kind = kinds[0] if kinds else block.cells[-1].kind if block.cells else ""
    if side or any(texts):
        block.cells += [Cell(line, kind, side, top, "", text) for top, text in zip(grid.labels, texts, strict=True)]
