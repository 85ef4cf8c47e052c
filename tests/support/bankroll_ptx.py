"""Prints the PTX of each bankroll kernel, compiled for the arguments that the real launcher gives it."""

import json
from types import SimpleNamespace
from unittest import mock

import numpy as np

from gpu_kernels import bankroll
from solver.backends import Backend
from solver.bankroll import cuda_kernels
from tests.support.bankroll_cases import solve_bankroll

cuda, ptx = bankroll.cuda, {}


class HostArray(np.ndarray):
    def copy_to_host(self):
        return np.asarray(self)


class Compiling:
    def __init__(self, kernel):
        self.function = kernel.py_func

    def __getitem__(self, launch):
        return self.compile

    def compile(self, *arguments):
        from numba.cuda.typing.typeof import typeof

        if self.function.__name__ not in ptx:
            types = tuple(typeof(np.asarray(each) if isinstance(each, HostArray) else each) for each in arguments)
            ptx[self.function.__name__], _ = cuda.compile_ptx(self.function, types, cc=(9, 0))


if __name__ == "__main__":
    kernels = {name: Compiling(getattr(bankroll, name)) for name in ("place_last_rows", "fill_layer", "answer_queries")}
    memory = {
        "to_device": lambda array: array.view(HostArray),
        "device_array": lambda size, dtype: np.zeros(size, dtype).view(HostArray),
    }
    # Device functions are compiled for the current device, and there is none.
    device = SimpleNamespace(compute_capability=(9, 0))
    with (
        mock.patch.multiple(bankroll, **kernels),
        mock.patch.multiple(cuda, **memory),
        mock.patch("numba.cuda.dispatcher.get_current_device", lambda: device),
        mock.patch.object(cuda_kernels, "free_bytes", lambda: 10**9),
    ):
        solve_bankroll([{"red": 2, "black": 2, "chips": True, "max_bet": 5}], Backend("cuda", "none", 1))
    print(json.dumps(ptx))
