"""Time what is not solving: the first result with nothing compiled, and reading, planning and writing long sweeps."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

import cutcard
from benchmarks import bankroll, poker
from benchmarks.timing import ratios, seconds_of, spread
from cutcard.jobs.executors.threads import BatchSolver
from cutcard.storage.shards import Piece

FIRST_QUESTIONS = {
    "blackjack": ["6D H17 DAS LS"],
    "bankroll": ["--chips", "--max-bet", "25", "--objective", "target", "--target", "200"],
    "poker": [
        "--board",
        "Ks9h5h2cJd",
        "--oop-range",
        "99+,AKs",
        "--ip-range",
        "KQs,JTs",
        "--pot",
        "10",
        "--stack",
        "50",
    ],
}


def first_result_seconds(game: str) -> float:
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, "-m", "cutcard", game, *FIRST_QUESTIONS[game], "--backend", "cpu"]
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        return seconds_of(lambda: subprocess.run(command, env=environment, check=True, capture_output=True))


def long_sweeps(folder: Path) -> dict[str, dict[str, Any]]:
    """With the default outputs, which for blackjack are 15 kB a case."""
    rng = np.random.default_rng(0)
    shoes = [rng.multivariate_hypergeometric([24] * 9 + [96], left) for left in rng.integers(104, 313, 4000).tolist()]
    np.savetxt(folder / "shoes.csv", shoes, "%d", ",", header="A,2,3,4,5,6,7,8,9,T", comments="")
    river = poker.benchmark_cases()[0]
    sizes = {"pot": {"from": 10, "to": 59}, "stack": {"from": 20, "to": 96, "step": 4}}
    return {
        "blackjack": {"cases": str(folder / "shoes.csv")},
        "bankroll": {"sweep": bankroll.SWEEP},
        "poker": {"case": [{key: value for key, value in river.items() if key not in sizes}], "sweep": sizes},
    }


def with_and_without_solving(job: dict[str, Any], output: Path) -> tuple[float, float]:
    """The second run is handed the first one's results, in the same pieces."""
    solve = BatchSolver.pieces
    recorded: dict[int, list[Piece]] = {}

    def recording(solver: BatchSolver, rows: np.ndarray, *more: Any) -> Iterator[Piece]:
        for piece in solve(solver, rows, *more):
            recorded.setdefault(rows[0], []).append(piece)
            yield piece

    def seconds_with(pieces: Any) -> float:
        with mock.patch.object(BatchSolver, "pieces", pieces):
            return seconds_of(lambda: cutcard.run(job, output, backend="cpu", threads=1, force=True))

    return seconds_with(recording), seconds_with(lambda _, rows, *more: recorded[rows[0]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    repeats = range(parser.parse_args().repeats)
    for game in FIRST_QUESTIONS:
        print(f"first {game} result, compiling: {spread([first_result_seconds(game) for _ in repeats], ' s', 1)}")
    with tempfile.TemporaryDirectory() as folder:
        for game, cases in long_sweeps(Path(folder)).items():
            job, output = {"game": game} | cases, Path(folder, f"{game}.h5")
            cutcard.dry_run(job, backend="cpu", threads=1)  # compiles
            whole, rest = zip(*(with_and_without_solving(job, output) for _ in repeats), strict=True)
            share = spread([100 * each for each in ratios(rest, whole)], "%", 1)
            print(f"{game}, {cutcard.status(output).cases:,} cases: {spread(whole, ' s', 1)}; not solving, {share}")


if __name__ == "__main__":
    main()
