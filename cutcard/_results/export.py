"""Writing results as CSV, Parquet or .xlsx, some cases at a time and at full precision."""

import csv
import io
import itertools
import math
import re
from collections.abc import Iterable
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

import xarray

from cutcard._results.frames import frames
from cutcard._results.printed_tables import Frames, sheets_of
from cutcard._results.selection import Results, with_case_axis
from cutcard.solver.core.errors import InputError, as_path
from cutcard.storage.layout import CASE
from cutcard.storage.replacing import replacing

_SHEET_ROWS, _SHEET_COLUMNS, _CELL_LETTERS = 1_048_576, 16_384, 32_767
_NAME_LETTERS = 31


def export(
    results: Results, path: str | PathLike[str], *, result: str | None = None, force: bool = False, **options: Any
) -> None:
    """The suffix chooses the format. Given a `result`, a row is one of its cells.

    Otherwise a row is a case. In CSV and Parquet it has a column for every cell; in a workbook each table has a sheet.
    """
    path, tables = as_path(path, "path"), with_case_axis(results)
    check_target(path, force, ".csv", ".parquet", ".xlsx")
    parts = frames(tables, result, every_cell=True, **options)
    with replacing(path) as temporary:
        if (suffix := path.suffix.lower()) != ".xlsx":
            (_csv if suffix == ".csv" else _parquet)(parts, temporary)
        elif _most_rows(tables, result) >= _SHEET_ROWS:
            raise _too_large_for_a_sheet()
        else:
            _workbook([("results", parts)] if result or options else sheets_of(tables), temporary)


def _most_rows(tables: xarray.Dataset, result: str | None) -> int:
    if result:
        return tables[result].size if result in tables else tables.sizes[CASE]
    return max([tables.sizes[CASE], *(math.prod(each.shape[:-1]) for each in tables.data_vars.values())])


def check_target(path: Path | None, force: bool, *suffixes: str) -> None:
    """Refuse a file that could not be written, before any work. Given no `suffixes`, any name will do."""
    if path is None:
        return
    if suffixes and path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: this file cannot have that ending. End the name with {' or '.join(suffixes)}.")
    if not path.parent.is_dir() or path.is_dir():
        raise InputError(f"{path}: no file can be written there. Give a file name in a folder that exists.")
    if path.exists() and not force:
        raise InputError(f"{path}: this file exists. Choose another name, or replace it with --force.")


def save_rows(path: str | PathLike[str], rows: Iterable[Iterable[str]], force: bool) -> None:
    """Write a small CSV file that cutcard itself reads back."""
    check_target(path := as_path(path, "path"), force, ".csv")
    with replacing(path) as temporary, temporary.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def optional(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(f'this needs {module.partition(".")[0]}. Run pip install "cutcard[{extra}]".') from error


def _csv(parts: Frames, path: Path) -> None:
    # Without a byte-order mark, Excel misreads letters beyond ASCII.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        for index, frame in enumerate(parts):
            for name in frame.select_dtypes(exclude=["number", "bool"]):
                frame[name] = frame[name].astype("string").str.replace(r"^([=+\-@\t\r])", r"'\1", regex=True)
            frame.to_csv(file, header=not index, index=False)


def _parquet(parts: Frames, path: Path) -> None:
    parquet, arrow = optional("pyarrow.parquet", "parquet"), optional("pyarrow", "parquet")
    first = next(parts)
    fields = arrow.Schema.from_pandas(first, preserve_index=False)
    schema = arrow.schema([each.with_type(arrow.string()) if each.type == arrow.null() else each for each in fields])
    with parquet.ParquetWriter(path, schema) as writer:
        for frame in itertools.chain([first], parts):
            writer.write_table(arrow.Table.from_pandas(frame, schema, preserve_index=False))


def _workbook(sheets: Iterable[tuple[str, Frames]], path: Path) -> None:
    """A sheet without rows is left out."""
    from openpyxl import Workbook

    book = Workbook(write_only=True)
    try:
        for name, parts in sheets:
            if (first := next(parts, None)) is not None:
                sheet = book.create_sheet(re.sub(r"[^\w -]", "_", name)[:_NAME_LETTERS])
                sheet.freeze_panes = "B2"
                _fill_sheet(sheet, itertools.chain([first], parts))
    finally:
        # Also closes openpyxl's own temporary file. A zip file that fails on a full disk fails again when collected.
        book.save(packed := io.BytesIO())
    path.write_bytes(packed.getbuffer())


def _fill_sheet(sheet: Any, parts: Frames) -> None:
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    def cell(value: object) -> Any:
        if isinstance(value, int) or value != value:
            return value if value == value else None
        is_number = isinstance(value, float) and math.isfinite(value)
        if len(text := ILLEGAL_CHARACTERS_RE.sub("\ufffd", str(value))) > _CELL_LETTERS:
            raise _too_large_for_a_sheet()
        # Left to itself, openpyxl writes 16 digits where 17 may be needed, and takes =1+1 for a formula.
        made = WriteOnlyCell(sheet, text)
        made.data_type = "n" if is_number else "s"
        return made

    rows = 0
    for frame in parts:
        if rows + len(frame) >= _SHEET_ROWS or len(frame.columns) > _SHEET_COLUMNS:
            raise _too_large_for_a_sheet()
        for row in itertools.chain([] if rows else [frame.columns], frame.itertuples(index=False, name=None)):
            sheet.append([cell(value) for value in row])
            rows += 1


def _too_large_for_a_sheet() -> InputError:
    return InputError(
        f"a sheet holds {_SHEET_ROWS:,} rows, {_SHEET_COLUMNS:,} columns and {_CELL_LETTERS:,} letters in a cell. "
        "Export fewer cases with --where, or use .csv or .parquet."
    )
