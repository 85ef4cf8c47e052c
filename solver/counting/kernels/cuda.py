"""The sums over states on a GPU. Gathering the terms and searching for indices are left to the CPU."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np

from cutcard.gpu_kernels.counting import launcher
from cutcard.gpu_kernels.runtime.device import DeviceArray, Gpu
from cutcard.gpu_kernels.runtime.streams import StreamTurns
from cutcard.solver.counting.kernels.cpu import CpuKernels


@cache
def _turns(gpu: Gpu) -> StreamTurns:
    return gpu.stream_turns()


class CudaKernels:
    def __init__(self, gpu: Gpu) -> None:
        self._gpu, self.host = gpu, CpuKernels()

    @contextmanager
    def turn(self) -> Iterator[None]:
        with _turns(self._gpu).take() as stream, self._gpu.on(stream):
            yield

    def upload(self, array: np.ndarray) -> DeviceArray:
        return self._gpu.upload(array)

    def add_card(self, table: DeviceArray, size: int, kept: int, drawn: int, width: int) -> DeviceArray:
        return launcher.add_card(self._gpu, table, size, kept, drawn, width)

    def sums(self, shape: tuple[int, ...], first_columns: np.ndarray) -> launcher.DeviceSums:
        return launcher.DeviceSums(self._gpu, shape, first_columns)
