"""A checked job. Its cases are generated on demand, so a large sweep takes no memory."""

import hashlib
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from solver.errors import CaseError, InputError, show, suggest
from solver.game import Columns, Game
from solver.parameters import Parameter, Text

MAX_CASES = 100_000_000
MAX_LISTED = 10_000_000
_CASES_PER_CHUNK = 65_536

NAME = Text("name", "", "the case's label")


@dataclass(frozen=True)
class Listed:
    """The cases that a job lists, before the sweep multiplies them."""

    count: int
    # Only the keys that some case gives.
    columns: Columns
    # Where a case is written, for messages.
    place: Callable[[int], str]
    path: Path | None = None

    def with_members(self, game: Game) -> "Listed":
        """A case whose value stands for several, such as all flops, becomes that many cases."""
        columns, origins = self.columns, np.arange(self.count)
        for parameter in game.parameters:
            if parameter.has_sets and parameter.name in columns:
                members = [parameter.members(value) for value in columns[parameter.name]]
                counts = [len(each) for each in members]
                if sum(counts) > MAX_LISTED:
                    raise InputError(
                        f"{self.place(0)}: {parameter.name} makes {sum(counts):,} listed cases, and the limit is "
                        f"{MAX_LISTED:,}. Move it under [sweep]."
                    )
                origins = np.repeat(origins, counts)
                columns = {name: np.repeat(column, counts, axis=0) for name, column in columns.items()}
                columns[parameter.name] = as_column(parameter, list(chain.from_iterable(members)))
        if columns is self.columns:
            return self
        return Listed(len(origins), columns, lambda index: self.place(origins[index]), self.path)


@dataclass(frozen=True)
class Job:
    game: Game
    outputs: tuple[str, ...]
    listed: Listed
    sweep: Columns
    text: str = ""
    path: Path | None = None

    @property
    def case_count(self) -> int:
        return self.listed.count * math.prod(map(len, self.sweep.values()))

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return (NAME, *self.game.parameters) if NAME.name in self.listed.columns else self.game.parameters

    def cases(self, rows: np.ndarray, check_size: bool = False) -> Columns:
        """Every parameter of the cases in these rows."""
        listed, *swept = np.unravel_index(rows, (self.listed.count, *map(len, self.sweep.values())))
        columns = {name: column[listed] for name, column in self.listed.columns.items()}
        columns |= {name: values[index] for (name, values), index in zip(self.sweep.items(), swept, strict=True)}
        for parameter in self.parameters:
            if parameter.name not in columns:
                columns[parameter.name] = np.repeat(as_column(parameter, [parameter.unset]), len(rows), axis=0)
        try:
            columns = self.game.complete(columns)
            if check_size:
                self.game.check_size(columns, self.outputs)
            return columns
        except CaseError as error:
            sweep = " with the sweep" if self.sweep else ""
            raise InputError(f"{self.listed.place(listed[error.index])}{sweep}: {error}") from None

    def chunks(self, check_size: bool = False) -> Iterator[Columns]:
        """All cases in order, some at a time."""
        for start in range(0, self.case_count, _CASES_PER_CHUNK):
            yield self.cases(np.arange(start, min(start + _CASES_PER_CHUNK, self.case_count)), check_size)

    def fingerprint(self) -> str:
        """Changes with any case or output, a CSV's among them; not with comments or layout."""
        digest = hashlib.sha256(repr((self.game.name, self.outputs, self.listed.count)).encode())
        for part in (sorted(self.listed.columns.items()), self.sweep.items()):
            for name, column in part:
                digest.update(f"{name} {column.shape}".encode())
                digest.update(repr(column.tolist()).encode() if column.dtype == object else column.tobytes())
            digest.update(b"\0")
        return digest.hexdigest()


def as_column(parameter: Parameter, values: Sequence[Any]) -> np.ndarray:
    return np.array(values, dtype=parameter.dtype)


def find_parameter(game: Game, key: object) -> Parameter:
    """What a key of a case means."""
    parameters = {parameter.name: parameter for parameter in (*game.parameters, NAME)}
    if not isinstance(key, str) or key not in parameters:
        raise InputError(f"{game.name} has no parameter {show(key)}. {suggest(key, parameters)}")
    return parameters[key]
