"""Launch checks, finding a GPU, and proof that the host stand-in catches planted faults."""

import sys

import numpy as np
import pytest

from cutcard.gpu_kernels.runtime.device import Gpu, NoGpuError, open_gpu
from cutcard.gpu_kernels.runtime.program import Program
from cutcard.solver.core.backends import select_backend
from tests.support.cuda_on_host import KernelFault

REVERSE = """
extern "C" __global__ void reverse(double* values, int count) {
    __shared__ double tile[32];
    tile[threadIdx.x] = values[threadIdx.x];
    __syncthreads();
    values[threadIdx.x] = tile[count - 1 - threadIdx.x];
}
"""


def reverse(gpu, source=REVERSE, **arguments):
    values = gpu.upload(np.arange(32.0))
    gpu.launch(Program(source), "reverse", (1,), 32, **{"values": values, "count": 32} | arguments)
    return values.download()


def test_a_sound_kernel_runs(gpu):
    assert reverse(gpu).tolist() == list(range(31, -1, -1))


@pytest.mark.parametrize(
    ("sound", "planted", "report"),
    [
        ("values[threadIdx.x] =", "values[threadIdx.x + 1] =", "heap-buffer-overflow"),
        ("tile[threadIdx.x] =", "tile[threadIdx.x + 1] =", "out of bounds"),
        ("__syncthreads();", "if (threadIdx.x < 16) __syncthreads();", "same barrier"),
    ],
)
def test_a_planted_fault_is_caught(host_cupy, sound, planted, report):
    with pytest.raises(KernelFault, match=report):
        reverse(Gpu(host_cupy), REVERSE.replace(sound, planted))


def test_a_missing_barrier_shows_as_nan(host_cupy):
    assert np.isnan(reverse(Gpu(host_cupy), REVERSE.replace("__syncthreads();", ""))).sum() == 16


def test_an_unchecked_python_int_is_caught_on_the_host(host_cupy):
    with pytest.raises(KernelFault, match="wrong size"):
        host_cupy.RawKernel(REVERSE, "reverse")((1,), (32,), (host_cupy.zeros(256, np.uint8), 32))


def test_wrong_arguments_never_reach_the_device(gpu):
    for arguments, error, message in [
        ({"values": gpu.zeros((32,), np.float32)}, TypeError, r"values must be double\*, not .* float32"),
        ({"values": np.zeros(32)}, TypeError, "not ndarray"),
        ({"count": 32.0}, TypeError, "count must be int, not float"),
        ({"count": np.int64(2**40)}, OverflowError, "int32"),
        ({"size": 32}, TypeError, "unknown arguments: size"),
    ]:
        with pytest.raises(error, match=message):
            reverse(gpu, **arguments)


@pytest.fixture
def installed_cupy(host_cupy, monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", host_cupy)
    open_gpu.cache_clear()
    yield host_cupy
    open_gpu.cache_clear()


def test_auto_takes_a_gpu_that_works(installed_cupy):
    backend = select_backend("auto")
    assert (backend.name, backend.device) == ("cuda", "host stand-in")


def fail(*arguments, **options):
    raise RuntimeError("the cause")


def test_a_missing_driver_is_named(installed_cupy):
    installed_cupy.cuda.runtime.getDevice = fail
    with pytest.raises(NoGpuError, match=r"no usable GPU \(the cause\)"):
        open_gpu()


def test_auto_passes_over_a_gpu_that_cannot_compile(installed_cupy):
    installed_cupy.RawKernel = fail
    backend = select_backend("auto")
    assert backend.name == "cpu"
    assert "the cause" in backend.passed_over[0]
