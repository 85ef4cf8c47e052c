"""A job's tables and attributes, as storage describes them."""

from collections import Counter
from functools import cache

import numpy as np

from jobs.job import Job
from jobs.version import __version__
from solver.backends import Backend
from solver.game import Columns
from solver.parameters import Axis
from storage.layout import Dimension, Field, Group, Table


def tables_of(job: Job) -> list[Table]:
    @cache
    def dimension(axis: Axis) -> Dimension:
        if not axis.counts_to:
            return Dimension(axis.name, axis.labels, axis.description)
        most = max(int(chunk[axis.counts_to].max()) for chunk in job.chunks())
        return Dimension(axis.name, tuple(range(1, most + 1)), axis.description)

    def dimensions(*axes: Axis | None) -> tuple[Dimension, ...]:
        return tuple(dimension(axis) for axis in axes if axis)

    parameters = [
        Table(each.name, "parameter", each.description, np.dtype(each.dtype), dimensions(each.axis))
        for each in job.parameters
    ]
    results = [
        Table(each.name, "result", each.description, np.dtype(each.dtype), dimensions(*each.axes), each.flags)
        for each in job.game.results
        if each.name in job.outputs
    ]
    return parameters + results


def groups_of(job: Job) -> list[Group]:
    return [
        Group(
            result.name,
            result.description,
            tuple(
                Field(each.name, each.dimension, each.description, np.dtype(each.dtype), each.flags)
                for each in result.fields
            ),
        )
        for result in job.game.ragged_results
        if result.name in job.outputs
    ]


def provenance(job: Job, backend: Backend) -> dict[str, str]:
    return {"game": job.game.name, "cutcard_version": __version__, "backend": backend.name, "device": backend.device}


def count_cautions(job: Job, results: Columns) -> Counter[str]:
    """How many of these cases each caution applies to."""
    return +Counter({each.caution: int((~results[each.name]).sum()) for each in job.game.results if each.caution})


def caution_messages(job: Job, counts: Counter[str]) -> tuple[str, ...]:
    return tuple(f"{count:,} of {job.case_count:,} cases {caution}" for caution, count in counts.items())
