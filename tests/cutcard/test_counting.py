"""Counting as a user meets it."""

import json
import warnings

import numpy as np
import pytest

import cutcard
from cutcard._games.blackjack.grids import CARD_ORDER
from cutcard._games.counting.index_lists import indices_of, marked_chart
from cutcard.jobs.spec.job_file import job_from_dict, one_case_job
from tests.cutcard.test_results import command
from tests.solver.counting.test_properties import SMALL
from tests.support.command import cutcard_command
from tests.support.references import DATA

pytestmark = pytest.mark.filterwarnings("ignore:.* have no edge")
FLAGS = [SMALL["rules"], "--shoe", ",".join(map(str, SMALL["shoe"])), "--strategy", SMALL["strategy"]]
HEADER = "hand,upcard,index,at_or_above,below\n"


def read(text, folder):
    (folder / "mine.csv").write_text(text)
    return one_case_job("counting", {"indices": folder / "mine.csv"}, None).cases(np.arange(1))["index_codes"][0]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffMy indices\r\n\r\nHand;Dealer;Index;At or above;Below\r\n"
        "hard 16;10;+0;Stand;Hit\r\nTT;6;4,0;Split;Stand\r\n"
        "15;10;\u22121;Surrender;-\r\nInsurance;;3;Yes;No\r\n",
        HEADER + "insurance,A,3\n15,T,-1,R,\nT,T,6,4,P,S\n16,T,0,S,H\n16,T,0,S,H\n",
    ],
)
def test_an_index_file_as_people_save_it(text, tmp_path):
    assert read(text, tmp_path) == read(HEADER + '16,T,0,S,H\n"T,T",6,4,P,S\n15,T,-1,R,\ninsurance,A,3,,\n', tmp_path)


def test_a_pair_without_quotes_that_surrenders(tmp_path):
    assert read(HEADER + "8,8,T,2,R,\n8,8,9,7,R\n", tmp_path) == read(HEADER + "88,T,2,R,\n88,9,7,R,\n", tmp_path)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("16,T,0-,S,H", "line 2: 0- means below 0 on some charts"),
        ("16,T,0,S,H\n16,10,1,S,H", "line 3: hard 16 against T has another index"),
        ("15,T,0,P,H", "only a pair"),
        ("16,T,0,,", "played alike"),
        ("23,T,0,S,H", "is no hand"),
        ("insurance,T,3,,", "against an ace"),
        ("", "no indices"),
    ],
)
def test_a_wrong_index_file(rows, message, tmp_path):
    with pytest.raises(cutcard.InputError, match=message):
        read(HEADER + rows, tmp_path)


def test_the_page_and_its_indices_read_back(tmp_path):
    flags = [*FLAGS, "--penetration", "40%", "--bankroll", "5000", "--chip", "5"]
    page = command(
        "counting", *flags, "--indices", "best", "--top-indices", "12", "--save-indices", tmp_path / "best.csv"
    )
    answer = json.loads(command("counting", *flags, "--indices", tmp_path / "best.csv", "--json"))
    assert (f"SCORE {answer['score']:.2f}." in page, len(answer["indices"])) == (True, 12)
    assert f"unit of {answer['unit']:g}," in page
    assert f"{100 * answer['indices'][0]['index_worth']:+.4f}" in page


def test_tables_plots_and_export(tmp_path):
    case = {name: value for name, value in SMALL.items() if name != "cards_dealt"} | {"indices": DATA / "indices.csv"}
    path = cutcard.run(
        {"game": "counting", "case": [case], "sweep": {"penetration": [0.3, "50%"]}}, tmp_path / "out.h5"
    ).path
    shown = {
        table: command("show", path, "--where", "case=1", "--table", table)
        for table in ("counts", "bets", "indices", "chart")
    }
    assert ("S/H<0" in shown["chart"] or "H/S0+" in shown["chart"], "take it" in shown["indices"]) == (True, True)
    with cutcard.load(path) as tables:
        one = tables.isel(case=1)
        assert f"{one.frequency.sel(count=0).item():.6f}" in shown["counts"]
        assert cutcard.plot(tables, "penetration").axes[0].lines[0].get_ydata().tolist() == tables.score.values.tolist()
        assert (len(cutcard.plot(one, "count").axes), len(cutcard.plot(one, "chart").axes)) == (3, 4)
        cutcard.export(one, tmp_path / "long.csv", result="index")
        assert len(indices_of(one)) == 22
    assert read((tmp_path / "long.csv").read_text(), tmp_path) == read((DATA / "indices.csv").read_text(), tmp_path)


@pytest.mark.parametrize(
    ("case", "name"),
    [
        ({"top_indices": 18, "indices": "none"}, "top_indices"),
        ({"chip": 5}, "chip"),
        ({"ramp": "0:1", "spread": 4}, "spread"),
        ({"start_count": 3}, "start_count"),
    ],
)
def test_what_is_not_used_gets_a_warning(case, name):
    with pytest.warns(cutcard.InputWarning, match=f"{name} is not used"):
        one_case_job("counting", case, None)
    with warnings.catch_warnings(action="error"):
        one_case_job("counting", case | {"indices": "best", "bankroll": 100, "ramp": "", "system": "KO"}, None)


@pytest.mark.parametrize(("deck", "size"), [("standard", 104), ("spanish", 96)])
def test_shoes_dealt_to_a_penetration(deck, size):
    job = job_from_dict(
        {"game": "blackjack", "shoes": {"count": 2000, "decks": 2, "penetration": "75%"}, "sweep": {"deck": deck}}
    )
    assert set(job.cases(np.arange(2000))["shoe"].sum(axis=1)) == set(range(size // 4 + 1, size + 1))


def test_sampled_shoes_take_insurance_on_request(tmp_path):
    """Without its fours, fives and sixes, one deck has a true count of 15, and insurance always pays."""
    case = {"decks": 1, "remove": "4,4,4,4,5,5,5,5,6,6,6,6"}
    path = cutcard.run({"game": "blackjack", "outputs": ["round_ev"], "case": [case]}, tmp_path / "out.h5").path
    plain, insured = (cutcard.count_table(path, insurance=asked).advantage.item() for asked in (False, True))
    assert insured - plain == pytest.approx(4 / 40 * (3 * 16 / 39 - 1) / 2, abs=1e-15)
    assert "insurance from a true count of" in command("count", path, "--insurance")


def test_counting_a_sample_under_a_chart_warns_of_nothing(tmp_path):
    job = {"game": "blackjack", "shoes": {"count": 3, "decks": 1, "cards_left": 45}, "sweep": {"strategy": "total"}}
    done = cutcard_command("count", cutcard.run(job, tmp_path / "out.h5").path, cwd=tmp_path)
    assert (done.returncode, "is not used" in done.stderr) == (0, False)


@pytest.mark.parametrize(
    ("rules", "index", "cell", "expected"),
    [
        # A player stands on 17 at any count, so this index moves only the hand that holds a free bet.
        ("2D FREEBET SPL1", "17,8,7,S,", ("17", "8"), {"hard": "S", "hard (free bet)": "H S7+"}),
        # A play that is written out overrules the chart for any number of cards, until the hand has doubled.
        (
            "2D SP21 H17 SPL0",
            "15,2,-5,S,H",
            ("15", "2"),
            {"hard (2 cards)": "S H<-5", "hard (4 cards)": "H S-5+", "hard (doubled)": "S"},
        ),
    ],
)
def test_an_index_is_marked_in_each_section_whose_play_it_changes(rules, index, cell, expected, tmp_path):
    (tmp_path / "mine.csv").write_text(HEADER + index)
    case = cutcard.solve("counting", rules=rules, cards_dealt=1, indices=tmp_path / "mine.csv")
    sections, (total, upcard) = marked_chart(case).sections, cell

    def row_of_total(rows):
        return next(row for label, row in rows.items() if int(label.split("-")[-1]) >= int(total))

    assert {title: row_of_total(sections[title])[CARD_ORDER.index(upcard)] for title in expected} == expected


def test_indices_that_cannot_be_written_are_named(tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr("cutcard._games.counting.index_lists.save_rows", full_disk)
    flags = [*FLAGS, "--cards-dealt", "1", "--indices", DATA / "indices.csv", "--save-indices", tmp_path / "best.csv"]
    assert "best.csv could not be written" in command("counting", *flags, status=1)
