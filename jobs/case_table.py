"""Cases from a CSV file: a column for each parameter, and an empty cell for its default."""

import csv
import io
from array import array
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from jobs.job import Listed, as_column, find_parameter
from jobs.text_files import read_text
from solver.errors import InputError
from solver.game import Game
from solver.parameters import Parameter, number_or_text

# Python objects take ten times the memory of an array, so rows are converted some at a time.
_ROWS_PER_CHUNK = 16_384


def read_case_table(path: Path, game: Game) -> Listed:
    rows = _rows(path)
    header_line, header = next(rows, (1, []))
    try:
        sources = _sources(header, game)
    except InputError as error:
        raise InputError(f"{path}, line {header_line}: {error}") from None

    readers = {parameter: _reader(parameter, columns) for parameter, columns in sources.items()}
    unnamed = [column for column, name in enumerate(header) if not name]
    chunks: dict[Parameter, list[np.ndarray]] = {parameter: [] for parameter in sources}
    lines = array("q")
    while chunk := list(islice(rows, _ROWS_PER_CHUNK)):
        for line, cells in chunk:
            if len(cells) != len(header):
                raise InputError(
                    f"{path}, line {line}: there are {len(cells)} cells under a header of {len(header)}. "
                    "Give every row a cell for each column, and put quotes around a cell that holds a comma."
                )
            for column in unnamed:
                if cells[column]:
                    raise InputError(f"{path}, line {line}: column {column + 1} has a value but no name. Name it.")
            lines.append(line)
        for parameter, read in readers.items():
            values = []
            for line, cells in chunk:
                try:
                    values.append(read(cells))
                except InputError as error:
                    names = ", ".join(header[column] for column in sources[parameter])
                    raise InputError(f"{path}, line {line}, column {names}: {error}") from None
            chunks[parameter].append(as_column(parameter, values))
    if not lines:
        raise InputError(f"{path}: there are no cases. Give a header of parameters, and under it a row for each case.")
    columns = {parameter.name: np.concatenate(parts) for parameter, parts in chunks.items()}
    return Listed(len(lines), columns, lambda index: f"{path}, line {lines[index]}", path)


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with its line number."""
    reader = csv.reader(io.StringIO(read_text(path), newline=""), skipinitialspace=True, strict=True)
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(
            f"{path}, line {reader.line_num}: this is not valid CSV ({error}). Check the quotes."
        ) from error


def _sources(header: list[str], game: Game) -> dict[Parameter, list[int]]:
    """The columns that give each parameter: one, or for a list such as a shoe, one for each label."""
    if len(header) == 1 and any(mark in header[0] for mark in ";\t"):
        raise InputError("the columns are not separated by commas. Save the file as comma-separated.")
    unread = {}
    for column, name in enumerate(header):
        if name in unread:
            raise InputError(f"there are two columns '{name}'. Keep one.")
        if name:
            unread[name] = column

    sources = {}
    for parameter in game.parameters:
        labels = parameter.axis.labels if parameter.axis else ()
        if not any(label in unread for label in labels):
            continue
        if missing := [label for label in labels if label not in unread]:
            raise InputError(f"a {parameter.name} takes the columns {', '.join(labels)}. Add {', '.join(missing)}.")
        if parameter.name in unread:
            raise InputError(f"{parameter.name} is given both as one column and as {len(labels)}. Keep one form.")
        sources[parameter] = [unread.pop(label) for label in labels]
    return sources | {find_parameter(game, name): [column] for name, column in unread.items()}


def _reader(parameter: Parameter, columns: list[int]) -> Callable[[list[str]], Any]:
    """A function from a row to the parameter's value. Most columns repeat a few texts, so those are remembered."""
    if len(columns) == 1:
        parse = lru_cache(4096)(parameter.parse_text)
        return lambda cells: parse(text) if (text := cells[columns[0]]) else parameter.unset

    number = lru_cache(4096)(number_or_text)

    def read_list(cells: list[str]) -> Any:
        entries = [number(cells[column]) for column in columns]
        return parameter.unset if entries.count("") == len(entries) else parameter.parse(entries)

    return read_list
