"""One GPU, through CuPy. CuPy checks no kernel argument, so every launch is checked here against the source."""

import math
import os
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib import import_module
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from cutcard.gpu_kernels.runtime.hardware import Device, NoGpuError, first_line, own_share
from cutcard.gpu_kernels.runtime.program import COMPILE_OPTIONS, KernelParameter, Program, read_source
from cutcard.gpu_kernels.runtime.streams import STREAMS, StreamTurns

PROBE = Program(read_source("runtime/probe.cu"))


@dataclass(frozen=True)
class DeviceArray:
    """A C-contiguous array on the GPU, held as bytes because CuPy has no record arrays."""

    memory: Any
    shape: tuple[int, ...]
    dtype: np.dtype
    # The order in which a View shows the axes, if not as they lie in memory.
    axes: tuple[int, ...] = ()

    def transposed(self, *axes: int) -> "DeviceArray":
        return replace(self, axes=axes)

    @cached_property
    def as_view(self) -> tuple[int, list[int], list[int]]:
        """Its address, its shape and its strides in bytes. An array goes to dozens of launches."""
        axes = self.axes or range(len(self.shape))
        strides = [math.prod(self.shape[axis + 1 :]) * self.dtype.itemsize for axis in axes]
        return self.memory.data.ptr, [self.shape[axis] for axis in axes], strides

    def download(self) -> np.ndarray:
        return self.memory.get().view(self.dtype).reshape(self.shape)

    def download_part(self, start: int, count: int) -> np.ndarray:
        """Of the flattened array."""
        size = self.dtype.itemsize
        return self.memory[start * size : (start + count) * size].get().view(self.dtype)


class Gpu(Device):
    def __init__(self, cupy: Any) -> None:
        self._cupy = cupy
        self._compiled: dict[tuple[Program, str], Any] = {}
        self._number = cupy.cuda.runtime.getDevice()
        facts = cupy.cuda.runtime.getDeviceProperties(self._number)
        super().__init__(facts["name"].decode(), facts["multiProcessorCount"], (facts["major"], facts["minor"]))
        # CuPy's pool keeps memory apart for each stream, so these few serve for good.
        self.streams = [cupy.cuda.Stream(non_blocking=True) for _ in range(STREAMS)]
        self.turns = StreamTurns(self.streams)

    @contextmanager
    def on(self, stream: Any) -> Iterator[None]:
        """Queue this thread's copies and launches there. A new thread starts on device 0, whichever was opened."""
        with self._cupy.cuda.Device(self._number), stream:
            yield

    def release(self) -> None:
        with self._cupy.cuda.Device(self._number):
            self._cupy.get_default_memory_pool().free_all_blocks()

    def usable_bytes(self) -> float:
        """For the batches of all streams together. What the pool holds counts, since it is used again."""
        with self._cupy.cuda.Device(self._number):
            free_bytes = self._cupy.cuda.runtime.memGetInfo()[0]
            return own_share(free_bytes) + self._cupy.get_default_memory_pool().total_bytes()

    def upload_for_good(self, array: np.ndarray) -> DeviceArray:
        """Outside the pool, where an array that stays could pin a far larger block."""
        with self._cupy.cuda.using_allocator(None):
            return self.upload(array)

    def upload(self, array: np.ndarray) -> DeviceArray:
        as_bytes = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
        return DeviceArray(self._cupy.asarray(as_bytes), array.shape, array.dtype)

    def download_later(self, array: DeviceArray) -> Callable[[], np.ndarray]:
        """Queue a copy of the array as it will then be. Calling the result waits for that, and for nothing after it."""
        size = math.prod(array.shape) * array.dtype.itemsize
        pinned = np.ndarray(size, np.uint8, self._cupy.cuda.alloc_pinned_memory(size))
        array.memory.get(out=pinned, blocking=False)
        copied = self._cupy.cuda.get_current_stream().record()

        def wait() -> np.ndarray:
            copied.synchronize()
            return pinned.view(array.dtype).reshape(array.shape)

        return wait

    def empty(self, shape: tuple[int, ...], dtype: DTypeLike = np.float64) -> DeviceArray:
        return self._allocate(self._cupy.empty, shape, np.dtype(dtype))

    def zeros(self, shape: tuple[int, ...], dtype: DTypeLike = np.float64) -> DeviceArray:
        return self._allocate(self._cupy.zeros, shape, np.dtype(dtype))

    def fill(self, array: DeviceArray, byte: int) -> None:
        array.memory.data.memset_async(byte, array.memory.size)

    def launch(self, program: Program, kernel: str, grid: tuple[int, ...], threads: int, /, **arguments: Any) -> None:
        """Run a kernel. Arguments go by name, so their order cannot be wrong. A struct is a mapping of its members."""
        values = _all_checked(kernel, program.kernels[kernel], arguments)
        if (program, kernel) not in self._compiled:
            self._compiled[program, kernel] = self._cupy.RawKernel(program.source, kernel, options=COMPILE_OPTIONS)
        try:
            self._compiled[program, kernel](grid, (threads,), values)
        except OSError:  # CuPy could not keep the compiled code on disk
            os.environ["CUPY_CACHE_IN_MEMORY"] = "1"
            self._compiled[program, kernel](grid, (threads,), values)

    def _allocate(self, allocate: Any, shape: tuple[int, ...], dtype: np.dtype) -> DeviceArray:
        return DeviceArray(allocate(math.prod(shape) * dtype.itemsize, dtype=np.uint8), shape, dtype)


@cache
def open_gpu() -> Gpu:
    """The current GPU, once a kernel has compiled and run on it. CuPy imports happily where none can."""
    try:
        cupy = _import_cupy()
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and error.name == "cupy":
            raise NoGpuError("CuPy is not installed; install cutcard's cuda12 or cuda13 extra") from error
        raise NoGpuError(f"CuPy cannot be imported ({first_line(error)})") from error
    try:
        gpu = Gpu(cupy)
    except Exception as error:
        raise NoGpuError(f"CUDA finds no usable GPU ({first_line(error)}); see what nvidia-smi says") from error
    try:
        answer = gpu.zeros((1,), np.int32)
        gpu.launch(PROBE, "echo", (1,), 1, value=21, answer=answer)
        echoed = answer.download()[0]
    except Exception as error:
        raise NoGpuError(gpu.why_no_kernel_runs(error)) from error
    if echoed != 21:
        raise NoGpuError(f"a test kernel gave a wrong answer on the {gpu.name}")
    return gpu


def _import_cupy() -> Any:
    """CuPy makes the folder for its compiled code as it is imported. Where it cannot, that code stays in memory."""
    try:
        Path(os.environ.get("CUPY_CACHE_DIR") or Path.home() / ".cupy/kernel_cache").mkdir(parents=True, exist_ok=True)
    except (OSError, RuntimeError):
        os.environ.update(CUPY_CACHE_IN_MEMORY="1", CUPY_CACHE_DIR=tempfile.gettempdir())
    return import_module("cupy")


def _all_checked(owner: str, parameters: Sequence[KernelParameter], arguments: Mapping[str, Any]) -> tuple[Any, ...]:
    if wrong := arguments.keys() ^ {parameter.name for parameter in parameters}:
        raise TypeError(f"{owner}: missing or unknown arguments: {', '.join(sorted(wrong))}")
    return tuple(_checked(owner, parameter, arguments[parameter.name]) for parameter in parameters)


def _checked(owner: str, parameter: KernelParameter, value: Any) -> Any:
    if parameter.members:
        # CuPy passes an array of one record by value.
        return np.array([_all_checked(parameter.type_name, parameter.members, value)], parameter.dtype)
    is_array = isinstance(value, DeviceArray)
    if parameter.view_axes:
        if is_array and (value.dtype, len(value.shape)) == (parameter.dtype, parameter.view_axes):
            return value.as_view
        wanted = f"View<{parameter.type_name}, {parameter.view_axes}>"
    elif parameter.is_pointer:
        if is_array and value.dtype == parameter.dtype:
            return value.memory
        wanted = f"{parameter.type_name}*"
    else:
        if isinstance(value, Real if parameter.dtype.kind == "f" else Integral):
            # A Python int would go in as 64 bits. Passing through `item` makes NumPy refuse a value that does not fit.
            return parameter.dtype.type(np.asarray(value).item())
        wanted = parameter.type_name
    given = f"a device array {value.shape} of {value.dtype}" if is_array else type(value).__name__
    raise TypeError(f"{owner}: {parameter.name} must be {wanted}, not {given}")
