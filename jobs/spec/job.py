"""A checked job. Its cases are generated on demand, so a large sweep takes no memory."""

import hashlib
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from cutcard.jobs.spec.shorthand import first_conflict, spelled_out
from cutcard.solver.core.columns import Columns, repeated, rows_of
from cutcard.solver.core.errors import CaseError, InputError, caution, show, suggest
from cutcard.solver.core.game import Draws, Game, Route
from cutcard.solver.core.given import Given
from cutcard.solver.core.parameters import Parameter, Text

MAX_CASES = 100_000_000
MAX_LABELS = 2000
MAX_LISTED = 10_000_000
_CASES_PER_CHUNK = 65_536
_CASES_TRIED_FIRST = 64

NAME = Text("name", "", "the case's label")
OWN_COLUMN = "a column of the user's own"


@dataclass(frozen=True)
class Listed:
    """The cases that a job lists, before the sweep multiplies them."""

    count: int
    # Only the keys that some case gives.
    columns: Columns
    # Where a case is written, for messages.
    place: Callable[[int], str]
    path: Path | None = None
    # For each column: the cases that give it, where the rest hold its default.
    given: Columns = field(default_factory=dict)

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
        given = {name: flags[origins] for name, flags in self.given.items()}
        return Listed(len(origins), columns, lambda index: self.place(origins[index]), self.path, given)


@dataclass(frozen=True)
class Job:
    game: Game
    outputs: tuple[str, ...]
    listed: Listed
    sweep: Columns
    text: str = ""
    path: Path | None = None
    # The user's own columns.
    kept: tuple[str, ...] = ()
    draws: Draws | None = None
    # The files that its parameters name.
    named_files: tuple[Path, ...] = ()

    @property
    def case_count(self) -> int:
        return math.prod(self._shape)

    @property
    def _shape(self) -> tuple[int, ...]:
        return (self.listed.count, self.draws.count if self.draws else 1, *map(len, self.sweep.values()))

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        """The game's parameters, and the other keys that this job gives, such as name."""
        own = {parameter.name for parameter in self.game.parameters}
        keys = case_keys(self.game, self.kept)
        return tuple(
            each for name, each in keys.items() if name in own or name in self.listed.columns or name in self.sweep
        )

    def cases(self, rows: np.ndarray, check_size: bool = False) -> Columns:
        """Make the cases in these rows, with a column for every parameter."""
        axes = {name: np.broadcast_to(labels, (len(rows), len(labels))) for name, labels in self.axis_labels.items()}
        cases = self._complete(rows, check_size) | axes
        return cases | self._route(cases, rows) if self._route else cases

    @cached_property
    def _route(self) -> Route | None:
        return self.game.route(lambda count: self._complete(self.sample(count)), self.case_count, self.outputs)

    def _complete(self, rows: np.ndarray, check_size: bool = False) -> Columns:
        listed, drawn, *swept = np.unravel_index(rows, self._shape)
        columns = {name: rows_of(column, listed) for name, column in self.listed.columns.items()}
        given = Given(
            len(rows), {name: rows_of(flags, listed) for name, flags in self.listed.given.items()}, self.sweep
        )
        columns |= {
            name: rows_of(values, index) for (name, values), index in zip(self.sweep.items(), swept, strict=True)
        }
        for parameter in (*self.game.parameters, *self.parameters):
            if parameter.name not in columns:
                columns[parameter.name] = repeated(as_column(parameter, [parameter.unset]), len(rows))
        try:
            if (shorthand := self.game.shorthand) and shorthand.name in columns:
                by_key = {key: given[key] for key in (*given.listed, *given.swept)}
                columns = spelled_out(shorthand, columns, by_key)
                columns |= shorthand.unsaid(columns, by_key)
            columns |= self.game.settle(columns, given)
            columns = self.game.complete(columns | (self.draws.columns(drawn, columns) if self.draws else {}))
            if check_size:
                self.game.check_size(columns, self.outputs)
            return columns
        except CaseError as error:
            sweep = " with the sweep" if self.sweep else ""
            raise InputError(f"{self.listed.place(listed[error.index])}{sweep}: {error}") from None

    def chunks(self, check_size: bool = False) -> Iterator[Columns]:
        """Make all the cases in order, some at a time."""
        return (self.cases(rows, check_size) for rows in _in_chunks(self.case_count))

    def stored_chunks(self, rows: np.ndarray | None = None) -> Iterator[Columns]:
        """Make the cases that a file stores, some at a time. Without `rows`, it stores them all."""
        return self.chunks() if rows is None else (self.cases(rows[part]) for part in _in_chunks(len(rows)))

    @cached_property
    def axis_labels(self) -> Columns:
        """The labels of those axes, such as net_win, whose labels depend on the cases."""
        axes = [axis for result in self.game.results if result.name in self.outputs for axis in result.axes]
        found: Columns = {}
        for name, labels_of in {axis.name: axis.labels_of for axis in axes}.items():
            for rows in _in_chunks(self.case_count) if labels_of else ():
                labels = labels_of(self._complete(rows))  # type: ignore[misc]
                found[name] = np.union1d(found.get(name, labels), labels)
                if len(found[name]) > MAX_LABELS:
                    raise InputError(
                        f"{self.listed.place(0)}: {name} would have over {MAX_LABELS:,} values. Divide the job."
                    )
        return found

    def sample(self, count: int) -> np.ndarray:
        """Rows from all over the job, with the first and the last."""
        chosen = np.random.default_rng(0).integers(self.case_count, size=count)
        return np.arange(self.case_count) if self.case_count <= count else np.unique([0, *chosen, self.case_count - 1])

    def check_some(self) -> None:
        """Check a sample first. That is quick, and a sweep that passes a limit mostly does so in many places."""
        if self.case_count > _CASES_TRIED_FIRST:
            self.cases(self.sample(_CASES_TRIED_FIRST), check_size=True)

    def check_shorthand(self) -> None:
        key = self.game.shorthand
        if (
            key
            and key in self.parameters
            and (found := first_conflict(key, self.listed.columns, self.listed.given, self.sweep))
        ):
            raise InputError(f"{self.listed.place(found[0])}: {found[1]}")

    def give_cautions(self) -> None:
        for message in self.game.cautions(self.listed.columns | self.sweep):
            caution(message)

    @cached_property
    def fingerprint(self) -> str:
        """A hash that changes with any case or output, those of a CSV file included. Comments do not change it."""
        digest = hashlib.sha256(repr((self.game.name, self.outputs, self.listed.count)).encode())
        digest.update(repr(self.draws).encode() if self.draws else b"")
        for part in (sorted(self.listed.columns.items()), self.sweep.items()):
            for name, column in part:
                digest.update(f"{name} {column.shape}".encode())
                digest.update(repr(column.tolist()).encode() if column.dtype == object else column.tobytes())
            digest.update(b"\0")
        for name, flags in sorted(self.listed.given.items()):
            digest.update(b"" if flags.all() else name.encode() + flags.tobytes())
        return digest.hexdigest()


def _in_chunks(count: int) -> Iterator[np.ndarray]:
    return (np.arange(start, min(start + _CASES_PER_CHUNK, count)) for start in range(0, count, _CASES_PER_CHUNK))


def as_column(parameter: Parameter, values: Sequence[Any]) -> np.ndarray:
    return np.array(values, dtype=parameter.dtype)


@lru_cache(maxsize=16)
def case_keys(game: Game, kept: tuple[str, ...] = ()) -> Mapping[str, Parameter]:
    own = [Text(name, "", OWN_COLUMN) for name in kept]
    shorthand = (game.shorthand, game.shorthand.style) if game.shorthand else ()
    return {each.name: each for each in (NAME, *own, *shorthand, *game.parameters)}


def find_parameter(game: Game, key: object, kept: tuple[str, ...] = ()) -> Parameter:
    """What a key of a case means."""
    parameters = case_keys(game, kept)
    if not isinstance(key, str) or key not in parameters:
        raise InputError(f"{game.name} has no parameter {show(key)}. {suggest(key, parameters)}")
    return parameters[key]
