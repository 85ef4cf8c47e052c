"""Choosing where to solve."""

import os
import platform
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from numbers import Integral
from pathlib import Path

from cutcard.gpu_kernels.runtime.device import Device, NoGpuError, open_gpu
from cutcard.solver.core.errors import InputError, UnavailableError, show, suggest

BACKEND_NAMES = ("auto", "cuda", "cpu", "numpy")
MAX_THREADS = 1024
# Each thread that feeds a GPU holds a large batch in host memory.
_DEFAULT_GPU_THREADS = 8


@dataclass(frozen=True)
class Backend:
    name: str
    device: str
    threads: int
    gpu: Device | None = None
    # Why `auto` did not take a faster back end.
    passed_over: tuple[str, ...] = ()


def select_backend(
    name: str = "auto", threads: int | None = None, open_gpu: Callable[[], Device] = open_gpu
) -> Backend:
    """The named back end, or for `auto` the fastest that works. A named one never falls back to another."""
    check_choice(name, threads)
    cpu_threads = int(threads or usable_cores())

    passed_over: list[str] = []
    if name in ("auto", "cuda"):
        try:
            gpu = open_gpu()
            if gpu.simulated and name == "auto":
                raise NoGpuError("there is only a simulator, which must be asked for by name")
        except NoGpuError as error:
            if name == "cuda":
                raise UnavailableError("cuda", str(error), "cpu") from error
            passed_over.append(f"cuda: {error}")
        else:
            return Backend("cuda", gpu.name, int(threads or min(cpu_threads, _DEFAULT_GPU_THREADS)), gpu)
    if name in ("auto", "cpu"):
        try:
            import numba  # noqa: F401
        except (ImportError, OSError) as error:
            cause = f"Numba cannot be imported ({error}); run `pip install numba`"
            if name == "cpu":
                raise UnavailableError("cpu", cause, "numpy") from error
            passed_over.append(f"cpu: {cause}")
        else:
            return Backend("cpu", processor_name(), cpu_threads, passed_over=tuple(passed_over))
    return Backend("numpy", processor_name(), cpu_threads, passed_over=tuple(passed_over))


def check_choice(name: str, threads: int | None) -> None:
    if name not in BACKEND_NAMES:
        raise InputError(f"there is no back end {show(name)}. {suggest(name, BACKEND_NAMES)}")
    whole = isinstance(threads, Integral) and not isinstance(threads, bool)
    if threads is not None and not (whole and 1 <= threads <= MAX_THREADS):
        raise InputError(f"threads must be a whole number from 1 to {MAX_THREADS}, not {show(threads)}.")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def processor_name() -> str:
    with suppress(OSError), Path("/proc/cpuinfo").open() as lines:
        for line in lines:
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()
