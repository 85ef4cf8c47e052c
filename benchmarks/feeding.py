"""How many shoes a second the host can give a GPU and take back: a whole run with the kernels and copies left out."""

import argparse
import tempfile
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np

import cutcard
from benchmarks.blackjack import OUTPUTS
from benchmarks.timing import spread
from cutcard.gpu_kernels.runtime.device import Gpu
from cutcard.solver.core.backends import Backend


class _Memory:
    def __init__(self, size: int, dtype: type = np.uint8) -> None:
        self._size = size

    def fill(self, value: int) -> None:
        pass

    def get(self) -> np.ndarray:
        return np.zeros(self._size, np.uint8)


class _Stream(nullcontext):
    def synchronize(self) -> None:
        pass


def idle_gpu() -> Gpu:
    """The real launcher and its argument checks, over a CuPy that does nothing."""
    facts = {"name": b"no GPU", "multiProcessorCount": 132, "major": 9, "minor": 0}
    runtime = SimpleNamespace(getDevice=int, getDeviceProperties=lambda _: facts, memGetInfo=lambda: [8e10])
    cupy = SimpleNamespace(
        cuda=SimpleNamespace(
            runtime=runtime, Device=nullcontext, using_allocator=nullcontext, Stream=lambda **_: _Stream()
        ),
        zeros=_Memory,
        empty=_Memory,
    )
    cupy.asarray = lambda array: _Memory(array.size)
    cupy.RawKernel = lambda *_, **__: lambda *_: None
    cupy.get_default_memory_pool = lambda: SimpleNamespace(free_all_blocks=lambda stream: None)
    return Gpu(cupy)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shoes", type=int, default=100_000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    gpu = idle_gpu()
    # The default outputs are 15 kB a shoe, so a fifth as many shoes make a long enough run.
    for outputs, count, threads in (
        (OUTPUTS, options.shoes, 1),
        (OUTPUTS, options.shoes, 2),
        (None, options.shoes // 5, 2),
    ):
        job = {
            "game": "blackjack",
            "outputs": outputs,
            "shoes": {"count": count, "cards_left": {"from": 104, "to": 312}},
        }
        backend = Backend("cuda", gpu.name, threads, gpu)
        with (
            tempfile.TemporaryDirectory() as folder,
            mock.patch("cutcard.jobs.executors.select.select_backend", return_value=backend),
        ):
            runs = [cutcard.run(job, Path(folder, "out.h5")) for _ in range(options.repeats)]
        rates = spread([run.cases / run.seconds for run in runs], " shoes a second", 0)
        print(f"{' and '.join(outputs or ['the default outputs'])}, threads = {threads}: {rates}")


if __name__ == "__main__":
    main()
