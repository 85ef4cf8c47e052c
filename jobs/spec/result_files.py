"""Cases of an earlier result as the values of a parameter: FILE.h5 is all of them, and FILE.h5#CASE is one."""

from pathlib import Path
from typing import TYPE_CHECKING

from cutcard.solver.core.data_files import BETWEEN_CASES, DataFile
from cutcard.solver.core.errors import InputError, show
from cutcard.storage.layout import CASE
from cutcard.storage.reader import open_dataset

if TYPE_CHECKING:
    import xarray

# Each is held in memory with the job.
MAX_CASES_READ = 20_000


def read_result(parameter: DataFile, folder: Path, file: str, chosen: str | None) -> str:
    path = folder / file
    with open_dataset(path) as tables:
        if tables.attrs["game"] != parameter.game:
            raise InputError(
                f"{path}: these are results of the game {tables.attrs['game']}. "
                f"As a {parameter.name}, give those of the game {parameter.game}."
            )
        labels = _labels(tables)
        rows = range(len(labels)) if chosen is None else [_row(path, labels, chosen.strip())]
        if len(rows) > MAX_CASES_READ:
            raise InputError(
                f"{path}: has {len(rows):,} cases, and the limit is {MAX_CASES_READ:,}. Name some, as in {file}#0."
            )
        wanted = [tables[name] for name in parameter.results if name in tables]
        return BETWEEN_CASES.join(
            parameter.with_result(
                f"{file}#{labels[row]}",
                f"{path}, case {row}",
                {str(each.name): (each[row] if CASE in each.dims else each).values for each in wanted},
            )
            for row in rows
        )


def _labels(tables: "xarray.Dataset") -> list[str]:
    """The cases' names, or else their rules, if those tell them apart; otherwise their numbers."""
    for key in ("name", "rules"):
        labels = tables[key].values.tolist() if key in tables else [""]
        if all(labels) and len(set(labels)) == len(labels):
            return labels
    return [str(row) for row in range(tables.sizes[CASE])]


def _row(path: Path, labels: list[str], chosen: str) -> int:
    for row, label in [*enumerate(labels), *((row, str(row)) for row in range(len(labels)))]:
        if label == chosen:
            return row
    names = f", or a name such as {show(labels[0])}" if labels[0] != "0" else ""
    raise InputError(f"{path}: has no case {show(chosen)}. After #, give a number from 0 to {len(labels) - 1}{names}.")
