"""A run's saved work: keeping it, asking how far it is, and opening what is done."""

import hashlib
import json
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cutcard.jobs.run.merging import merge
from cutcard.jobs.spec.job import Job, Listed
from cutcard.jobs.spec.job_file import draws_of
from cutcard.jobs.spec.schema import groups_of, tables_of
from cutcard.jobs.spec.toml_text import parse_toml
from cutcard.jobs.version import __version__
from cutcard.solver.core.errors import InputError
from cutcard.solver.games import GAMES
from cutcard.storage.reader import count_cases
from cutcard.storage.shards import Piece, Shards, read_archive, write_archive
from cutcard.storage.work_folder import is_claimed, job_folders, work_folder

SAVE_EVERY_SECONDS = 2.0
_SAVE_EVERY_BYTES = 64 * 10**6
_JOB = "job.npz"


def job_folder(job: Job, output: Path) -> Path:
    """Another job or another version of the solver never looks here."""
    digest = hashlib.sha256(f"{job.fingerprint} {__version__}".encode()).hexdigest()
    return work_folder(output) / f"job-{digest[:24]}"


def shards_of(job: Job, folder: Path) -> Shards:
    return Shards(folder, tables_of(job), groups_of(job))


class SavedWork:
    """For the run that holds the lock."""

    def __init__(self, job: Job, output: Path) -> None:
        self.shards = shards_of(job, job_folder(job, output))
        self.shards.folder.mkdir(exist_ok=True)
        self.done = np.zeros(job.case_count, bool)
        unsound = set(self.shards.folder.iterdir())
        for path, rows in self.shards.sound():
            self.done[rows] = True
            unsound.remove(path)
        self.damaged = sum(path.suffix == ".shard" for path in unsound)
        for path in unsound - {self.shards.folder / _JOB}:
            path.unlink()
        _save_job(job, self.shards.folder / _JOB)
        self._waiting: list[Piece] = []
        self._waiting_bytes, self._saved_at = 0, time.monotonic()

    def add(self, piece: Piece | None) -> None:
        if piece:
            self._waiting.append(piece)
            self._waiting_bytes += piece.size
        if self._waiting_bytes > _SAVE_EVERY_BYTES or time.monotonic() - self._saved_at > SAVE_EVERY_SECONDS:
            self.save()

    def save(self) -> None:
        if self._waiting:
            self.shards.write(self._waiting)
        self._waiting, self._waiting_bytes, self._saved_at = [], 0, time.monotonic()

    def pieces(self) -> Iterator[Piece]:
        """Those that are saved."""
        return map(self.shards.read, self.shards.paths())


@dataclass(frozen=True)
class Status:
    """How far the latest run aimed at a result file is."""

    path: Path
    # "finished", "running" or "stopped".
    state: str
    done: int
    # 0 while a run is still reading its job.
    cases: int


def status_of(output: Path) -> Status:
    running = is_claimed(output)
    if found := _latest(output):
        job, shards = found
        done = int(shards.done(job.case_count).sum())
        return Status(output, "running" if running else "stopped", done, job.case_count)
    if running:
        return Status(output, "running", 0, 0)
    cases = count_cases(output)
    return Status(output, "finished", cases, cases)


def write_partial(output: Path, target: Path) -> bool:
    """Write the finished cases of an unfinished run as a result file. False if there is no such run."""
    if not (found := _latest(output)):
        return False
    job, shards = found
    sound = dict(shards.sound())
    rows = np.unique(np.concatenate([np.empty(0, int), *sound.values()]))
    merge(job, map(shards.read, sound), target, target.parent, rows)
    return True


def _latest(output: Path) -> tuple[Job, Shards] | None:
    """The unfinished run that started last, unless the result file is newer."""
    started = {}
    for folder in job_folders(output):
        with suppress(FileNotFoundError):
            started[folder] = (folder / _JOB).stat().st_mtime_ns
    if not started or (output.is_file() and output.stat().st_mtime_ns > max(started.values())):
        return None
    folder = max(started, key=started.__getitem__)
    try:
        job = _load_job(folder / _JOB)
    except FileNotFoundError:  # it has just finished
        return None
    except OSError as error:
        raise InputError(f"{error}. Run the job again; what is sound is kept.") from error
    return job, shards_of(job, folder)


def _save_job(job: Job, path: Path) -> None:
    """The checked job itself, so that the folder can be read without the job file or its CSV."""
    columns = {f"listed {name}": column for name, column in job.listed.columns.items()}
    columns |= {f"sweep {name}": column for name, column in job.sweep.items()}
    columns |= {f"given {name}": flags for name, flags in job.listed.given.items()}
    texts = {name: column.tolist() for name, column in columns.items() if column.dtype == object}
    facts = {"version": __version__, "game": job.game.name, "listed": job.listed.count, "order": list(columns)}
    facts |= {"texts": texts, "fields": {name: getattr(job, name) for name in ("outputs", "text", "kept")}}
    numbers = {name: column for name, column in columns.items() if name not in texts}
    write_archive(path, numbers | {"facts": np.frombuffer(json.dumps(facts).encode(), np.uint8)})


def _load_job(path: Path) -> Job:
    arrays = read_archive(path)
    facts = json.loads(arrays["facts"].tobytes())
    if facts["version"] != __version__:
        raise InputError(
            f"{path.parent}: cutcard {facts['version']} started this run. Finish or read it with that one."
        )
    arrays |= {name: np.array(values, object) for name, values in facts["texts"].items()}
    listed, sweep, given = (
        {name.removeprefix(part): arrays[name] for name in facts["order"] if name.startswith(part)}
        for part in ("listed ", "sweep ", "given ")
    )
    fields: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value for name, value in facts["fields"].items()
    }
    game = GAMES[facts["game"]]
    draws = draws_of(game, parse_toml(fields["text"]))
    return Job(game, listed=Listed(facts["listed"], listed, str, given=given), sweep=sweep, draws=draws, **fields)
