"""What a game tells the layers above it."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, runtime_checkable

import numpy as np

from cutcard.solver.core.backends import THROUGH_CUPY, Backend, GpuUse, Work
from cutcard.solver.core.columns import Columns, Pieces
from cutcard.solver.core.given import Given
from cutcard.solver.core.parameters import Axis, Parameter, Shorthand

# Given complete cases and their rows in the job: further columns, which say how to solve them.
Route = Callable[[Columns, np.ndarray], Columns]


@dataclass(frozen=True)
class Result:
    """One table that a game can produce."""

    name: str
    description: str
    axes: tuple[Axis, ...] = ()
    dtype: type = np.float64
    # For a result of small integers: what each stands for.
    flags: tuple[tuple[int, str], ...] = ()
    # For a boolean: what to tell the user about the cases where it is false. Such a result is always stored.
    caution: str = ""
    # Stored only if `outputs` names it.
    on_request: bool = False
    # Stored whenever one of these is.
    comes_with: tuple[str, ...] = ()
    # But only in a job that gives this parameter.
    only_if_given: str = ""
    # Parameters that serve only such results. To give one is to ask for them.
    asked_by: tuple[str, ...] = ()


def asked_together(results: Sequence[Result], by: str) -> list[Result]:
    """These results, made such that all are stored if one is named, or if the job gives the parameter `by`."""
    names = tuple(result.name for result in results)
    return [replace(result, on_request=True, comes_with=names, asked_by=(by,)) for result in results]


@dataclass(frozen=True)
class Field:
    """One array of a ragged result. Within a case, the fields of one dimension have the same length."""

    name: str
    dimension: str
    description: str
    dtype: type | str = np.float64
    flags: tuple[tuple[int, str], ...] = ()


@dataclass(frozen=True)
class RaggedResult:
    """A result whose size differs from case to case, produced only on request. Its column holds a dict for each."""

    name: str
    description: str
    fields: tuple[Field, ...]
    # Roughly how many bytes these complete cases take in all, as far as that is known before solving.
    size: Callable[[Columns], float] = lambda cases: 0
    # Parameters that serve only this result. To give one is to ask for the result.
    asked_by: tuple[str, ...] = ()


class Solver(Protocol):
    """A game on one back end."""

    @property
    def groups_per_batch(self) -> int:
        """How many groups of cases that share work a batch should have at most."""

    def solve(self, cases: Columns, outputs: Collection[str]) -> Pieces:
        """Yield (indices into `cases`, their results) in pieces of bounded size. Safe to call from many threads."""


@runtime_checkable
class SolvesInLanes(Protocol):
    """A solver that gives each group a lane of a warp, so that a part of a warp takes as long as a whole one."""

    def lanes(self, outputs: Collection[str]) -> int:
        """A batch should have a multiple of this many groups."""


class Draws(Protocol):
    """Random values of some keys. Its repr says all that they depend on."""

    @property
    def count(self) -> int: ...

    @property
    def keys(self) -> tuple[str, ...]: ...

    @property
    def fixed(self) -> Mapping[str, Any]:
        """The value of each key that is the same in every draw."""

    def columns(self, indices: np.ndarray, cases: Columns) -> Columns:
        """For these cases, which have every other key; raises CaseError."""


# Compared by identity, which makes it a quick key for a cache.
@dataclass(frozen=True, eq=False)
class Game:
    name: str
    parameters: tuple[Parameter, ...]
    results: tuple[Result, ...]
    # Fills in values that follow from others; raises CaseError where they conflict.
    complete: Callable[[Columns], Columns]
    # (kind, key) for each case. Cases with equal keys share work; a batch is fastest when it is of one kind.
    work_keys: Callable[[Columns], tuple[np.ndarray, np.ndarray]]
    solver: Callable[[Backend], Solver]
    ragged_results: tuple[RaggedResult, ...] = ()
    # Given complete cases and the outputs, raises CaseError for a case that is too large to solve.
    check_size: Callable[[Columns, Collection[str]], None] = lambda cases, outputs: None
    # None for a game that has no GPU kernels, which runs on the CPU even when cuda is asked for.
    gpu_use: GpuUse | None = THROUGH_CUPY
    # Given cases that share no work and the outputs: roughly how long they take.
    work: Callable[[Columns, Collection[str]], Work] = lambda cases, outputs: Work()
    # For a game with a method that pays only in large jobs. Given a function that samples so many of a job's cases,
    # their number and the outputs. The job as a whole decides, so that no batch changes a case's numbers.
    route: Callable[[Callable[[int], Columns], int, Collection[str]], Route | None] = lambda sample, count, outputs: (
        None
    )
    shorthand: Shorthand | None = None
    # Given cases as the job writes them: the columns that follow from which keys each gives. Raises CaseError for keys
    # that may not stand together. It comes before `complete`.
    settle: Callable[[Columns, Given], Columns] = lambda cases, given: {}
    # Given every value of the keys that a job gives: what is ignored or probably misread, each with its fix.
    cautions: Callable[[Columns], Iterable[str]] = lambda given: ()
    # The name of a job's table that draws cases at random, and its reader, which raises InputError.
    draws: tuple[str, Callable[[Mapping[str, Any]], Draws]] | None = None
    # If only some of the results have GPU kernels, these are the ones.
    gpu_outputs: tuple[str, ...] = ()

    def gpu_use_for(self, outputs: Collection[str]) -> GpuUse | None:
        return None if self.gpu_outputs and set(self.gpu_outputs).isdisjoint(outputs) else self.gpu_use

    @property
    def default_outputs(self) -> tuple[str, ...]:
        return tuple(result.name for result in self.results if not result.on_request)
