"""The numba.cuda kernels of a trip. Numba chooses its simulator once, on import, so they run in another process."""

import json

import pytest

from cutcard.gpu_kernels.runtime.numba_device import open_numba_gpu
from tests.support.command import python
from tests.support.probe_gpu import gpu_or_skip

# The simulator starts a Python thread for each of the GPU's, so it gets small blocks and few cases.
SCRIPT = """
import sys, threading
from pathlib import Path
from unittest import mock
import pytest
from cutcard.gpu_kernels.trip import launcher
from cutcard.solver.core.cancel import StoppedError, stoppable
from tests.support.bankroll_cases import assert_same
from tests.support.trip_cases import EVERYTHING, small_trips, solve_trips

count, most_rounds, launcher.THREADS = map(int, sys.argv[1:])
launcher.TERMS_PER_LAUNCH = bound = launcher.THREADS * 50
cases = [case for case, _ in small_trips(5, count, Path(), most_rounds)]
coin = {"rounds": 2, "bankroll": 9, "chances": [0.7, 0.3], "cap": 12, "objective": "log"}
cases += [coin, coin | {"rounds": 1, "bankroll": 4}, coin | {"play": "kelly"}, coin | {"may_pass": False}]
made, launches = [], launcher.launches
with mock.patch.object(launcher, "launches", lambda terms: made.extend(found := list(launches(terms))) or found):
    for outputs in (EVERYTHING, ["value", "first_bet"]):
        assert_same(solve_trips(cases, "cuda", outputs), solve_trips(cases, "numpy", outputs))
assert max(terms for _, _, terms in made) <= bound and any(first for first, _, _ in made)
(stop := threading.Event()).set()
with pytest.raises(StoppedError), stoppable(stop):
    solve_trips([coin], "cuda")
"""


def test_the_simulator_gives_numpys_results_in_launches_of_bounded_work(tmp_path):
    done = python("-c", SCRIPT, 6, 2, 8, cwd=tmp_path, env={"NUMBA_ENABLE_CUDASIM": "1"})
    assert done.returncode == 0, done.stderr


@pytest.mark.gpu
def test_a_gpu_gives_numpys_results_in_launches_of_bounded_work(tmp_path):
    gpu_or_skip(open_numba_gpu)
    done = python("-c", SCRIPT, 200, 12, 128, cwd=tmp_path)
    assert done.returncode == 0, done.stderr


def test_kernels_compile_without_spills(tmp_path):
    """The simulator accepts code that cannot compile."""
    pytest.importorskip("numba_cuda", reason="needs the extra compilers, on Linux")
    script = "import json; from benchmarks.compiled import numba_usages\n"
    script += "print(json.dumps({name: usage.local_bytes for name, usage in numba_usages('trip').items()}))"
    done = python("-c", script, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == dict.fromkeys(["choose", "combine", "answer", "lift", "spread"], 0)
