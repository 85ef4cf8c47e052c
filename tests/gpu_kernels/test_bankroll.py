"""The numba.cuda kernels. Numba chooses its simulator once, on import, so each job runs in a process of its own."""

import json

import pytest
import tomli_w

import cutcard
from benchmarks.compiled import Usage
from cutcard.gpu_kernels.runtime.device import NoGpuError
from cutcard.gpu_kernels.runtime.numba_device import open_numba_gpu
from tests.support.bankroll_cases import EVERYTHING, small_cases
from tests.support.command import cutcard_command, python
from tests.support.solving import assert_same_files

SIMULATOR = {"NUMBA_ENABLE_CUDASIM": "1"}


@pytest.fixture(params=["simulator", pytest.param("gpu", marks=pytest.mark.gpu)])
def env(request):
    if request.param == "simulator":
        return SIMULATOR
    try:
        open_numba_gpu()
    except NoGpuError as error:
        pytest.skip(str(error))
    return {}


def assert_cuda_matches_numpy(cases, folder, env):
    job = {"game": "bankroll", "outputs": EVERYTHING, "case": cases}
    (folder / "job.toml").write_text(tomli_w.dumps(job))
    done = cutcard_command("run", "job.toml", "-o", "cuda.h5", "--backend", "cuda", cwd=folder, env=env)
    assert done.returncode == 0, done.stderr
    cutcard.run(job, folder / "numpy.h5", backend="numpy")
    assert_same_files(folder / "cuda.h5", folder / "numpy.h5", 1e-12)
    with cutcard.load(folder / "cuda.h5") as got:
        assert got.attrs["backend"] == "cuda"
        assert ("simulator" in got.attrs["device"]) == bool(env)


def test_tables_of_every_kind(tmp_path, env):
    cases = [case for case in small_cases(21, 9, 4) if case["objective"] != "worst_case"]
    assert {case["objective"] for case in cases} == {"mean", "log", "target"}
    sharing = [cases[0] | {"bankroll": 9, "red": 1}, cases[0] | {"red": 0, "black": 0, "cut": 0}]
    assert_cuda_matches_numpy([*cases, *sharing], tmp_path, env)


def test_mirror_states_with_ties_between_the_colours(tmp_path, env):
    case = {"red": 4, "black": 3, "bankroll": 8, "chips": True, "min_bet": 2, "max_bet": 5, "payout": 1.5}
    by_limbs = {"red": 2, "black": 2, "cut": 1, "bankroll": 3, "min_bet": 1, "max_bet": 3}
    assert_cuda_matches_numpy([case | by_limbs, case | {"objective": "target", "target": 24}], tmp_path, env)


def test_a_row_wider_than_a_block(tmp_path, env):
    case = {"red": 2, "black": 1, "bankroll": 90, "chips": True, "min_bet": 60, "max_bet": 70, "payout": 0.95}
    assert_cuda_matches_numpy([case], tmp_path, env)


@pytest.mark.gpu
@pytest.mark.parametrize("env", ["gpu"], indirect=True)
def test_whole_decks(tmp_path, env):
    assert_cuda_matches_numpy(small_cases(22, 60, 104), tmp_path, env)


@pytest.mark.parametrize(("free_bytes", "alone"), [(10**9, [False]), (1000, [True, True])])
def test_a_table_over_its_share_of_the_memory_runs_alone(free_bytes, alone, tmp_path):
    script = f"""
from unittest import mock
from cutcard.gpu_kernels.runtime.streams import StreamTurns
from cutcard.solver.bankroll.table import cuda
from tests.support.bankroll_cases import solve_bankroll

cuda.free_bytes = lambda: {free_bytes}
with mock.patch.object(StreamTurns, "take", autospec=True, side_effect=StreamTurns.take) as take:
    solve_bankroll([dict(red=1, black=1, chips=True, bankroll=2, max_bet=most) for most in (1, 2)], "cuda")
print([call.args[1] for call in take.call_args_list])
"""
    done = python("-c", script, cwd=tmp_path, env=SIMULATOR)
    assert done.stdout == f"{alone}\n", done.stderr


def test_auto_never_takes_the_simulator(tmp_path):
    script = "import cutcard; print(cutcard.solve('bankroll').attrs['backend'])"
    assert python("-c", script, cwd=tmp_path, env=SIMULATOR).stdout == "cpu\n"


def test_kernels_compile_without_spills(tmp_path):
    """The simulator accepts code that cannot compile."""
    pytest.importorskip("numba_cuda", reason="needs the test extra, on Linux")
    script = "import json, benchmarks.compiled as c; print(json.dumps(c.bankroll_usages()))"
    done = python("-c", script, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    local_bytes = {name: Usage(*usage).local_bytes for name, usage in json.loads(done.stdout).items()}
    assert local_bytes == {"place_last_rows": 0, "fill_layer": 0, "answer_queries": 0}
