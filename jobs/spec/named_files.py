"""Values that name a file. What the file holds then travels with the case."""

import re
from functools import partial
from pathlib import Path
from typing import Any

from cutcard.jobs.spec.job import NAME, as_column, case_keys
from cutcard.jobs.spec.locations import Places
from cutcard.jobs.spec.result_files import read_result
from cutcard.jobs.spec.toml_text import read_toml
from cutcard.jobs.tabular.case_table import plain_name
from cutcard.jobs.tabular.records import header_score, read_records
from cutcard.jobs.tabular.sheets import Sheet, read_sheet
from cutcard.jobs.tabular.text_files import check_file, read_text
from cutcard.solver.core.columns import Columns
from cutcard.solver.core.data_files import RESULT_FILE, DataFile
from cutcard.solver.core.errors import InputError, naming, show
from cutcard.solver.core.game import Game
from cutcard.solver.core.parameters import DocumentFile, Parameter, TableFile, TextFile

_MOST_TEXT_BYTES = 10**6
_NamesFile = DataFile | DocumentFile | TableFile | TextFile


class NamedFiles:
    def __init__(self, game: Game) -> None:
        self._game = game
        # Those that have been read.
        self.paths: list[Path] = []

    def in_columns(self, columns: Columns, folder: Path) -> Columns:
        columns = dict(columns)
        for parameter in self._game.parameters:
            if parameter.name in columns and isinstance(parameter, _NamesFile):
                given = columns[parameter.name]
                values = {each: self.in_value(parameter, each, folder) for each in dict.fromkeys(given)}
                columns[parameter.name] = as_column(parameter, [values[each] for each in given])
        return columns

    def in_value(self, parameter: Parameter, value: Any, folder: Path) -> Any:
        if not (isinstance(parameter, _NamesFile) and value and parameter.names_file(value)):
            return value
        if isinstance(parameter, TextFile):
            self.paths.append(folder / value.strip())
            return _from_text(parameter, self.paths[-1])
        if isinstance(parameter, DocumentFile):
            self.paths.append(folder / value)
            return _from_document(parameter, value, self.paths[-1])
        if isinstance(parameter, DataFile) and (match := RESULT_FILE.fullmatch(value)):
            self.paths.append(folder / match[1])
            return read_result(parameter, folder, match[1], match[2])
        return self._from_table(parameter, value, folder)

    def _from_table(self, parameter: DataFile | TableFile, name: str, folder: Path) -> str:
        def read(sheet: Sheet) -> str:
            self._check_other_columns(parameter, sheet)
            if isinstance(parameter, TableFile):
                return parameter.with_table(name, sheet)
            return parameter.with_records(name, sheet.source, read_records(sheet, parameter.columns))

        file, *sheet = re.split(r"(?<=\.xlsx)#", name, maxsplit=1, flags=re.IGNORECASE)
        self.paths.append(folder / file)
        score = parameter.header_score if isinstance(parameter, TableFile) else partial(header_score, parameter.columns)
        naming = f'--sheet NAME, or {parameter.name} = "{file}#NAME"'
        return read_sheet(folder / file, score, read, sheet[0] if sheet else None, naming)

    def _check_other_columns(self, parameter: DataFile | TableFile, sheet: Sheet) -> None:
        """A column that names a parameter is no note. A strategy may have one that says what it was all made for."""
        line, header = sheet.header
        for column, heading in enumerate(header):
            if (key := plain_name(heading)) not in case_keys(self._game) or key == NAME.name:
                continue
            values = {cells[column] for _, cells in sheet.rows() if len(cells) == len(header)} - {""}
            if isinstance(parameter, DataFile) or (len(values) > 1 and not parameter.reads_column(heading)):
                raise InputError(
                    f"{sheet.place(line)}: the column {show(heading)} names a parameter, which this file cannot set. "
                    f"Give {key} with the case, and a file for each of its values; or rename the column."
                )


def _from_text(parameter: TextFile, path: Path) -> str:
    check_file(path, _MOST_TEXT_BYTES, f"It should hold only the {parameter.name}.")
    text = read_text(path).strip()
    with naming(path):
        if parameter.names_file(text):
            raise InputError(f"this names another file. Put the {parameter.name} itself in it.")
        return parameter.parse(text)


def _from_document(parameter: DocumentFile, name: str, path: Path) -> str:
    check_file(path, _MOST_TEXT_BYTES, f"It should hold only the {parameter.name}.")
    text, document = read_toml(path)
    places = Places(str(path), text)
    return parameter.with_document(
        name, document, lambda table, at: places() if at is None else places(table, index=at)
    )
