"""Launching kernels.cu. The tables of chances and the sums stay on the device."""

import numpy as np

from cutcard.gpu_kernels.runtime.device import DeviceArray, Gpu
from cutcard.gpu_kernels.runtime.program import Program, read_source

THREADS = 128
# Those that one thread sums, in its registers.
QUANTITIES = 6
PROGRAM = Program(read_source("counting/kernels.cu"), {"QUANTITIES": QUANTITIES})


def _blocks(depths: int, width: int) -> int:
    return -(-depths * width // THREADS)


def add_card(gpu: Gpu, table: DeviceArray, size: int, kept: int, drawn: int, width: int) -> DeviceArray:
    depths, table_width = table.shape
    grown = gpu.empty((depths, width))
    gpu.launch(
        PROGRAM, "add_card", (_blocks(depths, width),), THREADS,
        table=table, table_width=table_width, size=size, kept=kept, drawn=drawn, grown=grown, depths=depths, width=width
    )  # fmt: skip
    return grown


class DeviceSums:
    def __init__(self, gpu: Gpu, shape: tuple[int, ...], first_columns: np.ndarray) -> None:
        self._gpu, self._sums = gpu, gpu.zeros(shape)
        self._arguments = {
            "sums": self._sums,
            "first_columns": gpu.upload(first_columns),
            "depths": shape[1],
            "width": shape[2],
        }

    def load(self, entries: tuple[np.ndarray, np.ndarray]) -> None:
        regions, amounts = map(self._gpu.upload, entries)
        self._quantities = amounts.shape[1]
        self._arguments |= {"regions": regions, "amounts": amounts, "quantities": self._quantities}

    def add(self, table: DeviceArray, first_column: int, start: int, end: int, last_row: int) -> None:
        grid = _blocks(*self._sums.shape[1:]), -(-self._quantities // QUANTITIES)
        own = {"table": table, "table_width": table.shape[1], "first_column": first_column, "start": start, "end": end}
        self._gpu.launch(PROGRAM, "add_term", grid, THREADS, **own, last_row=last_row, **self._arguments)

    def download(self) -> np.ndarray:
        return self._sums.download()
