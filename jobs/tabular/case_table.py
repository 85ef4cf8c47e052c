"""Cases from a CSV file or a workbook: a column for each parameter, and an empty cell for its default."""

import re
from array import array
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from cutcard.jobs.spec.job import MAX_LISTED, NAME, Listed, as_column, case_keys, find_parameter
from cutcard.jobs.tabular.cells import Cells
from cutcard.jobs.tabular.sheets import Sheet, open_sheet
from cutcard.solver.core.errors import InputError, naming, show
from cutcard.solver.core.game import Game
from cutcard.solver.core.parameters import Number, Parameter, number_or_text

# Python objects take ten times the memory of an array, so rows are converted some at a time.
_ROWS_PER_CHUNK = 16_384


def plain_name(header: str) -> str:
    name = re.sub(r"[\s_-]+", "_", header.strip().lower())
    return "t" if name == "10" else name


def read_case_table(path: Path, game: Game, kept: tuple[str, ...] = (), sheet_name: str | None = None) -> Listed:
    keys = case_keys(game, kept)
    known = {plain_name(name) for name in keys}
    labels = [{plain_name(label) for label in each.axis.labels} for each in keys.values() if each.axis]

    def header_score(cells: list[str]) -> int:
        names = set(map(plain_name, cells))
        # A row of counts looks like the labels 2 to 9, but has no letters.
        return len(names & known) + sum(len(names & own) for own in labels if any(map(str.isalpha, names & own)))

    return replace(cases_in(open_sheet(path, header_score, sheet_name), game, kept), path=path)


def cases_in(sheet: Sheet, game: Game, kept: tuple[str, ...] = ()) -> Listed:
    header = sheet.header[1]
    if not any(True for _ in sheet.rows()):
        raise InputError(
            f"{sheet.source}: there are no cases. Give a header of parameters, and under it a row for each case."
        )
    with naming(sheet.place(sheet.header[0])):
        sources = _sources(header, game, kept)

    cells = Cells(sheet, [columns[0] for parameter, columns in sources.items() if isinstance(parameter, Number)])
    readers = {parameter: _reader(parameter, columns, cells) for parameter, columns in sources.items()}
    chunks: dict[Parameter, list[np.ndarray]] = {parameter: [] for parameter in sources}
    given = {parameter: array("b") for parameter in sources}
    rows, lines = sheet.rows(), array("q")
    while chunk := list(islice(rows, _ROWS_PER_CHUNK)):
        lines.extend(line for line, _ in chunk)
        check_shape(sheet, chunk, len(lines))
        for parameter, read in readers.items():
            values = []
            for line, row in chunk:
                try:
                    values.append(read(row))
                except InputError as error:
                    names = ", ".join(header[column] for column in sources[parameter])
                    raise InputError(f"{sheet.place(line)}, column {names}: {error}") from None
            chunks[parameter].append(as_column(parameter, values))
            given[parameter].extend(bool(row[sources[parameter][0]]) for _, row in chunk)
    columns = {parameter.name: np.concatenate(parts) for parameter, parts in chunks.items()}
    for name in {NAME.name, *kept} & columns.keys():
        if len(lines) > 1 and re.fullmatch(r"((grand )?totals?|sum|average):?", columns[name][-1], re.IGNORECASE):
            raise InputError(
                f"{sheet.place(lines[-1])}: this looks like a row of totals. Remove it, or rename the case."
            )
    filled = {parameter.name: np.array(flags, bool) for parameter, flags in given.items()}
    source = f"{sheet.source}, {sheet.unit}"
    return Listed(len(lines), columns, lambda index: f"{source} {lines[index]}", None, filled)


def check_shape(sheet: Sheet, chunk: list[tuple[int, list[str]]], count: int) -> None:
    if count > MAX_LISTED:
        raise InputError(f"{sheet.source}: there are over {MAX_LISTED:,} cases. Divide the job, or use a sweep.")
    header = sheet.header[1]
    width = max(column + 1 for column, name in enumerate(header) if name)
    unnamed = [column for column, name in enumerate(header) if not name]
    for line, cells in chunk:
        if len(cells) < width or any(cells[len(header) :]):
            raise InputError(
                f"{sheet.place(line)}: there are {len(cells)} cells under a header of {len(header)}. "
                "Give every row a cell for each column, and put quotes around a cell that holds a comma."
            )
        for column in unnamed:
            if column < len(cells) and cells[column]:
                raise InputError(f"{sheet.place(line)}: column {column + 1} has a value but no name. Name it.")


def _sources(header: list[str], game: Game, kept: tuple[str, ...]) -> dict[Parameter, list[int]]:
    """The columns that give each parameter: one, or for a list such as a shoe, one for each label."""
    keys, unread = {plain_name(name): each for name, each in case_keys(game, kept).items()}, {}
    keys |= {plain_name(name): case_keys(game, kept)[name] for name in kept}
    for column, name in enumerate(map(plain_name, header)):
        if name in unread:
            raise InputError(f"there are two columns {show(header[column])}. Keep one.")
        if name:
            unread[name] = column
    if missing := [name for name in kept if plain_name(name) not in unread]:
        raise InputError(f"keep names {show(missing[0])}, and there is no such column. Add it, or take it out of keep.")

    sources = {}
    for name, parameter in keys.items():
        labels = parameter.axis.labels if parameter.axis else ()
        if not any(plain_name(label) in unread for label in labels):
            continue
        if missing := [label for label in labels if plain_name(label) not in unread]:
            raise InputError(f"a {name} takes the columns {', '.join(labels)}. Add {', '.join(missing)}.")
        if name in unread:
            raise InputError(f"{name} is given both as one column and as {len(labels)}. Keep one form.")
        sources[parameter] = [unread.pop(plain_name(label)) for label in labels]
    for name, column in unread.items():
        try:
            sources[keys.get(name) or find_parameter(game, header[column])] = [column]
        except InputError as error:
            raise InputError(f'{error} For a column of your own, put keep = ["{header[column]}"] in the job.') from None
    return sources


def _reader(parameter: Parameter, columns: list[int], cells: Cells) -> Callable[[list[str]], Any]:
    """A function from a row to the parameter's value. Most columns repeat a few texts, so those are remembered."""
    if len(columns) == 1:
        parse, unset = lru_cache(4096)(partial(cells.read, parameter)), parameter.unset
        return lambda row: parse(text) if (text := row[columns[0]]) else unset

    number = lru_cache(4096)(lambda text: number_or_text(re.sub(r",0{1,2}$", "", text)))

    def read_list(row: list[str]) -> Any:
        entries = [number(row[column]) for column in columns]
        return parameter.unset if entries.count("") == len(entries) else parameter.parse(entries)

    return read_list
