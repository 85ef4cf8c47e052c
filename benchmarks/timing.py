"""Timing whole processes, and reporting a spread."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple


class Timing(NamedTuple):
    seconds: float
    peak_megabytes: float


def time_cutcard(job: Path, output: Path, backend: str, threads: int, *more: str) -> Timing:
    """One `cutcard run`, from the start of the process to its exit."""
    command = [sys.executable, "-m", "cutcard", "run", str(job), "-o", str(output), "--quiet", "--force"]
    started = time.perf_counter()
    process = subprocess.Popen([*command, "--backend", backend, "--threads", str(threads), *more])
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"cutcard exited with status {process.returncode}")
    return Timing(seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024))


def seconds_of(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def spread(values: Sequence[float], unit: str = "", digits: int = 2) -> str:
    """The median, and the least and greatest."""
    median, least, most = (f"{pick(values):,.{digits}f}" for pick in (statistics.median, min, max))
    return f"{median}{unit} ({least} to {most})"


def ratios(tops: Sequence[float], bottoms: Sequence[float]) -> list[float]:
    return [top / bottom for top, bottom in zip(tops, bottoms, strict=True)]
