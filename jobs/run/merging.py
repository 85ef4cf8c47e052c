"""From a job and its solved pieces to a result file."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from cutcard.jobs.spec.job import Job
from cutcard.jobs.spec.schema import SOLVED_BY, caution_messages, count_cautions, groups_of, provenance, tables_of
from cutcard.storage.shards import Piece
from cutcard.storage.writer import writing


def merge(
    job: Job, pieces: Iterable[Piece], target: Path, scratch: Path, rows: np.ndarray | None = None
) -> tuple[str, ...]:
    """`rows`, if given, are the only ones that the pieces hold. Returns what the user should know of the results."""
    count, cautions = job.case_count if rows is None else len(rows), Counter[str]()
    backends: set[int] = set()
    devices: set[str] = set()
    with writing(target, tables_of(job), count, job.stored_chunks(rows), groups_of(job), scratch, rows) as writer:
        for piece in pieces:
            places = piece.rows if rows is None else np.searchsorted(rows, piece.rows)
            # A run that is stopped as it saves may save some cases twice.
            new = ~writer.written[places]
            results = {name: column if new.all() else column[new] for name, column in piece.results.items()}
            writer.write(places[new], results)
            cautions += count_cautions(job, results)
            backends.update(np.unique(results[SOLVED_BY.name]).tolist())
            devices.update(piece.devices)
        names = [name for code, name in SOLVED_BY.flags if code in backends]
        writer.attributes = provenance(job, ", ".join(names), ", ".join(sorted(devices)))
        writer.attributes |= {"job": job.text, "job_fingerprint": job.fingerprint}
    return caution_messages(job, cautions)
