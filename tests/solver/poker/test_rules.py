"""Rake, locks and the options of the tree, against the oracle."""

import numpy as np
import pytest

import cutcard
from cutcard.solver.poker.model import spot
from cutcard.solver.poker.model.cards import HAND_INDEX, parse_cards
from cutcard.solver.poker.model.hand_kinds import HAND_KINDS, kinds_of
from tests.support.poker_cases import EVERYTHING, SMALL_TREE, random_locks, random_spot, solve_poker
from tests.support.poker_oracle import Game


def assert_judged(cases, backend, locks=None):
    results = solve_poker(cases, backend, EVERYTHING)
    for index, case in enumerate(cases):
        strategy = cutcard.Strategy(case["board"], results["poker_strategy"][index])
        found = [results[name][index] for name in ("ev_oop", "ev_ip", "exploitability")]
        expected = Game(case, locks[index] if locks else ()).judge(strategy)
        assert found == pytest.approx(expected, abs=2e-6 * case["pot"]), case
    return results


def locked(cases):
    locks, texts = zip(*(random_locks(seed, case) for seed, case in enumerate(cases)), strict=True)
    return [case | {"locks": text} for case, text in zip(cases, texts, strict=True)], locks


def test_locked_rivers_against_a_linear_program(each_backend):
    count, accuracy = (16, 2e-5) if each_backend == "cpu" else (3, 1e-3)
    cases, locks = locked([random_spot(seed, hands=5, accuracy=accuracy, raises=[3]) for seed in range(count)])
    results, moved = solve_poker(cases, each_backend), []
    assert results["converged"].all()
    for index, case in enumerate(cases):
        value, bound = Game(case, locks[index]).value(), 2 * results["exploitability"][index] + 1e-6 * case["pot"]
        assert results["ev_oop"][index] == pytest.approx(value, abs=bound), case
        moved.append(abs(value - Game(case).value()) > 2 * bound)
    assert any(moved)


def test_raked_and_locked_spots_against_a_best_response(each_backend):
    rakes = [{"rake": 0.05}, {"rake": 0.1, "rake_cap": 2.5}, {"rake": 0.5, "rake_cap": 0.1}]
    cases = [random_spot(seed, accuracy=0.003, raises=[3], **rake) for seed, rake in enumerate(rakes)]
    results = assert_judged(cases, each_backend)
    assert results["converged"].all()
    assert results["ev_oop"][2] + results["ev_ip"][2] == pytest.approx(cases[2]["pot"] - 0.1, abs=1e-5)
    cases, locks = locked(cases)
    assert_judged(cases, each_backend, locks)


@pytest.mark.parametrize("card", ["2d", "any"])
def test_a_lock_keeps_only_the_swaps_that_leave_it_alone(card, each_backend):
    """The ranges treat clubs, diamonds and hearts alike. A card singles out diamonds, or a hand hearts."""
    case = {"board": "9s6s3sKs", "oop_range": "AcKc,AdKd,AhKh,As2s", "ip_range": "QcQd,QcQh,QdQh,JsTs"} | SMALL_TREE
    case |= {"strategy_street": "river", "max_iterations": 6, "rake": 0.05, "ip_turn_bets": [], "oop_turn_bets": []}
    hands = ["AhKh"] if card == "any" else ["AcKc", "AdKd", "AhKh"]
    case["locks"] = f"check, check, {card} | {','.join(hands)} | bet:75%, check:25%"
    assert_judged([case], each_backend, [[(("check", "check", card), hands, [0.25, 0.75])]])


def test_a_lock_on_a_kind_of_hand_follows_the_card():
    case = {"board": "Ks9h5h2c", "oop_range": "AK,QJs", "ip_range": "TT", "strategy_street": "river", "accuracy": 0.1}
    locks = ["check, check, any | all | check", "check, check, any | top pair, flush | bet"]
    strategy = cutcard.poker_strategy(cutcard.solve("poker", outputs=EVERYTHING, locks=locks, **case))
    for card, betting in (("3d", {"AcKc"}), ("3h", {"AcKc", "QhJh"}), ("Ad", set())):
        chances = strategy.at(f"check, check, {card}").frequency.sel(hand=["AcKc", "QhJh", "QcJc"], action="bet 75")
        assert chances.values.tolist() == [hand in betting for hand in chances.hand.values]


@pytest.mark.parametrize(
    "tree",
    [
        {"donk_bets": [0.2], "bets": [0.6], "raises": [2], "max_raises": 1, "ip_river_bets": [], "stack": 40},
        {"donk_bets": [1], "donk_river_bets": [], "bets": ["e"], "raises": [], "stack": 40},
        {"bets": ["3e"], "raises": ["e", "40%"], "allin_threshold": 0.6, "max_raises": 1, "stack": 30},
    ],
)
def test_trees_against_the_oracle(tree):
    """The oracle builds its own tree, and demands the same actions at every decision."""
    case = random_spot(0, 4, 2, pot=10, max_iterations=3, oop_river_bets=tree["bets"], **tree)
    assert_judged([case], "cpu")


def actions(line, **tree):
    case = {"board": "Ks9h5h", "oop_range": "AsAh", "ip_range": "QsQh", "strategy_street": "turn", "accuracy": 1} | tree
    result = cutcard.solve("poker", outputs=["poker_strategy"], max_iterations=1, **case)
    return cutcard.poker_strategy(result).at(line).action.values.tolist()


@pytest.mark.filterwarnings("ignore:.*max_iterations")
@pytest.mark.parametrize(
    ("line", "tree", "expected"),
    [
        ("", {"bets": "e 2e 1e", "stack": 1300, "raises": []}, "check, bet 100, bet 209.808, allin"),
        ("bet, call, 2c", {"bets": "geometric", "stack": 1300, "raises": []}, "check, bet 300"),
        ("", {"bets": "0.5 0.7", "allin_threshold": "70%"}, "check, bet 50, allin"),
        ("bet, raise", {"bets": 0.1, "max_raises": 1}, "fold, call"),
        ("bet", {"max_raises": 0, "raises": "allin"}, "fold, call"),
        ("check, bet, call, 2c", {"bets": 0.5, "donk_turn_bets": 0.1}, "check, bet 20"),
        ("bet, call, 2c", {"bets": 0.1, "donk_bets": [], "raises": []}, "check, bet 12"),
        ("check, check, 2c", {"bets": 0.5, "donk_bets": []}, "check, bet 50"),
    ],
)
def test_actions_worked_by_hand(line, tree, expected):
    assert ", ".join(actions(line, **tree)) == expected


def test_prediction_is_for_narrow_ranges_and_keeps_the_value(monkeypatch):
    case = random_spot(100, hands=2, accuracy=2e-5)
    predicting = solve_poker([case])
    monkeypatch.setattr(spot, "_FEW_HANDS", 0)
    plain = solve_poker([case])
    assert 5 * predicting["iterations"] < plain["iterations"]
    assert predicting["ev_oop"] == pytest.approx(plain["ev_oop"], abs=4 * 2e-5 * case["pot"])


@pytest.mark.parametrize(
    ("board", "hands"),
    [
        ("Ks9h5h", "9c9d set, Kd9d two pair, AcAd overpair, Kh2h top pair+flush draw, QcQd underpair, 2c2d underpair"),
        ("Ks9h5h", "Ac9c second pair, 6c5c low pair, AhQc ace high, QcJc no pair+gutshot, 8h7h no pair+combo draw"),
        ("Ks9h7c", "8c6c no pair+open-ended, JcTc no pair+open-ended, Ah2h ace high"),
        ("KsKh5h", "Kd2d trips, Ad5d second pair, 5c5d full house, KdKc quads, AcAd overpair"),
        ("KsKh9h5c", "9c5d second pair, Ah2c ace high"),
        (
            "2s3s4s",
            "As5s straight flush, 9s8s flush, Ac5c straight, AsKd ace high+combo draw, 6s5c straight+flush draw",
        ),
        ("9s8h7c6d", "2c2d underpair, Tc2c straight, JcQc no pair+gutshot"),
        ("9s8h7c6d5d", "2c3c no pair, Tc2c straight, Ac9c top pair"),
        ("AsQs9s5s3s", "2s2c underpair, 4s2c flush"),
        ("7s7h7d7c2c", "AcKc ace high"),
    ],
)
def test_kinds_of_hand(board, hands):
    for entry in hands.split(", "):
        expected = ["all", *entry[5:].split("+")]
        if len(board) < 10 and len(expected) == 2:
            expected.append("no draw")
        found = kinds_of(parse_cards(board), np.array([HAND_INDEX[parse_cards(entry[:4])]]))
        assert np.array(HAND_KINDS)[found[:, 0]].tolist() == expected, entry
