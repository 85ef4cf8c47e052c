"""Opening the GPU for the tests. As a program, says which GPU each library finds, or fails."""

import os

import pytest

from cutcard.gpu_kernels.runtime.device import open_gpu
from cutcard.gpu_kernels.runtime.hardware import NoGpuError
from cutcard.gpu_kernels.runtime.numba_device import open_numba_gpu


def gpu_or_skip(open_it):
    try:
        return open_it()
    except NoGpuError as error:
        reason = str(error)
    (pytest.fail if os.getenv("CUTCARD_NEEDS_GPU") else pytest.skip)(reason)


if __name__ == "__main__":
    for library, open_it in (("CuPy", open_gpu), ("numba.cuda", open_numba_gpu)):
        try:
            print(f"{library}: {open_it()}")
        except NoGpuError as error:
            raise SystemExit(f"{library}: {error}") from None
