"""Strategy charts as people publish them. Each is the same chart, and so has the same value."""

import re
import warnings

import openpyxl
import pytest

import cutcard
from cutcard.solver.blackjack.strategy.charts import CODES
from tests.cutcard.test_results import command
from tests.support.references import DATA

RULES = "2D H17 DAS LS SPL1"
UPCARDS = list("23456789TA")
WORDS = {"S": "Stand", "H": "Hit", "Dh": "Double", "Ds": "double/stand", "P": "Split", "Ph": "split or hit"}
WORDS |= {"Rh": "Surrender, else hit", "Rs": "Us", "Rp": "R/P"}


@pytest.fixture(scope="module")
def right():
    return cutcard.solve("blackjack", rules=RULES, strategy=DATA / "chart.csv")


@pytest.fixture(scope="module")
def rows(right):
    """(kind, total or rank, codes)"""
    labels = [label.split() if " " in label else ("pair", label[0]) for label in right.chart_row.values.tolist()]
    codes = [[CODES[code] for code in row] for row in right.chart.sel(upcard=UPCARDS).values]
    return [(*label, row) for label, row in zip(labels, codes, strict=True)]


def usual(kind, total):
    return total * 2 if kind == "pair" else f"{kind} {total}"


def grid(rows, label=usual, code=str, top=UPCARDS, corner=("hand",)):
    return [[*corner, *top], *([*label(kind, total).split("|"), *map(code, codes)] for kind, total, codes in rows)]


def of_kind(rows, kind):
    return [row for row in rows if row[0] == kind]


def sections(rows, pair_code=str):
    return [
        grid(of_kind(rows, kind), lambda _, total: total, pair_code if kind == "pair" else str, corner=[title])
        for kind, title in (("hard", "Hard totals"), ("soft", "SOFT"), ("pair", "Pair splitting"))
    ]


def side_by_side(rows):
    blocks = sections(rows)
    return [[cell for block in blocks for cell in [*[*block, *[[""] * 11] * 9][line], ""]] for line in range(19)]


def with_surrender_apart(rows):
    plain = grid(rows, code=lambda code: code[1].upper() if code[0] == "R" else code)
    giving_up = [row for row in rows if any(code[0] == "R" for code in row[2])]
    return plain + grid(giving_up, code=lambda code: "SUR" * (code[0] == "R"), corner=["Surrender"])


FORMS = {
    "words": lambda rows: grid(rows, code=WORDS.get),
    "SP and Uh": lambda rows: grid(rows, code=lambda code: {"P": "SP", "Rh": "Uh", "Dh": "DD"}.get(code, code)),
    "yes and no": lambda rows: [
        line
        for block in sections(rows, lambda code: {"P": "Y", "Ph": "Y/N", "Rp": "Rp"}.get(code, "N"))
        for line in block
    ],
    "face cards": lambda rows: (
        [["", *"23456789", "10", "J", "Q", "K", "A"]]
        + [[*line[:10], *line[9:10] * 3, line[10]] for line in grid(rows)[1:]]
    ),
    "spelled out": lambda rows: grid(
        rows, top=["Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine", "Ten", "Ace"]
    ),
    "prefixes": lambda rows: grid(rows, lambda kind, total: kind[0].upper() + total),
    "split8": lambda rows: grid(rows, lambda kind, total: kind.replace("pair", "split") + total),
    "suffixes": lambda rows: grid(rows, lambda kind, total: {"hard": total, "soft": total + "S"}.get(kind, total * 2)),
    "a kind column": lambda rows: grid(rows, "{}|{}".format, corner=["kind", "total"]),
    "side by side": side_by_side,
    "surrender apart": with_surrender_apart,
    "rows for 2 and 3": lambda rows: grid([("hard", total, ["H"] * 10) for total in "23"] + rows),
    "a title and a legend": lambda rows: [["Basic strategy, 2 decks"], *grid(rows), ["H = hit", "S = stand"]],
    "a row for each cell": lambda rows: [
        ["type", "total", "dealer", "move"],
        *([kind, total, *cell] for kind, total, codes in rows for cell in zip(UPCARDS, codes, strict=True)),
    ],
}


def value_of(lines, folder):
    (folder / "mine.csv").write_text("\n".join(";".join(line) for line in lines))
    return cutcard.solve("blackjack", rules=RULES, strategy=folder / "mine.csv", outputs=["round_ev"]).round_ev


@pytest.mark.parametrize("form", FORMS)
def test_a_form_that_needs_no_assumption(form, rows, right, tmp_path):
    with warnings.catch_warnings(action="error", category=cutcard.InputWarning):
        assert value_of(FORMS[form](rows), tmp_path) == right.round_ev


def test_obvious_rows_left_out(rows, right, tmp_path):
    obvious = {"hard 4", "hard 5", "hard 6", "hard 7", "hard 18", "hard 19", "hard 20", "soft 20", "55", "TT"}
    with pytest.warns(cutcard.InputWarning, match="missing rows .hard 5; .* 5,5; T,T"):
        assert value_of(grid([row for row in rows if usual(*row[:2]) not in obvious]), tmp_path) == right.round_ev


def test_a_bare_surrender(rows, right, tmp_path):
    with pytest.warns(cutcard.InputWarning, match="cannot surrender hits below 17"):
        assert value_of(grid(rows, code=lambda code: re.sub("R.", "Sr", code)), tmp_path) == right.round_ev


def test_what_is_ambiguous_is_refused_by_its_cause(rows, tmp_path):
    faces = FORMS["face cards"](rows)
    faces[9][11] = "S"
    for lines, cause in (
        (grid(rows)[1:], "no header of upcards"),
        (faces, "line 10: hard 12 against Q is S, and an earlier row or column says otherwise"),
        ([line[:-1] for line in grid(rows)], "has no play against A"),
    ):
        with pytest.raises(cutcard.InputError, match=cause):
            value_of(lines, tmp_path)


def test_a_workbook(rows, right, tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    for title, lines in (("Values", [["pair", *UPCARDS], ["88", *[0.5] * 10]]), ("Plays", grid(rows))):
        sheet = book.create_sheet(title)
        for line in lines:
            sheet.append(line)
    book.save(path)
    assert cutcard.solve("blackjack", rules=RULES, strategy=path).round_ev == right.round_ev
    book.copy_worksheet(book["Plays"])["B10"] = "S"
    book.save(path)
    assert "--sheet NAME" in command("blackjack", RULES, "--strategy", path, status=2)
    assert f"{right.round_ev.item():+.12f}" in command("blackjack", RULES, "--strategy", path, "--sheet", "Plays")


@pytest.mark.parametrize("rules", ["6D H17 DAS LS", "1D S17 NDAS DSA 5CC"])
def test_what_is_printed_or_exported_reads_back_to_what_it_says(rules, tmp_path):
    (tmp_path / "pasted.txt").write_text(printed := command("blackjack", rules))
    cutcard.export(
        cutcard.solve("blackjack", **cutcard.parse_rules(rules), strategy="total"),
        tmp_path / "long.csv",
        result="chart",
    )
    (edge,) = re.findall(r"This chart has a house edge of (\S+)%", printed)
    for name in ("pasted.txt", "long.csv"):
        with warnings.catch_warnings(action="error", category=cutcard.InputWarning):
            value = cutcard.solve("blackjack", rules=rules, strategy=tmp_path / name).round_ev.item()
        assert f"{-100 * value:.6f}" == edge
    assert repr(value) in (tmp_path / "long.csv").read_text()
