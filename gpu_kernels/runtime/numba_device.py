"""One GPU through numba.cuda, or Numba's simulator of one."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from cutcard.gpu_kernels.runtime.device import NoGpuError, first_line
from cutcard.gpu_kernels.runtime.streams import STREAMS, StreamTurns


@dataclass
class NumbaGpu:
    name: str
    simulated: bool


def import_cuda() -> Any:
    """`numba.cuda`, ready to compile."""
    # numba-cuda 0.30 registers np.row_stack when it first compiles, and NumPy 2.5 no longer has that name.
    vars(np).setdefault("row_stack", lambda *arguments, **options: np.vstack(*arguments, **options))
    from numba import cuda

    return cuda


def free_bytes() -> float:
    """Infinite in the simulator."""
    return import_cuda().current_context().get_memory_info().free


@cache
def stream_turns() -> StreamTurns:
    return StreamTurns([import_cuda().stream() for _ in range(STREAMS)])


def open_numba_gpu() -> NumbaGpu:
    """The current GPU, once a kernel has compiled and run on it."""
    found = _probe()
    if isinstance(found, str):
        raise NoGpuError(found)
    return found


@cache
def _probe() -> NumbaGpu | str:
    """The GPU, or why there is none. Remembered either way, because `auto` asks before every solve."""
    try:
        cuda = import_cuda()
    except Exception as error:
        return f"numba.cuda cannot be imported ({first_line(error)}); install cutcard's cuda12 or cuda13 extra"
    if "simulator" in cuda.jit.__module__:
        return NumbaGpu("Numba's CUDA simulator (no GPU)", simulated=True)
    if getattr(cuda, "implementation", "") != "NVIDIA":
        return "numba-cuda is not installed; install cutcard's cuda12 or cuda13 extra"
    try:
        name = cuda.get_current_device().name
        name = name.decode() if isinstance(name, bytes) else name
    except Exception as error:
        return f"CUDA finds no usable GPU ({first_line(error)}); see what nvidia-smi says"
    try:
        answer = cuda.to_device(np.zeros(1, np.int32))
        with quiet_launches():
            cuda.jit(echo)[1, 1](21, answer)
        echoed = answer.copy_to_host()[0]
    except Exception as error:
        return f"a kernel cannot run on the {name} ({first_line(error)})"
    return NumbaGpu(name, simulated=False) if echoed == 21 else f"a test kernel gave a wrong answer on the {name}"


def echo(value: int, answer: Any) -> None:
    answer[0] = value


@contextmanager
def quiet_launches() -> Iterator[None]:
    """Numba warns about every small grid, and the layers near the end of a deck are small."""
    with warnings.catch_warnings():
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
