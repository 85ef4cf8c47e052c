import pytest

from cutcard.gpu_kernels.runtime.device import Gpu, open_gpu
from cutcard.solver.core.backends import Backend
from tests.support.probe_gpu import gpu_or_skip


@pytest.fixture(params=["numpy", "cpu", "host", pytest.param("gpu", marks=pytest.mark.gpu)])
def each_backend(request):
    """`cuda` is there twice: on the host stand-in, and under `-m gpu` on a real GPU."""
    if request.param in ("numpy", "cpu"):
        return request.param
    gpu = Gpu(request.getfixturevalue("host_cupy")) if request.param == "host" else gpu_or_skip(open_gpu)
    return Backend("cuda", gpu.name, 1, gpu)
