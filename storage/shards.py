"""The finished part of a run, in small files that each appear whole or not at all.

A shard is a NumPy archive, whose zip format has a checksum for every member. Shards are working state: only the
version that wrote them reads them.
"""

import os
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple
from zipfile import ZipFile

import numpy as np

from cutcard.solver.core.game import RaggedResult
from cutcard.storage.layout import Variable, count_name
from cutcard.storage.replacing import replacing


class Piece(NamedTuple):
    """Some finished cases. A group's column holds, for each case, its arrays by name."""

    rows: np.ndarray
    results: Mapping[str, np.ndarray]
    devices: tuple[str, ...]

    @property
    def size(self) -> int:
        ragged = [case for column in self.results.values() if column.dtype == object for case in column]
        return sum(array.nbytes for arrays in (self.results, *ragged) for array in arrays.values())


class DamagedShardError(OSError):
    pass


def write_archive(path: Path, arrays: Mapping[str, np.ndarray | list[np.ndarray]]) -> None:
    """As `np.savez`, where a list stands for its arrays end to end. Joining and saving them would copy them twice."""
    with replacing(path) as temporary, temporary.open("wb") as file:
        with ZipFile(file, "w") as archive:
            for name, parts in arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    _write_member(member, parts)
        file.flush()
        os.fsync(file.fileno())


def read_archive(path: Path) -> dict[str, np.ndarray]:
    with path.open("rb") as file:
        try:
            with ZipFile(file) as archive:
                names = [member.removesuffix(".npy") for member in archive.namelist()]
                return {name: _read_member(archive, name) for name in names}
        except Exception as error:  # damage can surface as almost any error
            raise DamagedShardError(f"{path} is damaged ({error})") from error


def _write_member(member: IO[bytes], parts: np.ndarray | list[np.ndarray]) -> None:
    if isinstance(parts, np.ndarray):
        np.lib.format.write_array(member, parts, allow_pickle=False)
        return
    dtype, shape = np.result_type(*{part.dtype for part in parts}), (sum(map(len, parts)), *parts[0].shape[1:])
    np.lib.format.write_array_header_1_0(member, {"descr": dtype.str, "fortran_order": False, "shape": shape})
    for part in parts:
        member.write(np.ascontiguousarray(part, dtype).reshape(-1).view(np.uint8).data)


def _read_member(archive: ZipFile, name: str) -> np.ndarray:
    with archive.open(f"{name}.npy") as member:
        array = np.lib.format.read_array(member)
        # A damaged header could make NumPy stop before the member's end, where its checksum is tested.
        if member.read():
            raise ValueError(f"{name} is longer than its header says")
    return array


class Shards:
    """Those of one job. `folder` is named after the job, and each shard repeats that name."""

    def __init__(self, folder: Path, tables: Sequence[Variable], groups: Sequence[RaggedResult]) -> None:
        self.folder, self._groups = folder, groups
        self._tables = [table for table in tables if table.role != "parameter"]

    def paths(self) -> list[Path]:
        return sorted(self.folder.glob("*.shard"))

    def write(self, pieces: Sequence[Piece]) -> None:
        arrays: dict[str, np.ndarray | list[np.ndarray]] = {
            ".job": np.array(self.folder.name),
            ".rows": np.concatenate([piece.rows for piece in pieces]),
            ".devices": np.unique([device for piece in pieces for device in piece.devices]),
        }
        for table in self._tables:
            arrays[table.name] = [piece.results[table.name] for piece in pieces]
        for group in self._groups:
            cases = [case for piece in pieces for case in piece.results[group.name]]
            for field in group.fields:
                arrays[f"{group.name}.{field.name}"] = np.concatenate([case[field.name] for case in cases])
                arrays[f"{group.name}.{count_name(field.name)}"] = np.array([len(case[field.name]) for case in cases])
        write_archive(self.folder / f"{secrets.token_hex(8)}.shard", arrays)

    def read(self, path: Path) -> Piece:
        arrays = read_archive(path)
        try:
            if arrays[".job"] != self.folder.name:
                raise DamagedShardError(f"a shard in {self.folder} belongs to another job")
            results = {table.name: arrays[table.name] for table in self._tables}
            for group in self._groups:
                parts = {
                    field.name: np.split(
                        arrays[f"{group.name}.{field.name}"],
                        arrays[f"{group.name}.{count_name(field.name)}"].cumsum()[:-1],
                    )
                    for field in group.fields
                }
                results[group.name] = np.array(
                    [dict(zip(parts, case, strict=True)) for case in zip(*parts.values(), strict=True)]
                )
            return Piece(arrays[".rows"], results, tuple(arrays[".devices"].tolist()))
        except KeyError as error:
            raise DamagedShardError(f"{path} is damaged (it lacks {error})") from error

    def sound(self) -> Iterator[tuple[Path, np.ndarray]]:
        """Each shard that is in order, and its rows."""
        for path in self.paths():
            with suppress(DamagedShardError, FileNotFoundError):
                yield path, self.read(path).rows

    def done(self, case_count: int) -> np.ndarray:
        """[case]: a sound shard holds it."""
        done = np.zeros(case_count, bool)
        for _, rows in self.sound():
            done[rows] = True
        return done
