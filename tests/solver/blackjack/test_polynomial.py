"""A fixed strategy's polynomial, against the same strategy played hand by hand."""

import numpy as np
import pytest

import cutcard
from cutcard.jobs.spec.job_file import job_from_dict
from cutcard.solver.blackjack import routing
from cutcard.solver.blackjack.kernels.cpu.host import CpuKernels
from cutcard.solver.blackjack.kernels.numpy import NumpyKernels
from cutcard.solver.blackjack.strategy import charts, compiled
from tests.solver.blackjack.test_strategies import CHART, saved
from tests.support.blackjack_kernels import by_polynomial
from tests.support.solving import assert_agree, random_rules, random_shoe, solve_cases


def random_chart(rng, path):
    """The best chart, with a fifth of its cells changed to anything."""
    chart = cutcard.solve("blackjack", strategy=CHART, outputs=["chart"]).chart.values.copy()
    for row, upcard in np.argwhere(rng.random(chart.shape) < 0.2):
        chart[row, upcard] = rng.choice(np.flatnonzero(~charts.PAIR_ONLY | (row >= charts.FIRST_PAIR_ROW)))
    return saved(chart, path)


@pytest.mark.parametrize("seed", range(4))
def test_random_rules_charts_and_shoes(seed, tmp_path):
    rng = np.random.default_rng(seed)
    rules = random_rules(rng) | {"split_method": "exact", "strategy": random_chart(rng, tmp_path / "chart.csv")}
    shoes = [{"shoe": random_shoe(rng, 8, most)} for most in (30, 312) for _ in range(20)]
    cases = [rules | shoe for shoe in [{"decks": "inf"}, {"decks": 1000}, *shoes]]
    expected = solve_cases(cases, outputs=["round_ev"])["round_ev"]
    complete = ~solve_cases(cases, outputs=["may_run_out"])["may_run_out"]
    assert complete.sum() > 30
    for kernels in (CpuKernels(), NumpyKernels()):
        assert_agree({"value": by_polynomial(cases, kernels)[complete]}, {"value": expected[complete]})


@pytest.mark.parametrize("split_strategy", ["cdz-", "cdp"])
def test_the_full_shoes_strategy(split_strategy):
    rules = {"decks": 1, "strategy": "full_shoe", "split_strategy": split_strategy, "max_hands": 3, "charlie": 6}
    cases = [rules | {"remove": remove} for remove in ("", "5,5,T", "A,A,A,A,8")]
    assert_agree({"round_ev": by_polynomial(cases, CpuKernels())}, solve_cases(cases, outputs=["round_ev"]))


@pytest.fixture
def evaluated(monkeypatch):
    """How many shoes each evaluation of a polynomial had."""
    counts, evaluate = [], CpuKernels.evaluate
    monkeypatch.setattr(CpuKernels, "evaluate", lambda *given: counts.append(len(given[-1])) or evaluate(*given))
    return counts


@pytest.mark.parametrize("outputs", [["round_ev", "may_run_out"], ["removal_effect", "split_ev"]])
def test_only_a_large_job_compiles_and_its_results_are_the_same(outputs, evaluated, tmp_path, monkeypatch):
    job = {
        "game": "blackjack",
        "outputs": outputs,
        "shoes": {"count": 12, "cards_left": {"from": 6, "to": 96, "step": 45}},
    }
    job["sweep"] = {"max_hands": 2, "strategy": [CHART, "optimal"], "split_method": ["exact", "griffin"]}
    by_hand = cutcard.load(cutcard.run(job, tmp_path / "small.h5", backend="cpu").path)
    assert not evaluated
    monkeypatch.setattr(routing, "FEWEST_SHOES", 5)
    with by_hand, cutcard.load(cutcard.run(job, tmp_path / "large.h5", backend="cpu").path) as tables:
        assert evaluated
        assert_agree(tables, {name: by_hand[name] for name in outputs})


def test_a_job_of_many_strategies_with_few_shoes_each_compiles_none():
    sweep = {"strategy": "total", "blackjack_pays": {"from": 1, "to": 1.99, "step": 0.01}}
    job = job_from_dict({"game": "blackjack", "shoes": {"count": 100, "cards_left": 200}, "sweep": sweep})
    rows = np.random.default_rng(0).integers(job.case_count, size=1024)
    assert job.case_count > routing.FEWEST_SHOES > job.case_count / compiled.MOST_POLYNOMIALS
    assert routing.route(lambda _: job.cases(rows), job.case_count, ["round_ev"]) is None
