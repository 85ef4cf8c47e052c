"""The solver against brute force, on shoes small enough to play out."""

from itertools import product

import numpy as np
import pytest

from tests.support import blackjack_oracle as oracle
from tests.support.solving import assert_agree, random_rules, row, solve_cases

#          A  2  3  4  5  6  7  8  9  T
ACES =    [5, 0, 0, 0, 0, 2, 0, 0, 4, 9]  # fmt: skip
EIGHTS =  [1, 0, 2, 0, 0, 0, 0, 7, 0, 8]  # fmt: skip
LOW =     [2, 4, 0, 0, 3, 0, 0, 0, 0, 9]  # fmt: skip
TEN_RICH = [2, 0, 0, 0, 2, 1, 0, 0, 0, 18]  # fmt: skip


def check(shoe, **rules):
    expected = oracle.solve(shoe, **rules)
    for backend in ("cpu", "numpy"):
        assert_agree(row(solve_cases([{"shoe": shoe, **rules}], backend), 0), expected)
    return expected


@pytest.mark.parametrize(
    ("shoe", "strategy", "hole_card"), list(product([ACES, EIGHTS], ["cdz-", "cdp1"], ["peek", "enhc", "peek_ace"]))
)
def test_four_hand_resplits_played_card_by_card(shoe, strategy, hole_card):
    check(shoe, split_strategy=strategy, hole_card=hole_card, resplit_aces=True, split_aces="double")


@pytest.mark.parametrize("max_hands", [5, 6, 8])
def test_many_hands(max_hands):
    check([1, 0, 0, 0, 0, 0, 1, 0, 9, 16], max_hands=max_hands, split_strategy="cdp1")


@pytest.mark.parametrize("hole_card", ["peek", "enhc"])
def test_charlie_with_low_cards(hole_card):
    check(LOW, charlie=5, max_hands=3, hole_card=hole_card, split_aces="hit", hit_soft_17=True)


def test_split_tens_follow_the_natural_under_cdz():
    """Unsplit, A,T stands or doubles by what a natural pays; a split ten that draws an ace copies it."""
    generous, mean = (check(TEN_RICH, blackjack_pays=pays, max_hands=2)["split_ev"][9] for pays in (3, 1))
    assert np.nanmax(np.abs(np.subtract(generous, mean))) > 1e-3


@pytest.mark.parametrize("seed", range(24))
def test_random_rules_and_shoes(seed):
    rng = np.random.default_rng(seed)
    shoe = [int(rng.integers(1, 5)), *[0] * 8, int(rng.integers(8, 12))]
    shoe[rng.integers(1, 6)], shoe[rng.integers(6, 9)] = int(rng.integers(2, 5)), int(rng.integers(3, 7))
    rules = random_rules(rng)
    check(shoe, **rules | {"max_hands": min(rules["max_hands"], 4)})


@pytest.mark.parametrize(
    ("method", "hole_card"), list(product(["exact", "griffin", "refined"], ["peek", "enhc", "peek_ace"]))
)
def test_formulas_one_sequence_at_a_time(method, hole_card):
    rules = {"split_strategy": "cdp", "max_hands": 5, "resplit_aces": True, "split_aces": "double"}
    check([6, 0, 0, 3, 0, 0, 0, 7, 0, 12], split_method=method, hole_card=hole_card, **rules)


@pytest.mark.parametrize("shoe", [[0] * 9 + [20], [1] + [0] * 8 + [20], [40] + [0] * 9, [0] * 6 + [20, 0, 0, 0]])
@pytest.mark.parametrize("surrender", ["late", "early"])
def test_shoes_full_of_ties_and_certain_naturals(shoe, surrender):
    check(shoe, surrender=surrender, max_hands=2, split_aces="hit")


def unsplit_cell(shoe, hand, upcard, action, rules):
    if not oracle.holds([card for card in oracle.CARDS for _ in range(shoe[card - 1])], *hand, upcard):
        return np.nan
    table = oracle.Table(shoe, upcard, **rules)
    unseen = oracle.remove(table.pile, *hand)
    try:
        return float(table.value(oracle.Hand(hand), unseen, action)) if table.holes(unseen) else np.nan
    except oracle.OutOfCards:
        return np.nan


def test_tiny_shoes_are_nan_exactly_where_the_cards_can_run_out():
    rng = np.random.default_rng(7)
    cases = [
        {
            "shoe": np.bincount(
                rng.choice([0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9], rng.integers(1, 10)), minlength=10
            ).tolist()
        }
        | random_rules(rng)
        for _ in range(60)
    ]
    results = solve_cases(cases)
    for index, case in enumerate(cases):
        rules = {key: value for key, value in case.items() if key != "shoe"}
        expected = {
            f"{action}_ev": [
                [unsplit_cell(case["shoe"], hand, upcard, action, rules) for upcard in oracle.CARDS]
                for hand in oracle.HANDS
            ]
            for action in ("stand", "hit", "double")
        }
        assert_agree(row(results, index), expected)
    assert np.isfinite(results["hit_ev"]).sum() > 500
    assert (np.isnan(results["hit_ev"]) & np.isfinite(results["stand_ev"])).sum() > 500


def test_a_shoe_that_runs_out_is_flagged_and_one_that_does_not_is_right():
    rng = np.random.default_rng(11)
    seen = set()
    for _ in range(60):
        shoe = np.bincount(rng.choice([0, 3, 7, 9, 9], rng.integers(4, 13)), minlength=10).tolist()
        rules = random_rules(rng) | {"split_strategy": "cdp1", "split_method": "exact"}
        results = row(solve_cases([{"shoe": shoe, **rules}]), 0)
        try:
            expected = oracle.solve(shoe, **rules)
        except oracle.OutOfCards:
            assert results["may_run_out"]
            seen.add("runs out")
        else:
            # The formula for a resplit may ask for more pair cards than play ever takes, and then gives NaN.
            known = np.isfinite(results["split_ev"])
            assert_agree({"split": results["split_ev"][known]}, {"split": np.array(expected["split_ev"])[known]})
            if np.isfinite(results["round_ev"]):
                assert_agree(results, expected)
                seen.add("lasts")
    assert seen == {"runs out", "lasts"}
