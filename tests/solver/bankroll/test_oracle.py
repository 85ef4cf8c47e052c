import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

from cutcard import Policy
from cutcard.solver.betting.distribution import LEVELS
from tests.support.bankroll_cases import EVERYTHING, small_cases, solve_bankroll
from tests.support.bankroll_oracle import Oracle, stopping_value
from tests.support.references import check_references

UNLIMITED = {"max_bet": math.inf}
EVEN = UNLIMITED | {"payout": 1, "min_bet": 1}
CHIP_CASES = {
    "limits": small_cases(1, 120, 8),
    "no max_bet": small_cases(2, 40, 4, **UNLIMITED),
    "even money, mean": small_cases(3, 15, 5, **EVEN, objective="mean", cut=0),
    "even money, log": small_cases(4, 15, 5, **EVEN, objective="log"),
    "even money, mean, a cut": [
        {"red": red, "black": 7 - red, "cut": cut, "bankroll": 3, "chips": True}
        for cut in (2, 3, 4, 5)
        for red in (1, 2, 4)
    ],
    "bets on one colour": [
        case
        for seed, colour in enumerate(("red", "black"))
        for fixed in (
            {},
            {"play": "when_certain"},
            {"play": "flat"},
            {"play": "kelly"},
            UNLIMITED | {"red": 0, "black": 2},
            EVEN,
        )
        for case in small_cases(13 + seed, 5 if fixed else 20, 4 if fixed == EVEN else 6, bet_on=colour, **fixed)
    ],
    "one colour": small_cases(5, 12, **UNLIMITED, red=0, black=3),
    "long payout": small_cases(6, 16, payout=1 / 3),
    "nothing dealt": [*small_cases(7, 12, red=0, black=0, cut=0), *small_cases(8, 8, **EVEN, red=2, black=1, cut=3)],
    **{play: small_cases(9, 25, 8, play=play) for play in ("when_certain", "flat", "kelly")},
}


def assert_results(results, index, oracle, finals):
    for name, expected in oracle.summary(finals).items():
        assert results[name][index] == pytest.approx(expected, rel=1e-12, abs=1e-12), (name, oracle.case)
    stored = results["distribution"][index]
    for wealth in map(float, finals):
        near = [chance for other, chance in finals.items() if abs(other - wealth) <= 1e-11 * wealth]
        (place,) = np.flatnonzero(np.abs(stored["wealth"] - wealth) <= 1e-11 * wealth)
        assert stored["probability"][place] == pytest.approx(float(sum(near)), abs=1e-14), oracle.case
    up_to = dict(zip(finals, itertools.accumulate(finals.values()), strict=True))
    quantiles = [float(min(wealth for wealth in finals if up_to[wealth] >= Fraction(str(level)))) for level in LEVELS]
    assert results["quantiles"][index] == pytest.approx(quantiles, rel=1e-11), oracle.case
    assert results["quantile_error"][index] == 0
    assert stored["probability"].sum() == pytest.approx(1, abs=1e-14)


def assert_matches_the_oracle(case, results, index):
    oracle, policy = Oracle(case), Policy(**results["policy"][index])

    def stored_bet(*state):
        assert policy.bet(*state)[:2] == oracle.bet(*state), (state, case)
        return policy.bet(*state)[:2]

    assert_results(results, index, oracle, oracle.play_every_order(stored_bet))
    deals = case["red"] + case["black"] > case["cut"]
    colour, stake = oracle.bet(case["red"], case["black"], case["bankroll"]) if deals else ("none", 0)
    assert (results["first_bet"][index], results["first_colour"][index]) == (
        stake,
        ["black", "none", "red"].index(colour) - 1,
    )


@pytest.mark.parametrize("backend", ["cpu", "numpy"])
def test_references(backend):
    check_references("bankroll", backend)


@pytest.mark.parametrize("backend", ["cpu", "numpy"])
@pytest.mark.parametrize("kind", CHIP_CASES)
def test_every_bet_and_result_with_chips(kind, backend):
    results = solve_bankroll(CHIP_CASES[kind], backend, EVERYTHING)
    for index, case in enumerate(CHIP_CASES[kind]):
        assert_matches_the_oracle(case, results, index)


@pytest.mark.parametrize("backend", ["cpu", "numpy"])
@pytest.mark.parametrize("objective", ["mean", "target"])
def test_ties_are_exact_where_orders_outgrow_int64(objective, backend):
    case = {"red": 37, "black": 36, "bankroll": 3, "chips": True, "max_bet": 1, "objective": objective, "target": 5}
    assert math.comb(73, 36) > 2**63
    oracle, results = Oracle(case), solve_bankroll([case], backend, ["value", "policy"])
    policy = Policy(**results["policy"][0])
    assert results["value"][0] == pytest.approx(float(oracle.search(37, 36, 3)[0][0]), rel=1e-13)
    for red, black, first, last in zip(
        policy.red_left, policy.black_left, policy.first_wealth, policy.last_wealth, strict=True
    ):
        for wealth in range(first, min(last, 12) + 1):
            assert policy.bet(red, black, wealth)[:2] == oracle.bet(int(red), int(black), wealth)


@pytest.mark.parametrize("play", ["optimal", "when_certain", "kelly"])
def test_playing_a_divisible_policy_gives_its_results(play):
    cases = small_cases(10, 40, 7, chips=False, play=play)
    cases += [case | {"bet_on": colour} for case in cases[:10] for colour in ("red", "black")]
    results = solve_bankroll(cases, outputs=EVERYTHING)
    for index, case in enumerate(cases):
        oracle, policy = Oracle(case), Policy(**results["policy"][index])

        def stored_bet(red, black, wealth, policy=policy):
            bet = policy.bet(red, black)
            return bet.colour, Fraction(bet.fraction) * wealth

        assert_results(results, index, oracle, oracle.play_every_order(stored_bet))
        if play != "optimal":
            assert_results(results, index, oracle, oracle.play_every_order(oracle.bet))


DIVISIBLE_CASES = small_cases(11, 40, 5, chips=False, bankroll=1)
DIVISIBLE_CASES += small_cases(15, 15, 5, chips=False, bankroll=1, bet_on="black")


@pytest.mark.parametrize("case", DIVISIBLE_CASES, ids=lambda case: case["objective"])
def test_no_change_of_one_divisible_bet_does_better(case):
    oracle, policy = Oracle(case), Policy(**solve_bankroll([case], outputs=["policy"])["policy"][0])

    def summary(changes):
        def bet_at(red, black, wealth):
            colour, _, fraction = changes.get((red, black)) or policy.bet(red, black)
            return colour, Fraction(fraction) * wealth

        return oracle.summary(oracle.play_every_order(bet_at))

    best = summary({})
    for state, colour in itertools.product(zip(policy.red_left, policy.black_left, strict=True), oracle.colours):
        assert policy.bet(*state).colour in ("none", *oracle.colours)
        own = policy.bet(*state).fraction
        for fraction in (0, 0.5, 1, max(own - 0.01, 0), min(own + 0.01, 1)):
            other = summary({state: (colour, None, fraction)})
            assert other["value"] <= best["value"] + 1e-12
            if case["objective"] == "mean" and other["value"] > best["value"] - 1e-12:
                assert other["variance"] >= best["variance"] - 1e-12


def test_stopping():
    cases = [case | {"objective": "stop"} for case in small_cases(12, 30, 30, chips=False)]
    results = solve_bankroll(cases, outputs=EVERYTHING)
    for index, case in enumerate(cases):
        assert results["value"][index] == float(stopping_value(case["red"], case["black"], case["cut"]))
        policy = Policy(**results["policy"][index])
        for red, black in zip(policy.red_left.tolist(), policy.black_left.tolist(), strict=True):
            assert policy.should_quit(red, black) == (stopping_value(red, black, case["cut"]) == 0)
    assert np.isnan([results[name] for name in ("mean", "variance", "ruin_prob", "first_bet")]).all()
