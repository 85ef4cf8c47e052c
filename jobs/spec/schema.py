"""A job's tables and attributes, as storage describes them."""

from collections import Counter
from functools import lru_cache
from typing import Any

import numpy as np

from cutcard.jobs.spec.job import Job, case_keys
from cutcard.jobs.version import __version__
from cutcard.solver.core.backends import Backend
from cutcard.solver.core.columns import Columns
from cutcard.solver.core.game import Game, RaggedResult
from cutcard.solver.core.parameters import Axis, Choice
from cutcard.storage.layout import CASE, Dimension, Variable

SOLVED_BY = Variable(
    "solved_by",
    "provenance",
    "the back end that solved the case",
    np.dtype(np.int8),
    flags=tuple(enumerate(("numpy", "cpu", "cuda"))),
)
_BACKEND_CODES = {name: np.array([code], SOLVED_BY.dtype) for code, name in SOLVED_BY.flags}


def tables_of(job: Job) -> list[Variable]:
    labels = tuple((name, tuple(values.tolist())) for name, values in job.axis_labels.items())
    return list(_tables(job.game, job.kept, tuple([each.name for each in job.parameters]), job.outputs, labels))


@lru_cache(maxsize=16)
def _tables(
    game: Game, kept: tuple[str, ...], keys: tuple[str, ...], outputs: tuple[str, ...], labels: tuple[Any, ...]
) -> tuple[Variable, ...]:
    def dimensions(*axes: Axis | None) -> tuple[Dimension, ...]:
        return tuple(
            Dimension(axis.name, dict(labels).get(axis.name, axis.labels), axis.description) for axis in axes if axis
        )

    parameters = [
        Variable(
            each.name,
            "parameter",
            each.meaning if isinstance(each, Choice) else each.description,
            np.dtype(each.dtype),
            dimensions(each.axis),
        )
        for each in map(case_keys(game, kept).__getitem__, keys)
    ]
    results = [
        Variable(each.name, "result", each.description, np.dtype(each.dtype), dimensions(*each.axes), each.flags)
        for each in game.results
        if each.name in outputs
    ]
    return (*parameters, *results, SOLVED_BY)


def result_bytes(job: Job) -> int:
    """For one case, without the results of varying size."""
    return sum(table.row_bytes for table in tables_of(job) if table.role != "parameter")


def solved_by(backend: Backend, count: int) -> Columns:
    return {SOLVED_BY.name: _BACKEND_CODES[backend.name].repeat(count)}


def reserved_names(game: Game) -> set[str]:
    """Parameters, results and axes share one namespace."""
    axes = [*(each.axis for each in game.parameters), *(axis for each in game.results for axis in each.axes)]
    named = [*case_keys(game).values(), *game.results, *game.ragged_results, *filter(None, axes), SOLVED_BY]
    return {CASE, *(each.name for each in named)}  # type: ignore[attr-defined]


def groups_of(job: Job) -> list[RaggedResult]:
    return [result for result in job.game.ragged_results if result.name in job.outputs]


def provenance(job: Job, backend: str, device: str) -> dict[str, str]:
    return {"game": job.game.name, "cutcard_version": __version__, "backend": backend, "device": device}


def count_cautions(job: Job, results: Columns) -> Counter[str]:
    """How many of these cases each caution applies to."""
    counts: Counter[str] = Counter()
    for each in job.game.results:
        if each.caution and (count := int(np.count_nonzero(~results[each.name]))):
            counts[each.caution] = count
    return counts


def caution_messages(job: Job, counts: Counter[str]) -> tuple[str, ...]:
    return tuple(f"{count:,} of {job.case_count:,} cases {caution}" for caution, count in counts.items())
