"""A table with fixed columns, from a CSV file or a workbook."""

from collections.abc import Sequence
from typing import Any

from cutcard.jobs.tabular.case_table import check_shape, plain_name
from cutcard.jobs.tabular.cells import Cells
from cutcard.jobs.tabular.sheets import Sheet
from cutcard.solver.core.data_files import Record
from cutcard.solver.core.errors import InputError, naming, show
from cutcard.solver.core.parameters import Number, Parameter


def header_score(columns: Sequence[Parameter], cells: list[str]) -> int:
    return len({column.name for column in columns} & set(map(plain_name, cells)))


def read_records(sheet: Sheet, columns: Sequence[Parameter]) -> list[Record]:
    """Further columns are taken for the user's notes."""
    rows, (header_row, header) = list(sheet.rows()), sheet.header
    names, known = [plain_name(cell) for cell in header], [column.name for column in columns]
    for column in columns:
        if names.count(column.name) > 1:
            raise InputError(f"{sheet.place(header_row)}: there are two columns {show(column.name)}. Keep one.")
        if column.default is None and column.name not in names:
            raise InputError(
                f"{sheet.place(header_row)}: there is no column {show(column.name)}. "
                f"Start the table with a header of these columns: {', '.join(known)}."
            )
    if not rows:
        raise InputError(f"{sheet.source}: there are no rows under the header. Add some.")
    check_shape(sheet, rows, len(rows))

    places = {column: names.index(column.name) for column in columns if column.name in names}
    cells = Cells(sheet, [place for column, place in places.items() if isinstance(column, Number)])
    records = []
    for line, row in rows:
        values: dict[str, Any] = {}
        for column, place in places.items():
            with naming(f"{sheet.place(line)}, column {header[place]}"):
                values |= {column.name: cells.read(column, row[place])} if row[place] else {}
        records.append(Record(sheet.place(line), values))
    return records
