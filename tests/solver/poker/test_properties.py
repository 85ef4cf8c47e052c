import re

import numpy as np
import pytest

import cutcard
from cutcard.jobs.spec.job_file import job_from_dict
from cutcard.solver.core.backends import select_backend
from cutcard.solver.poker.kernels.cpu import passes, plan
from cutcard.solver.poker.model import spot
from cutcard.solver.poker.model.cards import HANDS, names
from cutcard.solver.poker.model.ranges import parse_range
from tests.support.command import cutcard_command, python
from tests.support.poker_cases import EVERYTHING, SMALL_TREE, SPOTS, assert_passes_match_numpy, random_spot, solve_poker
from tests.support.poker_oracle import Game
from tests.support.references import DATA
from tests.support.solving import assert_agree

RIVER = {"board": "Ks9h5h2cJd", "oop_range": "QQ+,AK", "ip_range": "KQ,T8s"}


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("street", SPOTS)
def test_each_cpu_pass_agrees_with_numpy(street, threads, monkeypatch):
    monkeypatch.setattr(passes, "_LARGE_BYTES", 0)
    assert_passes_match_numpy(SPOTS[street], select_backend("cpu", threads))


def test_threads_and_blocks_change_no_bit(monkeypatch):
    cases = [random_spot(0, 3, **SMALL_TREE, max_iterations=5), random_spot(1, 4, stack=40, max_iterations=5)]
    alone = solve_poker(cases, select_backend("cpu", 1))
    monkeypatch.setattr(passes, "_LARGE_BYTES", 0)
    monkeypatch.setattr(plan, "_ENDS_PER_BLOCK", 7)
    assert_agree(solve_poker(cases, select_backend("cpu", 5)), alone, tolerance=0)


def test_eight_lanes_stay_within_their_arrays():
    script = (
        "from cutcard.solver.core.backends import select_backend\n"
        "from cutcard.solver.cpu.simd import SINGLE_LANES\n"
        "from tests.support.poker_cases import *\n"
        "assert_passes_match_numpy(sum(SPOTS.values(), []), select_backend('cpu'))\n"
        "print(SINGLE_LANES)"
    )
    done = python("-c", script, cwd=DATA, env={"NUMBA_BOUNDSCHECK": "1", "NUMBA_CPU_NAME": "generic"})
    assert done.stdout == "8\n", done.stderr


@pytest.mark.parametrize(("board", "alike"), [("Js7s2s", "cdh"), ("7s7d7h", "sdh"), ("AsAh4c", "sh")])
def test_symmetry_changes_no_value(board, alike, monkeypatch):
    case = random_spot(8, board, 4, alike, **SMALL_TREE, accuracy=0.002)
    folded = solve_poker([case])
    monkeypatch.setattr(spot, "symmetry_of", lambda *given: (0,))
    whole = solve_poker([case])
    assert folded["equity_oop"] == pytest.approx(whole["equity_oop"], abs=1e-13)
    assert abs(folded["ev_oop"] - whole["ev_oop"]) <= 2 * (folded["exploitability"] + whole["exploitability"])


def test_without_chips_the_value_is_the_equity():
    results = solve_poker([random_spot(seed, 3 + seed % 3, pot=10, stack=0) for seed in range(6)])
    assert results["ev_oop"] == pytest.approx(10 * results["equity_oop"], abs=1e-5)


def test_a_solve_that_stops_short_says_so(tmp_path):
    with pytest.warns(UserWarning, match="1 of 1 cases stopped at max_iterations"):
        result = cutcard.solve("poker", outputs=["ev_oop", "iterations"], max_iterations=2, **RIVER)
    assert (result.converged, result.iterations) == (False, 2)
    lines = [f'{key} = "{value}"' for key, value in RIVER.items()]
    (tmp_path / "job.toml").write_text("\n".join(['game = "poker"', "[sweep]", *lines, "max_iterations = [2, 999]"]))
    done = cutcard_command("run", "job.toml", "-o", "out.h5", "--quiet", "--backend", "numpy", cwd=tmp_path)
    assert (done.returncode, done.stderr[:29]) == (0, "cutcard: 1 of 2 cases stopped")


def hands_of(text):
    weights = parse_range(text)
    return {names(HANDS[hand].tolist()): weights[hand] for hand in np.flatnonzero(weights)}


@pytest.mark.parametrize(
    ("text", "count"),
    [("QQ", 6), ("AKs", 4), ("AKo", 12), ("AK", 16), ("AcAd", 1), ("QQ+", 18), ("KTs+", 12), ("random", 1326)],
)
def test_combos_are_counted(text, count):
    assert len(hands_of(text)) == count


@pytest.mark.parametrize(
    ("text", "plainly"),
    [
        ("A5s-A2s", "A5s,A4s,A3s,A2s"),
        ("66 - 88", "88,77,66"),
        ("T9s\u201376s", "T9s,98s,87s,76s"),
        ("KTo+, AKs+", "KTo,KJo,KQo,AKs"),
        ("AhKh-AhJh", "AhKh,AhQh,AhJh"),
        (" aa ,\r\n kQs ;\t1010, a10O,109s, 10h9d,", "AA,KQs,TT,ATo,T9s,Th9d"),
        ("AA,[50]KQo, JJ+[/50],[12.50]A♠K♥[/12.5]", "KQo:0.5,JJ+:0.5,AsKh:0.125"),
        ("KAs : 0.10, QQ:25%", "AKs:0.1,QQ:0.25"),
        ("QQ+,KK:0", "QQ,AA"),
    ],
)
def test_ranges_as_people_paste_them(text, plainly):
    assert hands_of(text) == hands_of(plainly)


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ({"board": "Ks9hks"}, "Ks is there twice"),
        ({"board": "Ks9h5x"}, "'5x' is not a card"),
        ({"board": "Ks9h"}, "three to five cards"),
        ({"board": None}, "Give board"),
        ({"board": "all_flops"}, "1,755 cases"),
        ({"oop_range": "KsKd, 9h9d"}, "every hand of oop_range uses a card of the board"),
        ({"oop_range": "AcAd", "ip_range": "AcKc"}, "shares a card"),
        *(
            ({"ip_range": f"AA, {token}"}, f"ip_range: '{re.escape(token)}' is not a hand")
            for token in ("AX", "QQs", "AsAs", "A", "A5s-")
        ),
        *(({"ip_range": run}, "is not a run") for run in ("A5s-K2s", "A5s-A2o", "AA-A2")),
        ({"ip_range": "T9s+"}, "AKs-T9s"),
        ({"ip_range": "AA:50"}, "from 0 to 1"),
        ({"ip_range": "[50]AA"}, "never closed"),
        ({"ip_range": "[50]AA[/40]"}, "out of place"),
        ({"ip_range": " , "}, "no hands"),
        ({"raises": [1]}, "is a call"),
        ({"bets": [0.5, "pot"]}, "cannot hold 'pot'"),
        ({"stack": 10**6}, "one unit"),
        ({"bets": "4e"}, "cannot hold '4e'"),
        ({"rake": 5}, "a share from 0 to 0.5"),
        ({"rake_cap": -1}, "from 0, or none"),
        ({"max_raises": 1.5}, "whole number"),
        ({"allin_threshold": 67}, "from 0 to 1"),
        ({"locks": "check: fold"}, r"write line \| hands \| play"),
        ({"locks": "bet 20 | all | fold"}, "the lock .* OOP is to act. Choose from: check, bet 75"),
        ({"locks": "bet | all | check"}, "IP is to act. Choose from: fold, call, allin"),
        ({"locks": "bet | AA | fold"}, "none of its hands is in ip_range"),
        ({"locks": "bet | KQ:0.5 | fold"}, "have weights"),
        ({"locks": "bet | top pairs | fold"}, "Did you mean 'top pair'"),
        ({"locks": "bet | all | fold:0.5, call:0.4"}, "add up to 0.9"),
        ({"locks": "bet | all | fold:0.5, fold:0.5"}, "twice"),
        ({"locks": ["", "bet | all | fold"]}, "with and without"),
        ({"report_lines": "bet, call", "outputs": ["poker_report"]}, "report_lines: no one is to act"),
    ],
)
def test_wrong_input_is_named(case, message):
    with pytest.raises(cutcard.InputError, match=message):
        cutcard.solve("poker", **RIVER | case)


@pytest.mark.parametrize("bets", [[0.1, 0.33, 0.75, 1.5], [0.5, 1]])
def test_a_refusal_gives_sizes_that_fit(bets):
    case = {
        "board": "Ks9h5c",
        "oop_range": "22+,A2+",
        "ip_range": "22+,K9+",
        "stack": 900,
        "bets": bets,
        "raises": [2, 3],
    }
    with pytest.raises(cutcard.InputError, match=r"too large.*would fit with (bets|raises)") as refusal:
        cutcard.solve("poker", **case)
    advice = str(refusal.value).partition("fit with ")[2].partition(";")[0]
    smaller = dict(re.findall(r"(\w+) = (\[.*?\])", advice))
    assert job_from_dict({"game": "poker", "case": [case | smaller]}).cases(np.arange(1), check_size=True)


@pytest.mark.parametrize("place", ["case", "sweep"])
def test_all_flops(place):
    def cases(ip_range, **more):
        given = {"board": "all_flops", "oop_range": "22+", "ip_range": ip_range} | more
        job = job_from_dict({"game": "poker", place: [given] if place == "case" else given})
        return job.cases(np.arange(job.case_count))

    flops = cases("AK")
    assert (len(set(flops["board"])), flops["board_weight"].sum()) == (1755, 22_100)
    monotone = [len(set(board[1::2])) == 1 for board in flops["board"]]
    assert flops["board_weight"][monotone].sum() == 4 * 286
    with pytest.raises(cutcard.InputError, match="ip_range singles out AhKh"):
        cases("QQ,AhKh")
    with pytest.raises(cutcard.InputError, match="a lock singles out AhKh"):
        cases("AK", locks="check | AhKh | check")
    for more in ({"locks": "check, check, 2c | all | check"}, {"report_lines": "check, check, 2c"}):
        with pytest.raises(cutcard.InputError, match="Write any for its card"):
            cases("AK", **more)


def test_a_flat_list_of_sizes_is_one_value():
    job = job_from_dict({"game": "poker", "sweep": RIVER | {"bets": [[], ["33%", "All-In"]], "raises": [2, "2.5x"]}})
    cases = job.cases(np.arange(job.case_count))
    assert (cases["ip_turn_bets"].tolist(), cases["raises"].tolist()) == (["", "0.33,allin"], ["2,2.5"] * 2)


@pytest.mark.parametrize("board", ["Ks9h5h2cJd", "Ks9h5h2c"])
def test_a_hand_that_blocks_nearly_all_of_a_range(board, each_backend):
    """Only the two light hands can be dealt beside the aces. The oracle subtracts nothing."""
    spot = {"board": board, "pot": 100, "stack": 75, "bets": [0.75], "raises": [], "strategy_street": "river"}
    light = "AcQd,AcTd:0.3,AdQs:0.7,9c9d:1e-9,QcQh:1e-9"
    cases = [spot | {"oop_range": "AcAd", "ip_range": light}, spot | {"oop_range": light, "ip_range": "AcAd"}]
    found = solve_poker([case | {"accuracy": 0.005} for case in cases], each_backend, EVERYTHING)
    assert found["converged"].all()
    for index, case in enumerate(cases):
        game, strategy = Game(case), cutcard.Strategy(board, found["poker_strategy"][index])
        reported = [found[name][index] for name in ("ev_oop", "ev_ip", "exploitability")]
        assert reported == pytest.approx(game.judge(strategy), abs=1e-4)
        assert found["equity_oop"][index] == pytest.approx(game.run_out(game.board, game.pairs).sum(), abs=1e-10)
        first = strategy.at()
        assert (first.frequency * first.value * first.chance).sum() == pytest.approx(reported[0], abs=1e-4)


def test_a_value_is_right_where_the_play_leaves_only_blocked_hands(each_backend):
    """The kings check, so the aces face a bet from nothing but the light hands, and win half the time."""
    case = RIVER | {"ip_range": "AcAd", "oop_range": "KK,AcQd,AdQs:0.7,9c9d:1e-9,QcQh:1e-9", "raises": []}
    case |= {"locks": ["| all | bet", "| KK | check"], "accuracy": 0.1}
    decision = cutcard.Strategy(case["board"], solve_poker([case], each_backend, EVERYTHING)["poker_strategy"][0]).at(
        "bet"
    )
    assert decision.value.sel(action="call").item() == pytest.approx((175 - 75) / 2, abs=1e-4)
    assert decision.equity.item() == pytest.approx(0.5, abs=1e-14)
