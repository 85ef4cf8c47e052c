"""Cutting a job into batches so that cases which share work stay together, however the job lists them."""

from itertools import pairwise

import numpy as np

from jobs.job import Job

# Bounds the memory of a batch's parameters. Only a group larger than this is divided.
MAX_BATCH_CASES = 262_144


def plan_batches(job: Job, groups_per_batch: int) -> list[np.ndarray]:
    """The rows of each batch. This reads every case, and so finds any that contradicts itself or is too large."""
    kinds, keys = map(np.concatenate, zip(*map(job.game.work_keys, job.chunks(check_size=True)), strict=True))
    # Groups keep the order of their first rows, so that results reach the file mostly in sequence.
    _, first_rows, group = np.unique(keys, return_index=True, return_inverse=True)
    order = np.lexsort((first_rows[group], kinds))
    group_starts = _run_starts(group[order])
    kind_starts = np.searchsorted(group_starts, _run_starts(kinds[order])).tolist()

    batches = []
    for first, end_of_kind in pairwise(kind_starts):
        while first < end_of_kind:
            fitting = int(np.searchsorted(group_starts, group_starts[first] + MAX_BATCH_CASES, side="right")) - 1
            end = max(first + 1, min(first + groups_per_batch, fitting, end_of_kind))
            rows = order[group_starts[first] : group_starts[end]]
            batches += [rows[start : start + MAX_BATCH_CASES] for start in range(0, len(rows), MAX_BATCH_CASES)]
            first = end
    return batches


def _run_starts(values: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1], [True]]))
