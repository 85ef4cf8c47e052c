import json
import math
from fractions import Fraction
from functools import cache

import numpy as np
import pytest

import cutcard
from cutcard.solver.betting.distribution import LEVELS
from tests.support.references import DATA
from tests.support.trip_cases import EVERYTHING, PLAIN, small_trips, solve_trips
from tests.support.trip_oracle import Oracle

pytestmark = pytest.mark.filterwarnings("ignore:.* is not used without")
BACKENDS = ["cpu", "numpy"]
EVERY_STAKE = {"min_bet": 1, "bet_step": 1, "may_pass": True, "floor": 0, "cover": 1, "play": "optimal", "flat_bet": 1}
KINDS = {
    "any": (1, 150, {}),
    "no max_bet": (2, 20, {"max_bet": math.inf, "most_rounds": 2}),
    "concave": (3, 15, EVERY_STAKE | {"outcomes": "1 -1"}),
    "concave with pushes": (4, 15, EVERY_STAKE | {"outcomes": "1 0 -1", "max_bet": math.inf, "cap": 21}),
}


@pytest.mark.parametrize("backend", BACKENDS)
def test_references(backend, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for reference in map(json.loads, (DATA / "trip.jsonl").read_text().splitlines()):
        for name, text in reference.get("files", {}).items():
            (tmp_path / name).write_text(text)
        value = cutcard.solve("trip", backend=backend, outputs=["value"], **reference["case"]).value.item()
        assert value == pytest.approx(reference["expect"]["value"], abs=reference["tolerance"], rel=0)


def test_the_coin_in_cents_gives_the_published_figure():
    coin = cutcard.solve("trip", rounds=300, bankroll=2500, chances=[0.6, 0.4], cap=25_000)
    assert round(coin.value.item() / 100, 2) == 246.61
    assert coin["mean"].item() == pytest.approx(coin.value.item(), rel=300 * 1e-13)


def assert_matches(oracle, results, index):
    """Every stored stake and value; and playing the stored policy forwards gives every other result."""
    policy, values, names = results["policy"][index], results["value_function"][index], list(oracle.states)
    shape = oracle.case["rounds"], len(names), len(policy["wealth"])
    stakes, wealths = policy["stake"].reshape(shape), policy["wealth"].tolist()
    for (left, state, place), value in np.ndenumerate(values["value"].reshape(shape)):
        if not np.isnan(value):
            best, stake = oracle.choose(left + 1, names[state], wealths[place])
            assert stakes[left, state, place] == stake, (left, state, wealths[place], oracle.case)
            assert math.isclose(value, best, rel_tol=1e-13), oracle.case

    finals = oracle.play(lambda left, state, wealth: int(stakes[left - 1, names.index(state), wealths.index(wealth)]))
    stored = results["distribution"][index]
    assert stored["wealth"].tolist() == list(finals), oracle.case
    np.testing.assert_allclose(stored["probability"], np.array(list(finals.values()), float), 1e-13)
    assert_plain_results(oracle, finals, results, index)


def assert_plain_results(oracle, finals, results, index):
    rounds = oracle.case["rounds"]
    first_bet = [oracle.choose(rounds, name, oracle.start)[1] if rounds else 0 for name in oracle.states]
    expected = oracle.summary(finals, LEVELS) | {"first_bet": first_bet + [np.nan] * (4 - len(first_bet))}
    for name, value in expected.items():
        np.testing.assert_allclose(results[name][index], np.array(value, float), 1e-12, err_msg=f"{name} {oracle.case}")


@pytest.mark.parametrize("kind", KINDS)
def test_every_stake_and_result(kind, tmp_path):
    seed, count, fixed = KINDS[kind]
    trips = small_trips(seed, count, tmp_path, **fixed)
    cases, oracles = [case for case, _ in trips], [Oracle(*trip) for trip in trips]
    for backend in BACKENDS:
        everything, plain = solve_trips(cases, backend, EVERYTHING), solve_trips(cases, backend, PLAIN)
        for index, oracle in enumerate(oracles):
            assert_matches(oracle, everything, index)
            assert_plain_results(oracle, oracle.play(lambda *cell, at=oracle: at.choose(*cell)[1]), plain, index)


@pytest.mark.parametrize("backend", BACKENDS)
def test_bold_play_is_best_in_an_unfair_game(backend):
    """Dubins and Savage. With a target of 2**6, bold play has ended after six rounds."""
    win = Fraction(18, 38)

    @cache
    def bold(share):
        if share in (0, 1):
            return share
        return win * bold(2 * share) if share <= Fraction(1, 2) else win + (1 - win) * bold(2 * share - 1)

    case = {"chances": ["18/38", "20/38"], "objective": "target", "target": 64}
    cases = [case | {"bankroll": chips, "rounds": rounds} for rounds in (6, 40) for chips in range(65)]
    expected = [float(bold(Fraction(chips, 64))) for chips in range(65)]
    np.testing.assert_allclose(solve_trips(cases, backend, ["value"])["value"], 2 * expected, 1e-13)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("win", [0.45, 0.5, 0.6])
def test_flat_betting_is_the_gamblers_ruin(win, backend):
    case = {"chances": [win, 1 - win], "play": "flat", "min_bet": 5, "objective": "target", "target": 50}
    result = cutcard.solve("trip", rounds=700, bankroll=15, backend=backend, **case)
    odds = (1 - win) / win
    expected = 3 / 10 if win == 0.5 else (1 - odds**3) / (1 - odds**10)
    got = result.value.item(), result.target_prob.item(), 1 - result.ruin_prob.item()
    assert got == pytest.approx([expected] * 3, abs=1e-13)


def test_a_long_flat_trip_is_binomial_though_its_table_stops_short():
    rounds, case = 1000, {"chances": [0.6, 0.4], "play": "flat", "bankroll": 5000}
    result = cutcard.solve("trip", rounds=rounds, outputs=EVERYTHING, **case)
    chances = cutcard.trip_distribution(result)
    wins = [int(wealth - 5000 + rounds) // 2 for wealth in chances.wealth.values]
    assert wins[0] < 100 and 750 < wins[-1] < 800
    expected = [float(math.comb(rounds, won) * Fraction(3**won * 2 ** (rounds - won), 5**rounds)) for won in wins]
    np.testing.assert_allclose(chances, expected, 1e-12, 1e-300)
    assert (result.value.item(), result.variance.item()) == pytest.approx((5200, 960), rel=1e-12)
    gains = cutcard.trip_value_function(result).isel(state=0) - 0.2 * np.arange(1, rounds + 1)[:, None]
    assert np.abs(gains - gains.wealth).max() < 1e-8
