"""One GPU through numba.cuda, or Numba's simulator of one."""

import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np

from cutcard.gpu_kernels.runtime.compile_cache import cached
from cutcard.gpu_kernels.runtime.hardware import Device, NoGpuError, first_line, own_share
from cutcard.gpu_kernels.runtime.streams import STREAMS, StreamTurns

# Silencing Numba's warnings, freeing its arrays and running its simulator are not thread-safe.
ONE_AT_A_TIME = threading.RLock()


def import_cuda() -> Any:
    """`numba.cuda`, ready to compile."""
    # numba-cuda 0.30 registers np.row_stack when it first compiles, and NumPy 2.5 no longer has that name.
    vars(np).setdefault("row_stack", lambda *arguments, **options: np.vstack(*arguments, **options))
    from numba import cuda

    return cuda


def cached_kernel(function: Callable[..., None]) -> Any:
    """`cuda.jit`, with the code kept on disk where that is possible: compiling takes seconds."""
    return cached(import_cuda().jit, function)


def free_bytes() -> float:
    """Infinite in the simulator."""
    with ONE_AT_A_TIME:
        return own_share(import_cuda().current_context().get_memory_info().free)


@cache
def stream_turns() -> StreamTurns:
    return StreamTurns([import_cuda().stream() for _ in range(STREAMS)], _release)


def _release(stream: Any) -> None:
    """Numba puts off freeing until a fifth of the memory waits, which CuPy and the next batch could not use."""
    if memory := getattr(import_cuda().current_context(), "memory_manager", None):  # the simulator has none
        with ONE_AT_A_TIME:
            memory.deallocations.clear()


def open_numba_gpu() -> Device:
    """The current GPU, once a kernel has compiled and run on it."""
    found = _probe()
    if isinstance(found, str):
        raise NoGpuError(found)
    return found


@cache
def _probe() -> Device | str:
    """The GPU, or why there is none. Remembered either way, because `auto` asks before every solve."""
    try:
        cuda = import_cuda()
    except Exception as error:
        return f"numba.cuda cannot be imported ({first_line(error)}); install cutcard's cuda12 or cuda13 extra"
    if "simulator" in cuda.jit.__module__:
        return Device("Numba's CUDA simulator (no GPU)", 1, (0, 0), simulated=True)
    if getattr(cuda, "implementation", "") != "NVIDIA":
        return "numba-cuda is not installed; install cutcard's cuda12 or cuda13 extra"
    try:
        card = cuda.get_current_device()
        name = card.name.decode() if isinstance(card.name, bytes) else card.name
        device = Device(name, card.MULTIPROCESSOR_COUNT, tuple(card.compute_capability))
    except Exception as error:
        return f"CUDA finds no usable GPU ({first_line(error)}); see what nvidia-smi says"
    try:
        answer = cuda.to_device(np.zeros(1, np.int32))
        with quiet_launches():
            cached_kernel(echo)[1, 1](21, answer)
        echoed = answer.copy_to_host()[0]
    except Exception as error:
        return f"a kernel cannot run on the {name} ({first_line(error)})"
    return device if echoed == 21 else f"a test kernel gave a wrong answer on the {name}"


def echo(value: int, answer: Any) -> None:
    answer[0] = value


@contextmanager
def quiet_launches() -> Iterator[None]:
    """Numba warns about every small grid, and the layers near the end of a deck are small."""
    with ONE_AT_A_TIME, warnings.catch_warnings():
        warnings.filterwarnings("ignore", message=".*Grid size")
        yield


@contextmanager
def memory_errors() -> Iterator[None]:
    """CuPy raises a MemoryError when the GPU is full, and Numba a driver error."""
    try:
        yield
    except Exception as error:
        if "CUDA_ERROR_OUT_OF_MEMORY" in str(error):
            raise MemoryError("the GPU is full") from error
        raise
