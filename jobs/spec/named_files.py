"""Values that name a file. What the file holds then travels with the case."""

import re
from functools import partial
from pathlib import Path
from typing import Any

from cutcard.jobs.spec.job import as_column
from cutcard.jobs.spec.result_files import read_result
from cutcard.jobs.tabular.records import header_score, read_records
from cutcard.jobs.tabular.sheets import Sheet, read_sheet
from cutcard.jobs.tabular.text_files import check_file, read_text
from cutcard.solver.core.columns import Columns
from cutcard.solver.core.data_files import RESULT_FILE, DataFile
from cutcard.solver.core.errors import InputError
from cutcard.solver.core.game import Game
from cutcard.solver.core.parameters import Parameter, TableFile, TextFile

_MOST_TEXT_BYTES = 10**6


def with_files(game: Game, columns: Columns, folder: Path) -> Columns:
    columns = dict(columns)
    for parameter in game.parameters:
        if parameter.name in columns and isinstance(parameter, DataFile | TableFile | TextFile):
            values = {each: with_file(parameter, each, folder) for each in dict.fromkeys(columns[parameter.name])}
            columns[parameter.name] = as_column(parameter, [values[each] for each in columns[parameter.name]])
    return columns


def with_file(parameter: Parameter, value: Any, folder: Path) -> Any:
    if isinstance(parameter, DataFile | TableFile | TextFile) and value and parameter.names_file(value):
        return _read(parameter, value, folder)
    return value


def _read(parameter: DataFile | TableFile | TextFile, name: str, folder: Path) -> str:
    if isinstance(parameter, DataFile) and (match := RESULT_FILE.fullmatch(name)):
        return read_result(parameter, folder, match[1], match[2])
    if isinstance(parameter, DataFile | TableFile):
        file, *sheet = re.split(r"(?<=\.xlsx)#", name, maxsplit=1, flags=re.IGNORECASE)
        naming = f'--sheet NAME, or {parameter.name} = "{file}#NAME"'
        if isinstance(parameter, TableFile):
            score, read = parameter.header_score, partial(parameter.with_table, name)
        else:
            score, read = partial(header_score, parameter.columns), partial(_with_records, parameter, name)
        return read_sheet(folder / file, score, read, sheet[0] if sheet else None, naming)
    check_file(path := folder / name.strip(), _MOST_TEXT_BYTES, f"It should hold only the {parameter.name}.")
    text = read_text(path).strip()
    try:
        if parameter.names_file(text):
            raise InputError(f"this names another file. Put the {parameter.name} itself in it.")
        return parameter.parse(text)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _with_records(parameter: DataFile, name: str, sheet: Sheet) -> str:
    return parameter.with_records(name, sheet.source, read_records(sheet, parameter.columns))
