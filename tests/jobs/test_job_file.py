import numpy as np
import pytest

from cutcard.jobs.spec.job_file import job_from_dict, read_job
from cutcard.solver.core.errors import InputError

GAME = 'game = "blackjack"\n'
ONE_DECK = [4] * 9 + [16]


def cases_of(folder, text, csv=None):
    if csv is not None:
        (folder / "tables.csv").write_bytes(csv if isinstance(csv, bytes) else csv.encode())
        text = f'{GAME}cases = "tables.csv"\n{text}'
    (folder / "job.toml").write_text(text, encoding="utf-8")
    (cases,) = read_job(folder / "job.toml").chunks()
    return {name: column.tolist() for name, column in cases.items()}


def test_listed_cases_are_slowest_and_the_last_key_fastest(tmp_path):
    text = f"""{GAME}
        [[case]]
        name = "Strip"
        decks = 2
        [[case]]
        shoe = {ONE_DECK}
        [sweep]
        max_hands = {{ from = 2, to = 4 }}
        surrender = "late"
        hit_soft_17 = [true, false]
    """
    cases = cases_of(tmp_path, text)
    assert cases["name"] == ["Strip"] * 6 + [""] * 6
    assert cases["max_hands"] == [2, 2, 3, 3, 4, 4] * 2
    assert cases["hit_soft_17"] == [True, False] * 6
    assert cases["surrender"] == ["late"] * 12
    assert cases["double"] == ["any"] * 12
    assert cases["shoe"] == [[8] * 9 + [32]] * 6 + [ONE_DECK] * 6
    np.testing.assert_array_equal(cases["decks"], [2] * 6 + [np.nan] * 6)


@pytest.mark.parametrize(
    ("line", "key", "values"),
    [
        ("", "decks", [6]),
        ('decks = [1, 6.0, inf, "inf"]', "decks", [1, 6, np.inf, np.inf]),
        ("decks = { from = 8, to = 2, step = -3 }", "decks", [8, 5, 2]),
        ("blackjack_pays = { from = 1.0, to = 1.5, step = 0.1 }", "blackjack_pays", [1, 1.1, 1.2, 1.3, 1.4, 1.5]),
        (f"shoe = {ONE_DECK}", "shoe", [ONE_DECK]),
        (f"shoe = {[ONE_DECK, [1] * 10]}", "shoe", [ONE_DECK, [1] * 10]),
    ],
)
def test_sweep_values(tmp_path, line, key, values):
    assert cases_of(tmp_path, f"\ufeff{GAME}[sweep]\n{line}")[key] == values


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "names no game"),
        ('game = "blackjak"', "line 1: .*Did you mean 'blackjack'"),
        ("game = blackjack", "line 1: this is not valid TOML"),
        (GAME + "output = []", "line 2: .*Did you mean 'outputs'"),
        (GAME + "[sweeps]", "line 2: .*Did you mean 'sweep'"),
        (GAME + "decks = 6", r"Move it under \[sweep\]"),
        (GAME + 'outputs = ["round_e"]', "Did you mean 'round_ev'"),
        (GAME + 'outputs = "round_ev"', "must be a list"),
        (GAME + "outputs = []", "must be a list"),
        (GAME + "[case]", r"Start each with \[\[case\]\]"),
        (GAME + "[[sweep]]", "one table"),
        (GAME + "cases = 3", "must name a CSV"),
        (GAME + 'cases = "a.csv"\n[[case]]', "both a cases file and"),
        (GAME + '[[case]]\noutputs = ["round_ev"]', "Move it to the top"),
        (GAME + "[[case]]\n[[case]]\n\nhit_soft17 = true", "line 5, case 2: .*Did you mean 'hit_soft_17'"),
        (GAME + "[[case]]\ndecks = [1, 2]", r"go under \[sweep\]"),
        (GAME + "[[case]]\nname = 5", "Put it in quotes"),
        (GAME + '[[case]]\nname = "a\\u0000"', "NUL"),
        (GAME + "[[case]]\ndecks = 1\n[sweep]\ndecks = 2", r"line 5, \[sweep\]: decks is given both"),
        (GAME + f"[[case]]\n[[case]]\ndecks = 6\nshoe = {ONE_DECK}", "line 3, case 2: decks and shoe are both"),
        (GAME + f"[[case]]\nshoe = {ONE_DECK}\n[sweep]\ndecks = 6", "case 1 with the sweep: decks and shoe"),
    ],
)
def test_a_wrong_job_names_the_file_the_place_and_the_fix(tmp_path, text, message):
    with pytest.raises(InputError, match=r"job\.toml.*" + message):
        cases_of(tmp_path, text)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('surrender = "lat"', "Did you mean 'late'"),
        ('split_strategy = "cdz"', "Did you mean 'cdz-'"),
        ("surrender = true", "Choose from: none, late"),
        ('hit_soft_17 = "true"', "without quotes"),
        ("hit_soft_17 = 1", "true or false, not 1"),
        ('decks = "6"', "without quotes"),
        ("decks = true", "not true"),
        ("decks = 0", "1 to 1000"),
        ("decks = 1001", "1 to 1000"),
        ("decks = nan", "not nan"),
        ("decks = -inf", "not -inf"),
        ("decks = 1.5", "ten counts as shoe"),
        ("decks = 2020-01-01", "whole number"),
        (f"decks = {10**400}", "whole number"),
        ("decks = []", "empty list"),
        ("decks = [[1]]", "whole number"),
        ("max_hands = 9", "1 to 8"),
        ("charlie = 4", "5 to 10, or 0"),
        ("blackjack_pays = inf", "0 to 100"),
        ("shoe = [4, 4]", "That is 2"),
        ("shoe = [4, 4, 4, 4, -1, 4, 4, 4, 4, 16]", "count for 5"),
        ("shoe = [4, 4, 4, 4, 4, 4, 4, 4, 4, 1.5]", "count for T"),
        ("shoe = [true, 4, 4, 4, 4, 4, 4, 4, 4, 16]", "count for A"),
        (f"shoe = {[0] * 10}", "no cards"),
        ('name = "x"', "cannot be swept"),
        ("decks = { from = 1 }", "both ends"),
        ("decks = { from = 1, to = 8, stp = 1 }", "Did you mean 'step'"),
        ("decks = { from = 1, to = inf }", "finite"),
        ("decks = { from = 8, to = 1 }", "never gets"),
        ("decks = { from = 1, to = 8, step = 0 }", "never gets"),
        ("decks = { from = 1, to = 2, step = 0.5 }", "not 1.5"),
        ("double = { from = 9, to = 11 }", "no range"),
        ("blackjack_pays = { from = 1, to = 2, step = 1e-12 }", "more than 1,000,000"),
    ],
)
def test_a_wrong_value(tmp_path, line, message):
    with pytest.raises(InputError, match=r"job\.toml, line 3, \[sweep\]: .*" + message):
        cases_of(tmp_path, f"{GAME}[sweep]\n{line}")


def test_a_step_that_passes_the_end_stops_short_of_it(tmp_path):
    assert cases_of(tmp_path, GAME + "[sweep]\ndecks = { from = 1, to = 8, step = 2 }")["decks"] == [1, 3, 5, 7]


def test_too_many_cases_are_refused_without_being_generated():
    with pytest.raises(InputError, match="1,000,000,000 cases"):
        sweep = {"decks": range(1, 1001), "max_hands": [2] * 1000, "charlie": [0] * 1000}
        job_from_dict({"game": "blackjack", "sweep": sweep})


def test_csv_cases_cross_with_the_sweep(tmp_path):
    csv = '\ufeffname, decks,hit_soft_17,shoe\r\n"Main, upstairs",2,TRUE,\r\n\r\n,,no,1 1 1 1 1 1 1 1 1 4\r\n007,,,\r\n'
    cases = cases_of(tmp_path, "[sweep]\nmax_hands = [2, 3]", csv)
    assert cases["name"][::2] == ["Main, upstairs", "", "007"]
    assert cases["hit_soft_17"][::2] == [True, False, False]
    assert cases["shoe"][::2] == [[8] * 9 + [32], [1] * 9 + [4], [24] * 9 + [96]]
    assert cases["max_hands"] == [2, 3] * 3


def test_a_shoe_as_ten_columns_in_any_order(tmp_path):
    cases = cases_of(tmp_path, "", "2,3,4,5,6,7,8,9,T,A,decks\n2,3,4,5,6,7,8,9,10,1,\n,,,,,,,,,,1\n")
    assert cases["shoe"] == [list(range(1, 11)), ONE_DECK]


@pytest.mark.parametrize(
    ("csv", "message"),
    [
        ("", "no cases"),
        ("decks\n", "no cases"),
        ("deks\n1\n", "line 1: .*Did you mean 'decks'"),
        ("decks,decks\n1,2\n", "two columns"),
        ("decks\n1\n\nsix\n", "line 4, column decks: .*not 'six'"),
        ("decks\n1_0\n", "line 2, column decks"),
        ("decks,max_hands\n1\n", "line 2: there are 1 cells"),
        ("decks,blackjack_pays\n1,1,5\n", "line 2: there are 3 cells"),
        ("decks,\n1,x\n", "column 2 has a value but no name"),
        ("name,decks\na,1\nb,2\nTotal,3\n", "line 4: .*row of totals"),
        ("A,2,3\n1,2,3\n", "Add 4, 5"),
        ("A,2,3,4,5,6,7,8,9,T\n1,1,1,,1,1,1,1,1,1\n", "line 2.*count for 4"),
        ("decks,shoe\n1,\n1,1 1 1 1 1 1 1 1 1 1\n", "line 3: decks and shoe"),
        ('name\n"open\n', "not valid CSV"),
        (b"name\ncaf\x81\x98\n", "Save it as UTF-8"),
    ],
)
def test_a_wrong_csv(tmp_path, csv, message):
    with pytest.raises(InputError, match=r"tables\.csv.*" + message):
        cases_of(tmp_path, "", csv)


def test_a_dict_may_hold_numpy_values_and_is_stored_as_toml(tmp_path):
    sweep = {"charlie": {"from": 5, "to": 5}, "shoe": np.array([ONE_DECK]), "max_hands": range(2, 4)}
    sweep |= {"hit_soft_17": (np.True_,), "decks": None}
    job = job_from_dict({"game": "blackjack", "sweep": sweep})
    assert cases_of(tmp_path, job.text)["max_hands"] == [2, 3]
    assert read_job(tmp_path / "job.toml").fingerprint == job.fingerprint
