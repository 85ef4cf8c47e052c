"""Policies and distributions, from `solve` and from a file."""

import h5py
import numpy as np
import pytest
import xarray

import cutcard
from tests.support.bankroll_cases import EVERYTHING
from tests.support.references import DATA

TWO_AND_TWO = {"red": 2, "black": 2}
CASES = [
    TWO_AND_TWO,
    TWO_AND_TWO | {"play": "when_certain"},
    TWO_AND_TWO | {"chips": True, "max_bet": 25, "objective": "target", "target": 150},
    TWO_AND_TWO | {"objective": "stop"},
    {"red": 0, "black": 0},
]
JOB = {"game": "bankroll", "outputs": EVERYTHING, "case": CASES}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return cutcard.run(JOB, tmp_path_factory.mktemp("results") / "out.h5").path


def test_the_two_and_two_game(path):
    with cutcard.load(path) as tables:
        assert tables.value[:2].values == pytest.approx([800 / 3, 800 / 3])
        assert np.sqrt(tables.variance[:2].values) == pytest.approx([0, 94.28], abs=0.005)
        policy = cutcard.bankroll_policy(tables, 0)
        assert policy.bet(2, 2) == ("none", None, 0)
        assert policy.bet(1, 2, 100) == ("black", pytest.approx(100 / 3), pytest.approx(1 / 3))
        chances = cutcard.bankroll_distribution(tables.isel(case=1))
        assert chances.sel(wealth=[200, 400]).values == pytest.approx([2 / 3, 1 / 3])


@pytest.mark.parametrize("index", range(len(CASES)))
def test_every_release_reads_the_policy_that_solve_gives(path, index):
    solved = cutcard.bankroll_policy(cutcard.solve("bankroll", outputs=EVERYTHING, **CASES[index]))
    for file in (path, DATA / "format_1_groups.h5"):
        for name, stored in vars(cutcard.bankroll_policy(file, index)).items():
            np.testing.assert_allclose(stored, getattr(solved, name), 1e-12, strict=True)


def test_other_readers_open_the_groups(path):
    with h5py.File(path) as file:
        start, count = (file[f"distribution/outcome_{name}"][1] for name in ("start", "count"))
        assert file["distribution/wealth"][start : start + count].tolist() == [200, 400]
    with xarray.open_dataset(path, group="policy") as policy:
        assert policy.stake.dims == ("entry",)
        assert policy.quits.dtype == bool


def test_a_group_may_be_empty(tmp_path):
    cutcard.run(JOB | {"case": CASES[-1:]}, tmp_path / "out.h5")
    assert not len(cutcard.bankroll_policy(tmp_path / "out.h5").red_left)


@pytest.mark.parametrize(
    ("look_up", "message"),
    [
        (lambda path: cutcard.bankroll_policy(path), "5 cases"),
        (lambda path: cutcard.bankroll_policy(path, 7), "no case 7"),
        (lambda path: cutcard.bankroll_policy(cutcard.solve("bankroll")), "among the outputs"),
        (lambda path: cutcard.bankroll_policy(DATA / "format_1.h5", 0), "not results of the game bankroll"),
        (lambda path: cutcard.bankroll_distribution(path, 3), "no distribution"),
        (lambda path: cutcard.bankroll_policy(path, 0).bet(3, 2), "no card is dealt"),
        (lambda path: cutcard.bankroll_policy(path, 0).should_quit(2, 2), "only the objective stop"),
        (lambda path: cutcard.bankroll_policy(path, 2).bet(2, 2), "depends on the wealth"),
        (lambda path: cutcard.bankroll_policy(path, 2).bet(1, 2, 10), "wealths from 75 to 125"),
        (lambda path: cutcard.bankroll_policy(path, 3).bet(2, 2), "no bets"),
    ],
)
def test_a_wrong_look_up_is_explained(path, look_up, message):
    with pytest.raises(cutcard.InputError, match=message):
        look_up(path)
