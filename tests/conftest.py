import shutil
import sys

import pytest

from cutcard.gpu_kernels.runtime.device import Gpu, open_gpu
from cutcard.solver.core.backends import Backend
from tests.support.cuda_on_host import HostCupy
from tests.support.probe_gpu import gpu_or_skip


@pytest.fixture(scope="session")
def kernel_builds(tmp_path_factory, request):
    if sys.platform != "linux" or not shutil.which("g++"):
        pytest.skip("running kernels on the host needs Linux and g++")
    # The workers of pytest-xdist share their builds, in the folder above their own.
    own = tmp_path_factory.getbasetemp()
    return own.parent if hasattr(request.config, "workerinput") else own


@pytest.fixture
def host_cupy(kernel_builds):
    return HostCupy(kernel_builds)


@pytest.fixture(params=["host", pytest.param("gpu", marks=pytest.mark.gpu)])
def gpu(request):
    """The host stand-in, and under `-m gpu` a real GPU."""
    if request.param == "host":
        return Gpu(request.getfixturevalue("host_cupy"))
    return gpu_or_skip(open_gpu)


@pytest.fixture
def cuda(gpu):
    return Backend("cuda", gpu.name, 1, gpu)
