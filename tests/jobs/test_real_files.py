"""Files as people save them, and rules as players write them."""

import datetime

import numpy as np
import openpyxl
import pytest

import cutcard
from cutcard.jobs.spec.job_file import job_from_dict, read_job
from cutcard.jobs.spec.toml_text import parse_toml
from cutcard.jobs.tabular.text_files import read_text
from tests.support.solving import random_rules, random_shoe

CLEAN = "name,decks,hit_soft_17,blackjack_pays,surrender\nCafé,6,true,1.5,early_ten\nMill,2,false,1.2,\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
SAVED = {
    "semicolons": SEMICOLONS.encode(),
    "tabs in UTF-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-be"),
    "sep line": f"sep=;\r\n{SEMICOLONS}".encode("utf-8-sig"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "UTF-32": CLEAN.encode("utf-32"),
    "an accent after a long title": ("," * 300_000 + "\n" + CLEAN).encode("cp1252"),
    "old Mac": CLEAN.replace("\n", "\r").encode(),
    "title": f"Tables, as of May;;\n;;;;\nRules\n{SEMICOLONS};;;;\n\n".encode(),
    "margin": "".join(f",{line},\n" for line in CLEAN.splitlines()).encode(),
    "typed": " Name ,DECKS,Hit Soft 17,Blackjack-Pays,Surrender\n"
    'Café,6.0,Yes,3:2,Early Ten\nMill,"2,0",n,6 to 5,\n'.encode(),
    "percent": CLEAN.replace("1.5", "150%").replace("true", "1").encode(),
}


def cases_in(folder, data, game="blackjack", name="tables.csv", **more):
    if data is not None:
        (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    (cases,) = job_from_dict({"game": game, "cases": folder / name} | more).chunks()
    return {key: column.tolist() for key, column in cases.items()}


def workbook(folder, *sheets):
    book = openpyxl.Workbook()
    for index, rows in enumerate(sheets):
        sheet = book.create_sheet(f"S{index}")
        for row in rows:
            sheet.append(row)
    book.save(folder / "tables.xlsx")
    return book


@pytest.mark.parametrize("form", SAVED)
def test_a_csv_from_a_spreadsheet_is_as_a_clean_one(tmp_path, form):
    assert cases_in(tmp_path, SAVED[form]) == cases_in(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.md",
            "# Tables\n\n| Name | **Hit soft 17** |\n|:--|--:|\n| The Mill | yes |\n| `a_b` | no |\n\nAs of May.\n",
        ),
        ("a.txt", "Name        Hit soft 17\n----------  -----------\nThe Mill    yes\na_b         no\n"),
        ("a.txt", "name\thit_soft_17\nThe Mill\tyes\na_b\tno\n"),
    ],
)
def test_a_table_that_is_drawn_in_text_is_as_a_clean_csv(tmp_path, name, text):
    assert cases_in(tmp_path, text, name=name) == cases_in(tmp_path, "name,hit_soft_17\nThe Mill,1\na_b,0\n")


def test_a_workbook_is_as_a_clean_csv(tmp_path):
    header = ["Name", "Decks", "Hit soft 17", "Blackjack pays", "Surrender"]
    workbook(
        tmp_path, [["notes"]], [["Tables"], [], header, ["Café", 6.0, True, "3:2", "early_ten"], ["Mill", 2, 0, 1.2]]
    )
    assert cases_in(tmp_path, None, name="tables.xlsx") == cases_in(tmp_path, CLEAN)


def test_merged_cells_and_several_sheets(tmp_path):
    book = workbook(tmp_path, [["decks", "max_hands"], [2, 2], [None, 3]], [["decks"], [8]])
    book["S0"].merge_cells("A2:A3")
    book.save(tmp_path / "tables.xlsx")
    assert cases_in(tmp_path, None, name="tables.xlsx", sheet="S0")["decks"] == [2, 2]
    with pytest.raises(cutcard.InputError, match="could each be the table"):
        cases_in(tmp_path, None, name="tables.xlsx")


@pytest.mark.parametrize(
    ("column", "value", "cause"),
    [
        ("blackjack_pays", datetime.time(3, 2), "time of day"),
        ("blackjack_pays", "3:02", "time of day"),
        ("blackjack_pays", (6 * 60 + 5) / 1440, "time of day.*6 to 5"),
        ("double", datetime.datetime(2024, 9, 11), "a date"),
        ("double", "11-Sep", "a date"),
        ("decks", "=2*3", "formula"),
    ],
)
def test_what_a_spreadsheet_changed_is_named(tmp_path, column, value, cause):
    workbook(tmp_path, [["name", column], ["a", value]])
    with pytest.raises(cutcard.InputError, match=f"sheet S0, row 2, column {column}: .*{cause}"):
        cases_in(tmp_path, None, name="tables.xlsx")


@pytest.mark.parametrize(
    ("csv", "bankroll"),
    [
        ("bankroll;payout\n1,125;0,95", 1.125),
        ("bankroll;payout\n1.125;0,95", 1125),
        ('bankroll,payout\n"1,125",0.95', 1125),
        ("bankroll,payout\n1.125,1", 1.125),
        ("bankroll;payout\n1 125,5 €;1", 1125.5),
        ("bankroll;payout\n1,125;1", None),
        ('bankroll,payout\n"1,125",1', None),
    ],
)
def test_thousands_are_never_guessed(tmp_path, csv, bankroll):
    if bankroll:
        assert cases_in(tmp_path, csv, "bankroll")["bankroll"] == [bankroll]
    else:
        with pytest.raises(cutcard.InputError, match=r"line 2, column bankroll: '1,125' may be 1\.125 or 1125"):
            cases_in(tmp_path, csv, "bankroll")


@pytest.mark.parametrize(
    ("cell", "bets"), [("0,5 1,5", "0.5,1.5"), ("0,5", "0.5"), ("1, 2", "1,2"), ("0.5,1", "0.5,1"), ("1,5", None)]
)
def test_lists_with_decimal_commas(tmp_path, cell, bets):
    if bets:
        assert cases_in(tmp_path, f"pot;street_bets\n1;{cell}", "barrel")["street_bets"] == [bets]
    else:
        with pytest.raises(cutcard.InputError, match="may mark decimals"):
            cases_in(tmp_path, f"pot;street_bets\n1;{cell}", "barrel")


def test_kept_columns_reach_the_result_as_text(tmp_path):
    (tmp_path / "tables.csv").write_text("CASINO NAME;decks;notes\nMill;1;007\n=1+1;2;3:02\n")
    job = {"game": "blackjack", "cases": tmp_path / "tables.csv", "keep": ["Casino name", "notes"]}
    with cutcard.load(cutcard.run(job, tmp_path / "out.h5").path) as tables:
        assert [tables[name].values.tolist() for name in job["keep"]] == [["Mill", "=1+1"], ["007", "3:02"]]


@pytest.mark.parametrize(
    ("keep", "message"),
    [
        ([], r'keep = \["notes"\]'),
        (["notes", "city"], "no such column"),
        ("notes", "must be a list"),
        (["a/b"], "slash"),
    ]
    + [([name], "cannot be kept") for name in ("Round EV", "upcard", "case", "decks", "solved_by", "T")],
)
def test_a_wrong_keep(tmp_path, keep, message):
    with pytest.raises(cutcard.InputError, match=message):
        cases_in(tmp_path, "decks,notes\n1,x\n", keep=keep)


def test_a_job_file_in_another_case_and_encoding(tmp_path):
    text = 'game = "Blackjack"\r\noutputs = ["Round_EV"]\r\n[[case]]\r\n'
    text += 'name = "True" # it\'s\r\nhit_soft_17 = true\r\nsurrender = "LATE"'
    (tmp_path / "job.toml").write_bytes(text.encode("utf-16"))
    plain = {"name": "True", "hit_soft_17": True, "surrender": "late"}
    expected = job_from_dict({"game": "blackjack", "outputs": ["round_ev"], "case": [plain]})
    assert read_job(tmp_path / "job.toml").fingerprint == expected.fingerprint


@pytest.mark.parametrize("label", ["™", "Café \u200b", "\x1b[2J", "澳门", "£5 “x”"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_a_short_file_keeps_its_text(tmp_path, label, encoding):
    assert cases_in(tmp_path, f"name,decks\n{label}.,6\n".encode(encoding))["name"] == [f"{label}."]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("label", ["€5 £10 ½", "Zoë's", "°", "\xa0"])
def test_text_that_a_guess_would_garble(tmp_path, label, encoding):
    (tmp_path / "text").write_bytes(f"{label},decks\nx,6\n".encode(encoding))
    assert read_text(tmp_path / "text") == f"{label},decks\nx,6\n"


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_unmarked_utf_16_may_start_in_any_script(tmp_path, encoding):
    (tmp_path / "text").write_bytes("Стол,decks\r\nx,6".encode(encoding))
    assert read_text(tmp_path / "text") == "Стол,decks\r\nx,6"


@pytest.mark.parametrize("data", [b"decks\n\x81\x98\n", bytes(range(256)), "decks\n6\n".encode("utf-16")[:-1]])
def test_what_is_not_text_is_refused(tmp_path, data):
    with pytest.raises(cutcard.InputError, match="Save it as UTF-8"):
        cases_in(tmp_path, data)


def test_a_miscased_value_is_refused_with_its_line_and_the_fix():
    with pytest.raises(cutcard.InputError, match=r"line 2.*Write true, in lower case"):
        parse_toml('label = "True"\nhit_soft_17 = [True, false]')


def test_a_cyrillic_name_in_a_windows_file(tmp_path):
    text = "name,decks\nКазино Шангри-Ла на Пушкинской,6\n"  # noqa: RUF001
    assert cases_in(tmp_path, text.encode("cp1251")) == cases_in(tmp_path, text)


def test_a_huge_job_file_is_refused_unread(tmp_path):
    (tmp_path / "job.toml").write_bytes(b"\xff" * (10**7 + 1))
    with pytest.raises(cutcard.InputError, match="limit is 10 MB"):
        read_job(tmp_path / "job.toml")


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("6D, S17, DOA, DAS, SPL3, LS", [6, False, "any", True, 4, "late"]),
        ("2D 3:2 H17 DAS NLS NRSA", [2, 1.5, True, True, "none", False]),
        ("8D ENHC D9 ES10 HSA", [8, "enhc", "9-11", "early_ten", "hit"]),
        ("1 deck, 6 to 5, no DAS, hsa dsa, 7cc", [1, 1.2, False, "double", 7]),
    ],
)
def test_shorthand(text, values):
    assert list(cutcard.parse_rules(text).values()) == values


def test_every_rule_set_prints_back():
    rng = np.random.default_rng(0)
    for index in range(100):
        shoe = [{"decks": 3}, {"decks": np.inf}, {"shoe": tuple(random_shoe(rng))}][index % 3]
        case = shoe | random_rules(rng) | {"blackjack_pays": [1.5, 1.2, 1, 0, rng.random()][index % 5]}
        one, other = (
            next(job_from_dict({"game": "blackjack", "case": [each]}).chunks())
            for each in (case, {"rules": cutcard.format_rules(case)})
        )
        for key in case:
            np.testing.assert_array_equal(one[key], other[key])
    assert cutcard.format_rules(cutcard.solve("blackjack", rules="h17 2d das")) == "2D H17 DOA DAS SPL3 NRSA NS 3:2"


def test_rules_in_a_column_and_in_a_sweep(tmp_path):
    cases = cases_in(tmp_path, "rules;decks\n2D, H17, DAS;\nES10;8\n1D;1\n")
    assert (cases["decks"], cases["surrender"]) == ([2, 8, 1], ["none", "early_ten", "none"])
    assert cases_in(tmp_path, "decks\n1\n", sweep={"rules": ["D9", "D10"]})["double"] == ["9-11", "10-11"]


@pytest.mark.parametrize(
    ("csv", "sweep", "message"),
    [
        ("rules\n6D DD", {}, r"double deck \(write 2D\) or double down"),
        ("rules\nSP4", {}, r"4 hands \(write SPL3\) or 4 splits \(write SPL4\)"),
        ("rules\nS17 H17", {}, "contradict"),
        ("rules\nDASS", {}, "Did you mean DAS"),
        ("rules\nSPL8", {}, "1 to 8"),
        ("rules,decks\n2D,2\n2D,6", {}, "line 3: .*sets decks to 2.0, and the case gives 6"),
        ("rules\nLS\nS17", {"hit_soft_17": [True]}, "line 3: .*the sweep sets it otherwise"),
        ("decks\n6", {"rules": ["LS", "2D"]}, "the case gives 6"),
    ],
)
def test_wrong_shorthand(tmp_path, csv, sweep, message):
    with pytest.raises(cutcard.InputError, match=message):
        cases_in(tmp_path, csv, sweep=sweep)


def test_poker_cases_from_a_spreadsheet(tmp_path):
    csv = "board,oop_range,ip_range,bets,raises\nKs9h5h2cJd,AA,QQ,0.5 1 allin,none\nall_flops,AK,22+,,\n"
    cases = cases_in(tmp_path, csv, "poker")
    assert (cases["ip_river_bets"][:2], cases["raises"][:2], len(cases["board"])) == (
        ["0.5,1,allin", "0.75"],
        ["", "3"],
        1756,
    )


@pytest.mark.parametrize("remove", ["2x5", "2-6", "15"])
def test_what_may_not_be_a_list_of_cards_removes_none(remove):
    with pytest.raises(cutcard.InputError, match="remove must be cards"):
        cutcard.solve("blackjack", remove=remove)
