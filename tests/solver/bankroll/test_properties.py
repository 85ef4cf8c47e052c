import math

import numpy as np
import pytest

import cutcard
from cutcard.jobs.spec.job_file import job_from_dict
from cutcard.solver.bankroll.methods import forward, log_grid
from cutcard.solver.bankroll.rules import groups
from cutcard.solver.bankroll.table import plan, tables
from cutcard.solver.bankroll.table.cpu import fill
from cutcard.solver.core.backends import select_backend
from tests.support.bankroll_cases import EVERYTHING, PLAIN, assert_same, small_cases, solve_bankroll
from tests.support.command import python
from tests.support.references import DATA

CHIPS = {"chips": True}


def test_back_ends_agree_on_larger_decks():
    cases = small_cases(31, 40, 70) + small_cases(36, 10, 70, bet_on="black")
    assert_same(solve_bankroll(cases, "cpu", EVERYTHING), solve_bankroll(cases, "numpy", EVERYTHING))


@pytest.mark.parametrize("objective", ["mean", "log", "target", "worst_case"])
def test_one_table_answers_every_deck_and_bankroll(objective, monkeypatch):
    rules = CHIPS | {"objective": objective, "target": 40, "min_bet": 2, "max_bet": 6, "payout": 0.95, "cut": 1}
    cases = [rules | {"red": red, "black": 11 - red // 2, "bankroll": 3 * red + 1} for red in range(12)]
    planned = []
    monkeypatch.setattr(tables, "plan_table", lambda *given: planned.append(1) or plan.plan_table(*given))
    together = solve_bankroll(cases, outputs=EVERYTHING)
    assert len(planned) == (objective != "worst_case")
    for index, case in enumerate(cases):
        alone = solve_bankroll([case], outputs=EVERYTHING)
        assert_same({name: column[[index]] for name, column in together.items()}, alone, 0)


def test_threads_share_a_large_table_without_changing_it():
    case = CHIPS | {"bankroll": 400, "max_bet": 120, "payout": 1.15}
    one, three = (cutcard.solve("bankroll", backend="cpu", threads=threads, **case) for threads in (1, 3))
    assert one.identical(three)


def test_more_freedom_never_hurts():
    cases = small_cases(32, 40, 30)
    value = solve_bankroll(cases)["value"]
    for freer in ({"min_bet": 1}, {"max_bet": 12}, {"bankroll": 13}, {"cut": 0}, {"payout": 1.5}):
        assert (solve_bankroll([case | freer for case in cases])["value"] >= value - 1e-12).all(), freer
    for play in ("when_certain", "flat", "kelly"):
        assert (solve_bankroll([case | {"play": play} for case in cases])["value"] <= value + 1e-12).all(), play


@pytest.mark.parametrize("objective", ["mean", "log"])
def test_no_limit_is_as_a_limit_that_is_never_met(objective):
    case = CHIPS | {"red": 4, "black": 3, "bankroll": 11, "objective": objective}
    results = solve_bankroll([case, case | {"max_bet": 11 * 2**7}])
    for name in ("value", "variance", "first_bet", "ruin_prob"):
        assert results[name][0] == pytest.approx(results[name][1], rel=1e-12, abs=1e-12)


def test_a_payout_is_the_decimal_written():
    assert cutcard.solve("bankroll", red=1, black=0, chips=True, max_bet=100, payout=1.15).value == 215


def test_eight_decks_with_divisible_money():
    sure = 100 * 2**416 / math.comb(416, 208)
    results = solve_bankroll([{"red": 208, "black": 208, "objective": name} for name in ("mean", "worst_case", "log")])
    assert results["value"] == pytest.approx([sure, sure, math.log(sure)], rel=1e-12)


def test_the_quick_size_bound_admits_nothing_too_large():
    rng, admitted = np.random.default_rng(33), 0
    for case in small_cases(33, 300, 416):
        bankroll, max_bet, target = (int(10 ** rng.uniform(0.5, 5)) for _ in range(3))
        case |= {"bankroll": bankroll, "max_bet": max_bet, "target": target, "payout": rng.choice([0.01, 1, 30])}
        ((rules, _, starts),) = groups(job_from_dict({"game": "bankroll", "case": [case]}).cases(np.arange(1)))
        if plan.plainly_fits(rules, starts):
            admitted += 1
            plan.check_shape(rules, plan.shape_of(rules, starts), keep=True)
    assert 20 < admitted < 280


def test_a_refusal_suggests_a_round_limit_that_fits():
    case = CHIPS | {"payout": 0.95}
    with pytest.raises(cutcard.InputError, match=r"too large.*such as max_bet = 1000, or with chips = false"):
        cutcard.solve("bankroll", **case)
    job_from_dict({"game": "bankroll", "case": [case | {"max_bet": 1000}]}).cases(np.arange(1), check_size=True)


def test_whole_chips_with_a_cut_are_a_smaller_deck_that_ends_in_an_even_cut():
    """The best mean stakes all on five of each colour behind the cut, and plays the other cards as a deck of 42."""
    even_cut = math.comb(26, 5) ** 2 / math.comb(52, 10)
    results = solve_bankroll([CHIPS | {"cut": 10}, CHIPS | {"red": 21, "black": 21}, {"cut": 10}])
    squares = results["variance"] + results["mean"] ** 2
    assert results["value"][0] == pytest.approx(even_cut * results["value"][1], rel=1e-14)
    assert results["value"][0] == pytest.approx(results["value"][2], rel=1e-14)
    assert squares[0] == pytest.approx(even_cut * squares[1], rel=1e-11)
    assert 0 <= results["cutoff_error"][0] < 1e-6


def test_quantiles_on_a_grid_are_within_their_stated_error(monkeypatch):
    cases = [
        {"red": 9, "black": 8, "play": "kelly", "kelly_fraction": 0.5},
        {"red": 9, "black": 9, "play": "kelly", "kelly_fraction": 3, "payout": 0.95, "cut": 2},
    ]
    exact = solve_bankroll(cases, outputs=["quantiles"])
    monkeypatch.setattr(forward, "MAX_LIVE_STATES", 10)
    monkeypatch.setattr(log_grid, "_POINTS_IN_ALL", 10**6)
    rounded = solve_bankroll(cases, outputs=["quantiles"])
    error = rounded["quantile_error"][:, None]
    assert (error > 0).all() and (error < 0.005).all()
    assert (np.abs(rounded["quantiles"] - exact["quantiles"]) <= error * rounded["quantiles"]).all()


def test_quantiles_of_a_play_that_can_pass_the_end_of_its_table():
    result = cutcard.solve("bankroll", chips=True, objective="log", outputs=["quantiles", "distribution"])
    assert not len(result.distribution_wealth)
    assert result.quantiles.sel(quantile_level=0.5) == pytest.approx(100 * 2**52 / math.comb(52, 26), rel=0.01)
    assert result.quantile_error < 0.01


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ({"max_bet": 10}, "limit needs whole chips"),
        ({"objective": "target", "target": 200}, "target needs whole chips"),
        ({"play": "flat"}, "flat needs whole chips"),
        (CHIPS | {"objective": "target"}, "Give it as target"),
        (CHIPS | {"bankroll": 10.5}, "whole number"),
        (CHIPS | {"min_bet": 5, "max_bet": 4}, "more than max_bet"),
        (CHIPS | {"play": "flat", "flat_bet": 9, "max_bet": 4}, "flat_bet must be"),
        ({"red": 300, "black": 200}, "more than 416"),
        ({"cut": 53}, "cut is more"),
        ({"objective": "stop", "play": "kelly"}, "no bets"),
        ({"red": 416, "black": 0, "payout": 100}, "too large.*smaller payout"),
    ],
)
def test_conflicts_are_explained(case, message):
    with pytest.raises(cutcard.InputError, match=message):
        cutcard.solve("bankroll", **case)


@pytest.mark.parametrize("limit", ["_MOST_MOVES_FOLLOWED", "_LARGE_TABLE_MOVES"])
def test_the_ways_of_a_large_table_change_no_bit(limit, monkeypatch):
    """Moments at every wealth, or only where the play goes; states on one thread, or on two."""
    cases = small_cases(35, 40, 60)
    cases += [case | {"red": case["red"] // 2, "bankroll": 21} for case in cases if case["black"] > 1]
    expected = solve_bankroll(cases)
    monkeypatch.setattr(fill, limit, -1)
    assert_same(solve_bankroll(cases, select_backend("cpu", 2)), expected, tolerance=0)


@pytest.mark.parametrize(
    "case",
    [
        {"red": 2, "black": 2, "cut": 1, "bankroll": 3, "max_bet": 3},
        {"red": 7, "black": 7, "bankroll": 20, "min_bet": 2, "max_bet": 9, "objective": "target", "target": 70},
    ],
)
def test_a_tie_between_colours_goes_to_red_in_a_state_and_its_mirror(case):
    cases, outputs = [case | CHIPS | {"payout": 1.5}], [*PLAIN, "policy"]
    got = solve_bankroll(cases, "cpu", outputs)
    assert_same(got, solve_bankroll(cases, "numpy", outputs))
    policy = got["policy"][0]
    states = zip(policy["red_left"], policy["black_left"], strict=True)
    on_red = dict(zip(states, np.split(policy["stake"] > 0, policy["first_entry"][1:]), strict=True))
    assert any((on_red[red, black] & on_red[black, red]).any() for red, black in on_red if red > black)


def test_the_loops_stay_within_their_arrays():
    script = (
        "from tests.support.bankroll_cases import *\n"
        "print(len(solve_bankroll(small_cases(34, 60, 70), outputs=[*PLAIN, 'policy'])['value']))"
    )
    done = python("-c", script, cwd=DATA, env={"NUMBA_BOUNDSCHECK": "1"})
    assert done.stdout == "60\n", done.stderr


@pytest.mark.parametrize("outputs", [["value", "first_bet", "first_colour"], ["mean"], ["variance"], ["ruin_prob"]])
def test_fewer_outputs_change_no_bit(outputs):
    cases = small_cases(41, 60, 30)
    fewer = solve_bankroll(cases, outputs=outputs)
    assert_same(solve_bankroll(cases), {name: fewer[name] for name in outputs}, 0)
