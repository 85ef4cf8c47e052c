"""Strategy charts as people publish them. Each is the same chart, and so has the same value."""

import re
import warnings
from itertools import zip_longest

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


def without_surrender(rows):
    return grid(rows, code=lambda code: code[1].upper() if code[0] == "R" else code)


def surrenders(rows, upcards=10):
    giving_up = [(*label, codes[-upcards:]) for *label, codes in rows if any(code[0] == "R" for code in codes)]
    return grid(giving_up, code=lambda code: "SUR" * (code[0] == "R"), top=UPCARDS[-upcards:], corner=["Surrender"])


def beside(left, right):
    return [[*one, "", *other] for one, other in zip_longest(left, right, fillvalue=[])]


def titles_above(rows):
    header, *lines = side_by_side(rows)
    return [[cell * (cell not in UPCARDS) for cell in header], [cell * (cell in UPCARDS) for cell in header], *lines]


def titled(rows, *titles):
    return [
        line
        for title, (top, *rest) in zip(titles, sections(rows), strict=True)
        for line in ([title], ["", *top[1:]], *rest)
    ]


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
    "titles above grids": titles_above,
    "surrender apart": lambda rows: without_surrender(rows) + surrenders(rows),
    "a narrow surrender below": lambda rows: without_surrender(rows) + surrenders(rows, 3),
    "a narrow surrender above": lambda rows: surrenders(rows, 3) + without_surrender(rows),
    "a narrow surrender beside": lambda rows: beside(without_surrender(rows), surrenders(rows, 3)),
    "a key beside": lambda rows: beside(grid(rows), [["Key"], ["H", "Hit"], ["S", "Stand"]]),
    "numbered titles": lambda rows: titled(rows, "Table 1: Hard totals", "Player's soft total", "Table 3: Pairs"),
    **{
        title: lambda rows, title=title: [[title], *grid(rows, lambda *label: usual(*label).removeprefix("hard "))]
        for title in ("Late surrender", "Soft 17: dealer hits", "Split aces get 1 card")
    },
    "other codes": lambda rows: grid(
        rows, code=lambda code: {"Rp": "Usp", "Rh": "H/R", "Dh": "DoubleOrHit", "Ph": "Split if DAS"}.get(code, code)
    ),
    "other labels": lambda rows: grid(
        rows, lambda kind, total: f"Pair of {total}s" if kind == "pair" else f"{kind} {total} ({total})"
    ),
    "merged cells": lambda rows: [
        [*line[:1], "Always stand"] if set(line[1:]) == {"S"} else line for line in grid(rows)
    ],
    "kinds by letter": lambda rows: grid(rows, lambda kind, total: f"{kind[0]}|{total}", corner=["type", "hand"]),
    "kinds as flags": lambda rows: [
        ["PlayerTotal", "is_soft", "is_pair", "DealerCard", "best_action"],
        *(
            [total, str(kind == "soft"), str(kind == "pair"), *cell]
            for kind, total, codes in rows
            for cell in zip(UPCARDS, codes, strict=True)
        ),
    ],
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
        ([*grid(rows)[:-1], ["TT", "S"]], "TT against 3 is empty"),
        ([line for block in sections(rows, lambda code: "NS"["P" in code]) for line in block], "S may mean split"),
    ):
        with pytest.raises(cutcard.InputError, match=cause):
            value_of(lines, tmp_path)


def test_split_if_das_does_not_split_without_it(rows, tmp_path):
    (path := tmp_path / "mine.csv").write_text(
        "\n".join(";".join(line) for line in grid(rows, code=lambda code: code.replace("Ph", "P/DAS")))
    )
    mine, coded = (cutcard.solve("blackjack", rules="2D NDAS", strategy=each) for each in (path, DATA / "chart.csv"))
    assert mine.round_ev == coded.round_ev


def test_a_play_in_prose_is_not_passed_over_in_silence(rows, tmp_path):
    with pytest.warns(cutcard.InputWarning, match="Surrender 16 vs 9.* is not played"):
        value_of([*without_surrender(rows), ["Surrender 16 vs 9, 10, A"]], tmp_path)


def test_the_export_of_a_strategy_without_a_chart_says_so(tmp_path):
    with pytest.warns(cutcard.InputWarning, match="--save-chart"):
        cutcard.export(cutcard.solve("blackjack", strategy="optimal"), tmp_path / "long.csv", result="chart")
    with pytest.raises(cutcard.InputError, match="a strategy that has no chart"):
        cutcard.solve("blackjack", strategy=tmp_path / "long.csv")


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
