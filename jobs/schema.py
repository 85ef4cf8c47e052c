"""A job's tables and attributes, as storage describes them."""

import numpy as np

from jobs.job import Job
from jobs.version import __version__
from solver.backends import Backend
from solver.parameters import Axis
from storage.layout import Dimension, Field, Group, Table


def tables_of(job: Job) -> list[Table]:
    parameters = [
        Table(each.name, "parameter", each.description, np.dtype(each.dtype), _dimensions(each.axis))
        for each in job.parameters
    ]
    results = [
        Table(each.name, "result", each.description, np.dtype(each.dtype), _dimensions(*each.axes), each.flags)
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


def _dimensions(*axes: Axis | None) -> tuple[Dimension, ...]:
    return tuple(Dimension(axis.name, axis.labels, axis.description) for axis in axes if axis)
