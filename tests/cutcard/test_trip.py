"""A trip as people meet it: their tables, the command, and the policy from a file."""

import json
import warnings

import h5py
import numpy as np
import openpyxl
import pandas
import pytest
from typer.testing import CliRunner

import cutcard
from cutcard.cli import app
from tests.support.trip_cases import EVERYTHING

CLEAN = """state,frequency,outcome,chance
cold,0.75,-1,0.55
cold,0.75,1.5,0.45
=hot$x$,0.25,-1,0.4
=hot$x$,0.25,1.5,0.6
"""
CASE = {"rounds": 6, "bankroll": 10, "max_bet": 4, "objective": "log"}


def command(*words):
    done = CliRunner().invoke(app, list(map(str, words)))
    assert done.exit_code == 0, done.output
    return done.output


def solve_table(path, text):
    path.write_text(text, encoding="utf-8")
    return cutcard.solve("trip", table=path, **CASE)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trip")
    (folder / "states.csv").write_text(CLEAN)
    cases = [CASE | {"table": folder / "states.csv"}, CASE | {"chances": [0.7, 0.3], "cap": 20}, {"rounds": 0}]
    return cutcard.run({"game": "trip", "outputs": EVERYTHING, "case": cases}, folder / "out.h5").path


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffMy table;;;\nState;Frequency;Outcome;Chance\ncold;0,75;-1;0,55\ncold;0,75;1,5;0,45\n"
        "=hot$x$;0,25;\u22121;0,4\n=hot$x$;0,25;1,5;0,6\n",
        "chance,outcome,notes,state,frequency\n55%,-1,a loss,cold,3/4\n45%,3:2,,,\n"
        "40%,-1,,=hot$x$,25%\n30%,3 to 2,,,\n30%,1.5,,,\n",
    ],
)
def test_a_table_as_people_save_it(text, tmp_path):
    clean = solve_table(tmp_path / "states.csv", CLEAN)
    assert solve_table(tmp_path / "states.csv", text).equals(clean)


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in [["outcome", "chance"], [1, 0.6], [-1, 0.4]]:
        book.active.append(row)
    book.save(tmp_path / "coin.xlsx")
    from_book, listed = (
        cutcard.solve("trip", **CASE, **each) for each in ({"table": tmp_path / "coin.xlsx"}, {"chances": [0.6, 0.4]})
    )
    assert from_book.value == listed.value


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.55", "0.5", "states.csv: the chances of the state 'cold' add up to 0.95"),
        ("0.75", "0.7", "states.csv: the frequencies of the 2 states .*cold.* add up to 0.95"),
        ("0.75,1.5", "0.7,1.5", "line 3: the state 'cold' has the frequency 0.7 here, and 0.75 above"),
        (",0.25,", ",,", "line 4: the state .* has no frequency"),
        ("0.45", "often", "line 3, column chance: chance must be a number"),
        ("0.45", "", "line 3: this row lacks an outcome or a chance"),
        ("chance", "odds", "line 1: there is no column 'chance'"),
        ("frequency", "frequncy", "line 2: .* in the column frequency"),
    ],
)
def test_a_wrong_table_is_explained(old, new, message, tmp_path):
    with pytest.raises(cutcard.InputError, match=message):
        solve_table(tmp_path / "states.csv", CLEAN.replace(old, new))


def test_a_file_gives_the_policy_and_values_by_round_state_and_wealth(path):
    with cutcard.load(path) as tables:
        for case, states in ((0, ["cold", "=hot$x$"]), (1, ["any"])):
            policy, values = cutcard.trip_policy(tables, case), cutcard.trip_value_function(tables, case)
            assert policy.state.values.tolist() == states
            first = {"rounds_left": 6, "wealth": 10}
            np.testing.assert_array_equal(policy.sel(first), tables.first_bet[case].sel(state=states))
            assert (values * values.frequency).sel(first).sum() == pytest.approx(tables.value[case].item())
            chances = cutcard.trip_distribution(tables, case)
            assert (chances * np.log(chances.wealth)).sum() == pytest.approx(tables.value[case].item())
        assert not cutcard.trip_policy(tables, 2).size


def test_show_export_and_plot(path, tmp_path):
    policy = cutcard.trip_policy(path, 0)
    shown = command("show", path, "--where", "case=0", "--table", "policy", "--rounds-left", 6).splitlines()
    assert shown[1].split() == ["wealth", "cold", "=hot$x$"]
    assert shown[-1].split() == ["10", *(f"{stake:g}" for stake in policy.sel(rounds_left=6, wealth=10).values)]
    command("export", path, "--result", "policy", "-o", tmp_path / "policy.csv")
    rows = pandas.read_csv(tmp_path / "policy.csv").query("case == 0")
    assert rows.stake.sum() == policy.sum() and set(rows.state) == {"cold", "'=hot$x$"}
    image = cutcard.plot(cutcard.load(path).isel(case=0), "policy", state="=hot$x$").axes[0].images[0]
    np.testing.assert_array_equal(image.get_array().filled(np.nan), policy.sel(state="=hot$x$"))


def test_one_question():
    flags = (
        "--outcomes -1,35 --chances 37/38,1/38 --rounds 200 --bankroll 20 --max-bet 5 --objective target --target 100"
    )
    assert "Chance of ending with 100 or more: 0.167734" in command("trip", *flags.split())
    assert json.loads(command("trip", *flags.split(), "--json"))["first_bet"] == {"any": 1}


@pytest.fixture(scope="module")
def counts(tmp_path_factory):
    """A shallow deal without splits is quick to solve."""
    job = {"game": "counting", "outputs": ["win_rate", "round_sd", "frequency", "bet", "net_win_prob"]}
    job["case"] = [{"name": "steep", "ramp": "-20:1 1:4"}, {"name": "watching", "ramp": "-20:1 2:3", "min_count": 0}]
    job["sweep"] = {"decks": 1, "max_hands": 1, "cards_dealt": 12}
    with warnings.catch_warnings(action="ignore"):  # it may have no edge
        return cutcard.run(job, tmp_path_factory.mktemp("counts") / "counts.h5").path


def test_a_ramp_from_each_case_of_a_counting_result_has_its_mean_and_variance(counts, tmp_path):
    case = {"table": counts, "play": "ramp", "min_bet": 2, "rounds": 5, "bankroll": 1000}
    for job in ({"case": [case]}, {"sweep": case}):
        cutcard.run({"game": "trip"} | job, tmp_path / "out.h5", force=True)
        with cutcard.load(counts) as counted, cutcard.load(tmp_path / "out.h5") as trips:
            assert trips.table.values.tolist() == [f"{counts}#steep", f"{counts}#watching"]
            np.testing.assert_allclose(trips["mean"] - 1000, 5 * 2 * counted.win_rate, atol=1e-10)
            np.testing.assert_allclose(trips.variance, 5 * (2 * counted.round_sd) ** 2, rtol=1e-10)
            assert trips.first_bet.sel(state=[-1, 0, 2]).values.tolist() == [[2, 2, 8], [0, 2, 6]]
            values = trips.value.values
    np.testing.assert_array_equal(cutcard.unstack(tmp_path / "out.h5").value.squeeze(), values)
    for name in ("1", "watching"):
        assert cutcard.solve("trip", **case | {"table": f"{counts}#{name}"}).value == values[1]


def test_a_wrong_counting_result_is_explained(counts, path, tmp_path):
    without = tmp_path / "without.h5"
    without.write_bytes(counts.read_bytes())
    with h5py.File(without, "r+") as file:
        del file["net_win_prob"]
    for table, message in {
        counts: "is 2 cases.*name one",
        f"{counts}#2": "has no case '2'.*from 0 to 1, or a name such as 'steep'",
        path: "results of the game trip.*give those of the game counting",
        without: 'net_win_prob was not stored.*"net_win_prob" among its outputs',
    }.items():
        with pytest.raises(cutcard.InputError, match=message):
            cutcard.solve("trip", table=table)
