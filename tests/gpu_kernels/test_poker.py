"""The CUDA source through the real launcher: on the host under sanitizers, and on a GPU with `-m gpu`."""

import pytest

from cutcard.gpu_kernels.poker import launcher
from cutcard.gpu_kernels.runtime.device import Gpu
from cutcard.solver.core.backends import Backend
from cutcard.solver.poker import cfr
from cutcard.solver.poker.strategy.lookup import Strategy
from tests.support.poker_cases import EVERYTHING, SMALL_TREE, SPOTS, assert_passes_match_numpy, random_spot, solve_poker
from tests.support.poker_oracle import Game
from tests.support.references import check_references


@pytest.mark.parametrize("street", SPOTS)
def test_each_pass_agrees_with_numpy(cuda, street):
    assert_passes_match_numpy(SPOTS[street], cuda)


def test_reference_figures(cuda):
    check_references("poker_spots", cuda, slice(4, 6))


def test_stored_strategies_have_the_reported_exploitability(cuda):
    cases = [random_spot(1, accuracy=0.01), random_spot(2, "KsKh7s7h2c", alike="sh")]
    cases += [random_spot(seed, "9s6s3sKs", 2, "cdh", **SMALL_TREE, max_iterations=seed) for seed in (3, 4)]
    results = solve_poker(cases, cuda, EVERYTHING)
    for index, case in enumerate(cases):
        expected = Game(case).judge(Strategy(case["board"], results["poker_strategy"][index]))
        got = [results[name][index] for name in ("ev_oop", "ev_ip", "exploitability")]
        assert got == pytest.approx(expected, abs=2e-6 * case["pot"])


def test_spots_stop_on_the_device_where_the_host_would_stop_them(cuda, monkeypatch):
    cases = [random_spot(seed, accuracy=accuracy) for seed, accuracy in enumerate([0.02, 0.0002, 0.0001, 0.0001])]
    cases += [random_spot(3, accuracy=1e-6, max_iterations=limit) for limit in (3, 20, 37)]
    cases += [random_spot(7, "9s6s3sKs", 2, "cdh", **SMALL_TREE, accuracy=each) for each in (0.1, 0.001)]
    cases += [random_spot(seed, accuracy=0.0003, rake=0.1, rake_cap=4) for seed in (1, 2)]
    outputs = ["ev_oop", "exploitability", "iterations"]
    on_device = solve_poker(cases, cuda, outputs)
    monkeypatch.setattr(cfr, "SelfStopping", ())
    on_host = solve_poker(cases, cuda, outputs)
    assert len(set(on_host["iterations"])) > 5
    for name in ("iterations", "converged", "ev_oop"):
        assert on_device[name].tolist() == on_host[name].tolist()
    assert on_device["exploitability"] == pytest.approx(on_host["exploitability"], abs=1e-7 * cases[0]["pot"])


def test_the_device_never_waits_for_the_host_while_it_trains(host_cupy):
    case = random_spot(7, "9s6s3sKs", 2, "cdh", **SMALL_TREE, accuracy=1e-6, max_iterations=31)
    assert solve_poker([case], Backend("cuda", "", 1, Gpu(host_cupy)), ["iterations"])["iterations"] == 31
    # Only the two passes that give the values come later; on a turn, a pass is three launches.
    assert min(host_cupy.waits) == len(host_cupy.launches) - 6


def test_pack_and_grid_change_no_bit(cuda, monkeypatch):
    cases = [random_spot(seed, "9s6s3sKs", 2, "cdh", **SMALL_TREE, max_iterations=2) for seed in (5, 6)]
    together = solve_poker(cases, cuda)
    monkeypatch.setattr(launcher, "_WANTED_BLOCKS", 1)
    assert solve_poker(cases[1:], cuda)["ev_oop"][0] == together["ev_oop"][1]


@pytest.mark.parametrize(("free_bytes", "packs"), [(2**30, {5}), (17_000, {2, 1})])
def test_packs_are_sized_to_free_memory(host_cupy, free_bytes, packs):
    host_cupy.total_bytes = free_bytes
    cases = [random_spot(0, **SMALL_TREE | {"pot": pot, "max_iterations": 1}) for pot in range(10, 15)]
    solve_poker(cases, Backend("cuda", "", 1, Gpu(host_cupy)))
    assert {grid[0] for _, grid in host_cupy.launches} == packs


def test_a_launch_makes_fewer_passes_over_more_work_and_changes_no_bit(host_cupy, monkeypatch):
    cuda, cases = Backend("cuda", "", 1, Gpu(host_cupy)), [random_spot(1, accuracy=1e-6, max_iterations=7)]
    together = solve_poker(cases, cuda)
    assert len(host_cupy.launches) == 2
    monkeypatch.setattr(launcher, "_CELLS_PER_LAUNCH", 1)
    assert solve_poker(cases, cuda)["ev_oop"] == together["ev_oop"]
    assert len(host_cupy.launches) == 2 + 2 * (7 + 1 + 1)


def test_too_little_memory_is_reported(host_cupy):
    host_cupy.total_bytes = 100_000
    with pytest.raises(MemoryError, match=r"0\.1 MB for it"):
        solve_poker(SPOTS["turn"], Backend("cuda", "", 1, Gpu(host_cupy)))
