"""Reports, solving on, and what the terminal, exports and plots say of poker."""

import json
import re
from math import comb

import numpy as np
import pandas
import pytest

import cutcard
from cutcard.solver.poker import cfr
from cutcard.solver.poker.model.cards import HANDS, names, parse_cards
from cutcard.solver.poker.model.ranges import live_weights, parse_range
from tests.cutcard.test_results import command
from tests.support.poker_cases import EVERYTHING, SMALL_TREE
from tests.support.poker_oracle import Game, cards_in
from tests.support.references import DATA

RANGES = {"oop_range": "AcKc,AdKd,AhKh,9c9d,9c9h,9d9h,8s7s:0.5", "ip_range": "KcQc,KdQd,KhQh,AsJs,JsTs:0.3"}
SPOT = RANGES | SMALL_TREE | {"strategy_street": "river", "accuracy": 0.05}
LINES = ["", "check, bet", "bet, call, any, check"]
CASES = [SPOT | {"board": "Ks9s5s2s", "board_weight": 3}, SPOT | {"board": "Ah9c6s5s", "rake": 0.05, "bets": [0.5]}]
RIVER = {
    "board": "Ks9h5h2c3h",
    "oop_range": "99,A8s,QJs",
    "ip_range": "KQs,JTs,55",
    "pot": 30,
    "stack": 80,
    "bets": 0.5,
}
RIVER_FLAGS = [word for key, value in RIVER.items() for word in (f"--{key.replace('_', '-')}", str(value))]


def solved(folder, outputs, cases):
    return cutcard.run({"game": "poker", "outputs": outputs, "case": cases}, folder / f"{outputs[-1]}.h5").path


@pytest.fixture(scope="module")
def strategies(tmp_path_factory):
    return solved(tmp_path_factory.mktemp("poker"), EVERYTHING, CASES)


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    return solved(
        tmp_path_factory.mktemp("poker"), ["poker_report"], [each | {"report_lines": LINES} for each in CASES]
    )


@pytest.fixture(scope="module")
def river(tmp_path_factory):
    path = tmp_path_factory.mktemp("poker") / "river.h5"
    command("poker", *RIVER_FLAGS, "--accuracy", "0.0001", "-o", path)
    return path


@pytest.fixture(scope="module")
def oracle_sums(strategies):
    """By case and line, with amounts left out of the lines."""
    sums = [
        Game(case).sums_at(cutcard.poker_strategy(strategies, index), lambda line: len(line) <= 4)
        for index, case in enumerate(CASES)
    ]
    return [{", ".join(word.split()[0] for word in line): each for line, each in own.items()} for own in sums]


def assert_row(row, weighted_sums):
    """Against the oracle's sums by pair of hands, each with a factor."""
    totals = {}
    for factor, sums in weighted_sums:
        for name, by_pair in sums.items():
            totals[name] = totals.get(name, 0) + np.sum(factor * by_pair)
    for name in totals.keys() - {"chance", "fair_oop", "fair_ip"}:
        assert row[name] == pytest.approx(totals[name] / totals["chance"], abs=1e-5 if name[:2] == "ev" else 1e-12), (
            name
        )
    for player in ("oop", "ip"):
        assert row[f"eqr_{player}"] == pytest.approx(
            totals[f"ev_{player}"] / totals[f"fair_{player}"], rel=1e-4, abs=1e-5
        )
    return totals["chance"]


@pytest.mark.parametrize("line", LINES)
def test_a_report_across_cases_against_the_oracle(line, reports, strategies, oracle_sums):
    table, everything = cutcard.poker_report(reports, line), []
    before_the_flop = Game(SPOT | {"board": ""}).pair_weight
    for index, case in enumerate(CASES):
        own = [sums for text, sums in oracle_sums[index].items() if re.fullmatch(line.replace("any", ".."), text)]
        assert table.chance[index] == pytest.approx(assert_row(table.iloc[index], [(1, sums) for sums in own]))
        odds = Game(case).pair_weight / before_the_flop * comb(52, 4) / comb(48, 4)
        everything += [(case.get("board_weight", 1) * odds, sums) for sums in own]
    assert table.case.tolist() == ["0", "1", "total"]
    assert table.weight[2] == pytest.approx(assert_row(table.iloc[2], everything))
    for by_kind in (False, True):
        stored, derived = (cutcard.poker_report(each, line, by_kind=by_kind) for each in (reports, strategies))
        pandas.testing.assert_frame_equal(stored, derived, check_exact=True)


def test_a_report_across_run_outs_against_the_oracle(reports, oracle_sums):
    case = cutcard.load(reports).isel(case=0)
    table = cutcard.poker_report(case, LINES[2]).set_index("cards")
    sums = {card: oracle_sums[0][f"bet, call, {card}, check"] for card in table.index[:-1]}
    assert len(sums) == 48
    for card in ("Ac", "Ah", "Qd", "3s"):
        assert table.chance[card] == pytest.approx(assert_row(table.loc[card], [(1, sums[card])]))
    assert table.chance["total"] == pytest.approx(assert_row(table.loc["total"], [(1, each) for each in sums.values()]))
    assert cutcard.poker_report(case, "bet, call, Qd, check").ev_ip[0] == table.ev_ip["Qd"]


def test_kinds_against_the_oracle(reports, oracle_sums):
    table = cutcard.poker_report(reports, "check, bet", by_kind=True)
    sums, hands = oracle_sums[1]["check, bet"], Game(CASES[1]).hands
    for player, kind, members in (("oop", "top pair", "AcKc AdKd"), ("oop", "set", "9d9h"), ("ip", "top pair", "AsJs")):
        row = table.query(f"case == '1' and player == '{player}' and kind == '{kind}'").iloc[0]
        chosen = np.isin(["".join(hand) for hand in hands[player == "ip"]], members.split())
        total = {name: each.sum(axis=int(player == "oop")) @ chosen for name, each in sums.items()}
        assert row.share == pytest.approx(total["chance"] / sums["chance"].sum())
        assert [row.ev, row.equity] == pytest.approx(
            [total[f"{name}_{player}"] / total["chance"] for name in ("ev", "equity")], abs=1e-5
        )
        assert row.fold == pytest.approx(total["fold"] / total["chance"] if player == "oop" else np.nan, nan_ok=True)
    rows, totals = (table.query(f"case {test} 'total' and player == 'oop' and kind == 'set'") for test in ("!=", "=="))
    assert totals.ev.item() == pytest.approx(np.average(rows.ev, weights=rows.weight))


def test_boards_are_weighted_as_the_ranges_deal_them(tmp_path):
    """Over all rivers, the weighted equity must be the turn's."""
    turn = RANGES | {"board": "Ks9s5s2d", "bets": []}
    ranks = [f"{rank}{suit}" for rank in "23456789TJQKA" for suit in "cdhs"]
    cases = [turn | {"board": turn["board"] + card} for card in ranks if card not in cards_in(turn["board"])]
    total = cutcard.poker_report(solved(tmp_path, ["poker_report"], cases)).iloc[-1]
    assert total.equity_oop == pytest.approx(cutcard.solve("poker", **turn).equity_oop.item(), abs=1e-14)


def test_to_name_lines_is_to_ask_for_the_report(tmp_path):
    (tmp_path / "cases.csv").write_text("board,weight,pot\nKs9h5h2c3h,heavy,10\nKs9h5h2c3d,light,20\n")
    sweep = RANGES | {"bets": 0.5, "raises": "100%", "report_lines": ["", "bet 50%, raise 100%"]}
    job = {"game": "poker", "cases": tmp_path / "cases.csv", "keep": ["weight"], "sweep": sweep}
    path = cutcard.run(job, tmp_path / "out.h5").path
    assert cutcard.poker_report(path, "bet, raise").weight_of_case[:2].tolist() == ["heavy", "light"]
    assert "light" in command("show", path, "--table", "report")
    cutcard.export(path, tmp_path / "out.parquet", result="poker_report")
    table = pandas.read_parquet(tmp_path / "out.parquet")
    assert (table["bet 5"][1], table["bet 10"][0]) == (0, 0)
    assert table[["check", "bet 5", "bet 10"]].sum(axis=1).tolist() == pytest.approx([1, 1, 1])


def test_a_missing_report_is_explained(reports):
    assert "'check' in report_lines" in command("show", reports, "--table", "report", "--line", "check", status=2)
    assert "case 1 (Ah9c6s5s)" in command("show", reports, "--table", "kinds", "--line", "check, bet 7", status=2)


@pytest.mark.parametrize("line", ["check, bet", "check, bet, call, 3h", "check, bet, call, 3h, bet"])
def test_solving_on_poses_the_same_game(line):
    case = SPOT | {
        "board": "Ks9s5h2d",
        "stack": 40,
        "donk_bets": [0.25],
        "rake": 0.05,
        "rake_cap": 1.5,
        "accuracy": 1e-4,
    }
    case["locks"] = ["| all | check:0.5, bet:0.5", "check | all | bet", "check, bet | all | call:0.9, fold:0.1"]
    case["locks"] += [
        "check, bet, call, any | all | bet:0.5, check:0.5",
        "check, bet, call, 3h, bet | KhQh,KcQc | call",
    ]
    whole = cutcard.solve("poker", outputs=[*EVERYTHING, "poker_report"], **case)
    part = cutcard.solve("poker", outputs=EVERYTHING, **cutcard.poker_case(whole, line))
    rest = line.partition("3h")[2] if "3h" in line else line
    expected, found = (cutcard.poker_report(*each).iloc[-1] for each in ((whole, line), (part, rest)))
    assert found.index.tolist() == expected.index.tolist()
    assert found.equity_oop == pytest.approx(expected.equity_oop, abs=1e-6)
    assert [found.ev_oop, found.ev_ip] == pytest.approx([expected.ev_oop, expected.ev_ip], abs=0.05)


def test_ranges_as_text_and_as_a_job(river, tmp_path):
    lines = command("show", river, "--table", "ranges", "--line", "bet").splitlines()
    assert lines[1] == "pot 45, to call 15; stacks OOP 65, IP 80"
    assert lines[7] == "KQs,JTs,55"
    # What postflop-solver reads.
    assert re.fullmatch(r"(([2-9TJQKA]{2}[so]?|([2-9TJQKA][cdhs]){2})(:0\.\d+)?(,|$))+", lines[4])
    first = cutcard.poker_strategy(river).at()
    weights = dict(zip(map(names, HANDS.tolist()), live_weights(parse_cards(RIVER["board"]), lines[4]), strict=True))
    assert [weights[hand] for hand in first.hand.values] == pytest.approx(first.frequency[:, 1].values, abs=1e-6)
    (tmp_path / "on.toml").write_text(command("show", river, "--table", "job", "--line", "bet"))
    on = cutcard.load(cutcard.run(tmp_path / "on.toml", tmp_path / "on.h5").path)
    assert parse_range(on.oop_range.item()).tolist() == parse_range(lines[4]).tolist()


def test_the_terminal(river):
    merged = command("show", river, "--table", "strategy", "--line", "check, bet")
    assert re.search(r"\nall +[\d.]+( +[\d.]+%){3} +[\d.]+ +[\d.]+%", merged)
    combos = command("show", river, "--table", "combos", "--line", "bet", "--limit", "2").splitlines()
    assert combos[3].split()[:5] == ["hand", "combos", "fold", "call", "raise"]
    assert [row[:4] for row in combos[4:]] == ["all ", "KhQh", "KdQd", "The "]
    assert "-0.00" not in merged
    locks = "| all | check; | QJs | bet; check, bet | A8s | fold; check, bet | Ah8h | call"
    locked = command("poker", *RIVER_FLAGS, "--locks", locks, "--line", "check, bet")
    assert "A8s*" in locked
    assert "QJs" not in locked
    decision = json.loads(command("poker", *RIVER_FLAGS, "--line", "bet", "--json"))["strategy"]
    assert [decision[name] for name in ("pot", "current_pot", "to_call", "ip_stack")] == [30, 45, 15, 80]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--line", "bet 99"], "Choose from: check, bet 15"),
        (["--table", "kind"], "Did you mean 'kinds'"),
        (["--board", "Ks9h5h", "--line", "check, check, 2c", "--strategy-street", "flop"], "make it turn"),
    ],
)
def test_a_bad_question_is_refused_before_solving(flags, message, monkeypatch):
    monkeypatch.setattr(cfr, "solve", None)
    assert message in command("poker", *RIVER_FLAGS, *flags, status=2)


def test_a_decision_that_is_never_reached_says_so():
    flags = [*RIVER_FLAGS, "--locks", "| all | check", "--line"]
    assert "was not solved" in command("poker", *flags, "bet")
    assert "No hand plays" in command("poker", *flags, "bet, raise")
    assert "No pair of hands" in command("poker", *flags, "bet", "--table", "kinds")
    assert "has no ranges" in command("poker", *flags, "bet", "--table", "job", status=2)


def test_exports_can_be_averaged(strategies, reports, tmp_path):
    line, path = "bet 7, call, Qd, check", tmp_path / "out.csv"
    command("export", strategies, "--result", "poker_strategy", "--where", "case=0", "--line", line, "-o", path)
    one, whole = pandas.read_csv(path), cutcard.to_frame(strategies, "poker_strategy")
    assert not {"oop_range", "ip_range"} & {*one, *whole}
    betting = one[one.action != "check"]
    expected = cutcard.poker_report(cutcard.load(reports).isel(case=0), line)[betting.action.iloc[0]][0]
    assert np.average(betting.frequency, weights=betting.chance) == pytest.approx(expected)
    stored = line.replace("Qd", "Qc")
    alone = cutcard.to_frame(cutcard.load(strategies).isel(case=0), "poker_strategy", line=stored)
    for name in ("frequency", "value", "reach", "chance"):
        assert whole.query("case == 0 and line == @stored")[name].values == pytest.approx(
            alone[name].values, nan_ok=True
        )
    command("export", reports, "--result", "poker_kinds", "--line", "check, bet", "-o", tmp_path / "kinds.xlsx")
    assert (
        pandas.read_excel(tmp_path / "kinds.xlsx").ev.tolist()
        == cutcard.poker_report(reports, "check, bet", by_kind=True).ev.tolist()
    )
    assert "poker_report" in command("export", reports, "--line", "check", "-o", tmp_path / "no.csv", status=2)


def test_plots(river, reports, strategies):
    figure = cutcard.plot(river, "range")
    overall = cutcard.poker_report(river)["bet 15"][0]
    assert figure.axes[0].get_legend().texts[1].get_text() == f"bet 15 (50% pot): {overall:.1%}"
    # The board leaves three of the six pairs of nines, and all three are here.
    assert {round(each.get_height(), 9) for each in figure.axes[0].patches if each.get_fill()} == {-1}
    bars = cutcard.plot(reports, "report", line="check, bet").axes[0].patches[0].get_data().values
    assert bars.tolist() == sorted(cutcard.poker_report(reports, "check, bet").fold[:2], reverse=True)
    assert cutcard.plot(reports, "kinds").axes[-1].get_xticklabels()[0].get_text() == "all (100.0%)"
    assert {each.get_linestyle() for each in cutcard.plot(strategies, x="board").axes[0].lines} == {"None"}


def test_a_strategy_of_the_first_release(tmp_path):
    path = DATA / "format_1_poker.h5"
    assert cutcard.poker_report(path).ev_oop[0] == pytest.approx(cutcard.load(path).ev_oop.item(), abs=1e-4)
    for table in ("strategy", "combos", "ranges", "job", "report", "kinds"):
        assert "IP to act" in command("show", path, "--table", table, "--line", "check, check, 7d, check")
    assert cutcard.to_frame(path, "poker_strategy").query("line == ''").chance.sum() == pytest.approx(2)
    assert cutcard.plot(path, "range").axes[0].get_legend()
