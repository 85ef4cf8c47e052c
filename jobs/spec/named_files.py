"""Values that name a file. What the file holds then travels with the case."""

import re
from functools import partial
from pathlib import Path

from cutcard.jobs.spec.job import as_column
from cutcard.jobs.tabular.sheets import read_sheet
from cutcard.jobs.tabular.text_files import check_file, read_text
from cutcard.solver.core.columns import Columns
from cutcard.solver.core.errors import InputError
from cutcard.solver.core.game import Game
from cutcard.solver.core.parameters import TableFile, TextFile

_MOST_TEXT_BYTES = 10**6


def with_files(game: Game, columns: Columns, folder: Path) -> Columns:
    columns = dict(columns)
    for parameter in game.parameters:
        if parameter.name in columns and isinstance(parameter, TableFile | TextFile):
            names = [each for each in dict.fromkeys(columns[parameter.name]) if each and parameter.names_file(each)]
            values = {name: _read(parameter, name, folder) for name in names}
            columns[parameter.name] = as_column(parameter, [values.get(each, each) for each in columns[parameter.name]])
    return columns


def _read(parameter: TableFile | TextFile, name: str, folder: Path) -> str:
    if isinstance(parameter, TableFile):
        file, *sheet = re.split(r"(?<=\.xlsx)#", name, maxsplit=1, flags=re.IGNORECASE)
        naming = f'--sheet NAME, or {parameter.name} = "{file}#NAME"'
        read = partial(parameter.with_table, name)
        return read_sheet(folder / file, parameter.header_score, read, sheet[0] if sheet else None, naming)
    check_file(path := folder / name.strip(), _MOST_TEXT_BYTES, f"It should hold only the {parameter.name}.")
    text = read_text(path).strip()
    try:
        if parameter.names_file(text):
            raise InputError(f"this names another file. Put the {parameter.name} itself in it.")
        return parameter.parse(text)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
