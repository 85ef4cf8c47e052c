"""A table as people save it: a CSV file in any common dialect, Markdown, aligned text, or a workbook's sheet."""

import csv
import datetime
import io
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from cutcard.jobs.tabular import drawn_tables
from cutcard.jobs.tabular.text_files import check_file, read_text
from cutcard.solver.core.errors import InputError, show, suggest
from cutcard.solver.core.tables import Row

MAX_CSV_BYTES, MAX_WORKBOOK_BYTES = 2 * 10**9, 10**7
# A longer text is a program's output, and is read only as CSV.
_MOST_DRAWN_LETTERS = 10**7
# A header is looked for among so many rows that are not blank, or so many in a document with prose.
_ROWS_SEARCHED, _ROWS_OF_PROSE_SEARCHED = 30, 300
# A file of one column may hold bare commas, so the comma is not first.
_DELIMITERS = ";,\t|"
_SPACE = " \t\r\n\u00a0\u202f\u200b\ufeff"

Read = TypeVar("Read")


@dataclass(frozen=True)
class Sheet:
    # The file, and the sheet's name in a workbook.
    source: str
    # What the user calls a row.
    unit: str
    # Each row that is not blank, with its number.
    all_rows: Callable[[], Iterator[Row]]
    # Comma-separated files and workbooks write decimals with a point.
    point_is_decimal: bool
    header: Row = (1, [])
    # As in Markdown, a line of one cell is no part of a wider table.
    has_prose: bool = False

    def rows(self) -> Iterator[Row]:
        """Those under the header."""
        fewest_cells = 2 if self.has_prose and len(self.header[1]) > 1 else 1
        return (row for row in self.all_rows() if row[0] > self.header[0] and len(row[1]) >= fewest_cells)

    def place(self, row: int) -> str:
        return f"{self.source}, {self.unit} {row}"

    def column(self, place: int) -> list[str]:
        """Its cells under the header."""
        return [cells[place] if place < len(cells) else "" for _, cells in self.rows()]

    def with_columns(self, headings: dict[int, str]) -> "Sheet":
        """Only these, under these headings."""
        header = self.header[0], [*headings.values()]
        rows = [(line, [cells[at] if at < len(cells) else "" for at in headings]) for line, cells in self.rows()]
        above = [row for row in self.all_rows() if row[0] < header[0]]
        return replace(self, header=header, all_rows=lambda: iter([*above, header, *rows]), has_prose=False)


def open_sheet(path: Path, header_score: Callable[[list[str]], int], name: str | None = None) -> Sheet:
    """The header is the first row that scores highest, and whatever is above it is a title."""
    return read_sheet(path, header_score, lambda sheet: sheet, name, 'sheet = "..."')


def read_sheet(
    path: Path, header_score: Callable[[list[str]], int], read: Callable[[Sheet], Read], name: str | None, naming: str
) -> Read:
    """Of a workbook's sheets that have a header, the one that `read` accepts. `naming` shows how to name another."""
    check_file(path, MAX_CSV_BYTES, "Divide the job.")
    with path.open("rb") as file:
        start = file.read(4)
    if start == b"\xd0\xcf\x11\xe0" or path.suffix.lower() in (".ods", ".numbers"):
        raise InputError(f"{path}: this kind of workbook cannot be read. Save it as .xlsx or as CSV.")
    is_workbook = start == b"PK\x03\x04"
    if name is not None and not is_workbook:
        raise InputError(f"{path}: this is no workbook, so it has no sheet {show(name)}. Leave sheet out.")
    if not is_workbook:
        return read(_best_dialect(path, header_score))
    scored = [_with_header(sheet, header_score) for sheet in _workbook(path, name)]
    if len(fitting := [sheet for score, sheet in scored if score[0]]) < 2:
        return read(max(scored, key=lambda each: each[0])[1])
    found, faults = {}, []
    for sheet in fitting:
        try:
            found[sheet.source] = read(sheet)
        except InputError as error:
            faults.append(str(error))
    if len(found) > 1:
        raise InputError(f"{' and '.join(found)} could each be the table. Name one, as in {naming}.")
    if not found:
        raise InputError(f"no sheet can be read. {' '.join(faults[:3])}")
    return found.popitem()[1]


def _with_header(sheet: Sheet, header_score: Callable[[list[str]], int]) -> tuple[tuple[int, int], Sheet]:
    rows: list[Row] = []
    with suppress(InputError):  # Reading the sheet later says what is wrong.
        rows.extend(islice(sheet.all_rows(), _ROWS_OF_PROSE_SEARCHED if sheet.has_prose else _ROWS_SEARCHED))
    # With no known column, the widest row gives the most useful complaint.
    scores = [(score := header_score(cells), 0 if score else sum(map(bool, cells))) for _, cells in rows]
    if not rows:
        return (0, 0), sheet
    return max(scores), replace(sheet, header=rows[scores.index(max(scores))])


def _best_dialect(path: Path, header_score: Callable[[list[str]], int]) -> Sheet:
    """Of the ways to divide the lines into cells, the first that finds the best header."""
    text = read_text(path)
    scored = [_with_header(sheet, header_score) for sheet in _csv_dialects(path, text)]
    if path.suffix.lower() not in (".csv", ".tsv") and len(text) <= _MOST_DRAWN_LETTERS:
        barred, lines, *aligned = (_with_header(sheet, header_score) for sheet in _drawn_dialects(path, text))
        is_drawn = path.suffix.lower() in (".md", ".markdown") or drawn_tables.has_lines(text)
        drawn = [barred, lines] if len(barred[1].header[1]) > 1 else [lines, barred]
        scored = drawn + scored if is_drawn else scored + drawn
        # Any prose has spaces, so they divide cells only where that finds a header.
        scored += [(score, sheet) for score, sheet in aligned if score[0]]
    return max(scored, key=lambda each: each[0])[1]


def _drawn_dialects(path: Path, text: str) -> list[Sheet]:
    def divided(cells_of: Callable[[str], list[str]], has_prose: bool = False) -> Sheet:
        return Sheet(str(path), "line", partial(drawn_tables.drawn_rows, text, cells_of), False, has_prose=has_prose)

    return [
        divided(drawn_tables.between_bars, has_prose=True),
        divided(drawn_tables.whole_line),
        divided(drawn_tables.between_gaps),
        divided(drawn_tables.between_spaces),
    ]


def _csv_dialects(path: Path, text: str) -> list[Sheet]:
    data = text.encode()  # a StringIO would take four bytes a letter
    stated = re.match(r'"?sep=(.)"?[ \t,;]*(?:[\r\n]|$)', text, re.IGNORECASE)
    return [
        Sheet(str(path), "line", partial(_csv_rows, path, data, delimiter, bool(stated)), delimiter == ",")
        for delimiter in (stated[1] if stated else _DELIMITERS)
    ]


def _csv_rows(path: Path, data: bytes, delimiter: str, skip_first: bool) -> Iterator[Row]:
    with io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="") as file:
        if skip_first:
            file.readline()
        reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            for row in reader:
                if any(cells := [cell.strip(_SPACE + "\x1a") for cell in row]):
                    yield reader.line_num + skip_first, cells
        except csv.Error as error:
            line = reader.line_num + skip_first
            raise InputError(f"{path}, line {line}: this is not valid CSV ({error}). Check the quotes.") from error


def _workbook(path: Path, name: str | None) -> list[Sheet]:
    check_file(path, MAX_WORKBOOK_BYTES, "Save it as CSV.")
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            values, formulas = (openpyxl.load_workbook(file, data_only=only) for only in (True, False))
    except Exception as error:  # a damaged workbook can raise almost anything
        raise InputError(f"{path}: cannot be read as an .xlsx workbook ({error}). Save it again, or as CSV.") from error
    titles = [sheet.title for sheet in values.worksheets if name is not None or sheet.sheet_state == "visible"]
    if name is not None and name not in titles:
        raise InputError(f"{path}: there is no sheet {show(name)}. {suggest(name, titles)}")
    return [
        Sheet(f"{path}, sheet {title}", "row", partial(_sheet_rows, values[title], formulas[title]), True)
        for title in (titles if name is None else [name])
    ]


def _sheet_rows(values: Any, formulas: Any) -> Iterator[Row]:
    # A cell that is merged downwards shows its value in every row.
    merged = {
        (row, area.min_col): values.cell(area.min_row, area.min_col).value
        for area in values.merged_cells.ranges
        for row in range(area.min_row, area.max_row + 1)
    }
    for row in values.iter_rows():
        cells = []
        for cell in row:
            value, written = merged.get((cell.row, cell.column), cell.value), formulas.cell(cell.row, cell.column)
            # A formula that was never calculated must not pass for an empty cell.
            unsolved = value is None and written.data_type == "f" and cell.data_type == "n"
            cells.append(_text(written.value if unsolved else value))
        if any(cells):
            yield row[0].row, cells


def _text(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return "" if value is None else str(value).strip(_SPACE)
