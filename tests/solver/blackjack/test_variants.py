"""Spanish 21, Free Bet and their mixtures, against brute force and published figures."""

import numpy as np
import pytest

import cutcard
from cutcard.solver.blackjack.kernels.cpu import host
from cutcard.solver.blackjack.kernels.numpy import NumpyKernels
from tests.solver.blackjack.test_oracle import ACES, EIGHTS, LOW, check
from tests.support import blackjack_oracle as oracle
from tests.support import dealing
from tests.support.blackjack_kernels import by_polynomial
from tests.support.solving import assert_agree, random_shoe, random_variant, row, solve_cases, with_decks

#         A  2  3  4  5  6  7  8  9  T
SEVENS = [1, 0, 0, 0, 0, 2, 5, 2, 0, 8]  # fmt: skip
ELEVEN = [2, 0, 3, 0, 0, 2, 0, 4, 0, 8]  # fmt: skip
SMALL =  [4, 3, 0, 0, 2, 0, 0, 0, 0, 8]  # fmt: skip
SUITS = {"bonus_678": [1.5, 8, 30], "bonus_777": [2, 9, 40], "decks": 3}
FREE = {"free_double": True, "free_split": True, "dealer_22": "push"}
NET_WINS = ["round_ev", "chart", "net_win_prob", "round_variance"]


@pytest.mark.parametrize(
    ("shoe", "rule", "beside"),
    [
        (SEVENS, {"dealer_22": "push"}, {}),
        (EIGHTS, {"ties": "lose"}, {}),
        (EIGHTS, {"ties": "win"}, {"dealer_22": "push"}),
        (ACES, {"natural_wins": True}, {"surrender": "early"}),
        (ACES, {"natural_wins": True}, {"hole_card": "enhc"}),
        (ACES, {"player_21_wins": True}, {"hole_card": "enhc", "split_aces": "double"}),
        (LOW, {"double_cards": "any"}, {"hole_card": "enhc", "max_hands": 2}),
        (LOW, {"double_cards": "any"}, {"double_after_split": False, "double": "9-11", "max_hands": 3}),
        (SMALL, {"double_cards": "any"}, {"split_aces": "hit", "max_hands": 2}),
        (ELEVEN, {"double_rescue": True}, {"hole_card": "peek_ace", "max_hands": 3}),
        (SMALL, {"redoubles": 2}, {"double_rescue": True, "charlie": 5, "max_hands": 2}),
        (ELEVEN, {"free_double": True}, {"double": "none", "max_hands": 3}),
        (EIGHTS, {"free_split": True}, {"free_double": True}),
        (ACES, {"free_split": True}, {"resplit_aces": True, "split_aces": "double", "hole_card": "enhc"}),
        ([1, 0, 0, 0, 0, 0, 1, 0, 7, 14], {"free_split": True}, {"max_hands": 6, "split_strategy": "cdp1"}),
        (SMALL, {"bonus_cards": [1.5, 4, 9]}, {"max_hands": 2}),
        (SEVENS, SUITS, {"max_hands": 3}),
        (SEVENS, {"bonus_after_split": False}, SUITS | {"max_hands": 2, "player_21_wins": True}),
    ],
)
def test_each_rule_played_card_by_card(shoe, rule, beside):
    value = check(shoe, **rule, **beside)["round_ev"]
    assert abs(value - solve_cases([{"shoe": shoe, **beside}])["round_ev"][0]) > 1e-6


@pytest.mark.parametrize("seed", range(12))
def test_random_mixtures_played_card_by_card(seed):
    rng = np.random.default_rng(seed)
    rules = random_variant(rng)
    if rules.get("free_split") and rules["split_strategy"] == "cdp":  # which is defined by a formula
        rules["split_strategy"] = "cdz-"
    check([SEVENS, ELEVEN, SMALL][seed % 3], **with_decks(rules | {"max_hands": min(rules["max_hands"], 3)}, 3))


def test_published_figures():
    """Eric Farmer's analyzer; then "CDZ- and suits.md" in github.com/chriswaters78/MGPs-BJ-CA."""
    only_cards = "6D SP21 H17 NBAS B777=1-1-1 B678="
    texts = ["6D DAN", "6D SP21 H17", only_cards + "1-1-1", only_cards + "1.5-1.5-1.5"]
    values = solve_cases([{"rules": text} for text in texts], outputs=["round_ev"])["round_ev"]
    assert values[0] == pytest.approx(-0.00173999895420694, abs=1e-15)
    assert 100 * values[1:] == pytest.approx([-0.776829, -0.961219, -0.828448], abs=5e-7)


def test_neighbours_change_no_bit():
    rng = np.random.default_rng(0)
    cases = [{"decks": 2}, *(random_variant(rng) | {"decks": 2, "hit_soft_17": False} for _ in range(9))]
    together = solve_cases(cases)
    for index, case in enumerate(cases):
        assert_agree(row(solve_cases([case]), 0), row(together, index), tolerance=0)


def test_a_table_of_bonuses_sums_the_dealer_once(monkeypatch):
    calls, solve_family = [], host.solve_family
    monkeypatch.setattr(host, "solve_family", lambda *given: calls.append(1) or solve_family(*given))
    cases = [{"bonus_cards": [1 + more, 2, 3], "bonus_777": [1, 2, 3 + more]} for more in range(6)]
    assert (np.diff(solve_cases(cases)["round_ev"]) > 0).all()
    assert len(calls) == 11


def test_a_spanish_deck():
    results = solve_cases(
        [{"deck": "spanish", "decks": 2}, {"shoe": [8] * 9 + [24]}]
        + [{"deck": "spanish", "decks": decks} for decks in (500, 1000, "inf")],
        outputs=["round_ev", "dealer_prob", "insurance_ev"],
    )
    assert_agree(row(results, 0), row(results, 1), tolerance=0)
    for values in results.values():
        assert values[4] == pytest.approx(2 * values[3] - values[2], abs=2e-8)


@pytest.mark.parametrize("seed", range(3))
def test_polynomials(seed):
    rng = np.random.default_rng(seed)
    rules = random_variant(rng) | {"split_method": "exact", "max_hands": 3, "decks": 6}
    cases = [rules | {"strategy": ["full_shoe", "total"][seed % 2], "shoe": random_shoe(rng)} for _ in range(5)]
    expected = solve_cases(cases, outputs=["round_ev"])
    for kernels in (host.CpuKernels(), NumpyKernels()):
        assert_agree({"round_ev": by_polynomial(cases, kernels)}, expected)


def test_the_full_shoes_strategy_is_optimal_on_the_full_shoe():
    cases = [
        {"rules": "2D SP21 FREESPLIT NDDR NDAS B678=1-9-99 SPL1", "strategy": each} for each in ("optimal", "full_shoe")
    ]
    results = solve_cases(cases, outputs=["round_ev", "split_ev", "hit_ev"])
    assert_agree(row(results, 0), row(results, 1))


@pytest.mark.parametrize(
    ("shoe", "rules"),
    [
        ([1, 0, 0, 0, 0, 2, 4, 2, 0, 6], SUITS | {"max_hands": 2, "player_21_wins": True, "natural_wins": True}),
        ([0, 0, 0, 0, 0, 1, 6, 1, 0, 9], SUITS | FREE | {"max_hands": 3, "ties": "lose"}),
        ([2, 0, 2, 0, 0, 1, 0, 2, 0, 7], FREE | {"max_hands": 2, "hole_card": "enhc", "surrender": "late"}),
        ([1, 0, 0, 0, 0, 1, 0, 5, 0, 13], FREE),
        (
            [3, 2, 0, 0, 2, 0, 0, 0, 0, 7],
            {"max_hands": 2, "hole_card": "enhc", "double_cards": "any", "double_after_split": False}
            | {"double_rescue": True, "redoubles": 2, "bonus_cards": [1.2, 2, 3], "player_21_wins": True},
        ),
    ],
)
def test_a_chart_and_its_net_wins_against_every_deal(shoe, rules):
    full = {"decks": 3} | rules
    result = cutcard.solve("blackjack", shoe=shoe, strategy="total", outputs=NET_WINS, **full)
    expected = dealing.every_deal(shoe, dealing.chart_of(result), **full)
    nets, chances = np.transpose(list(expected.items()))
    assert result.round_ev.item() == pytest.approx(chances @ nets, abs=1e-12)
    assert result.round_variance.item() == pytest.approx(chances @ nets**2 - (chances @ nets) ** 2, abs=1e-12)
    found = np.isclose(result.net_win.values[:, None], nets) @ chances
    assert found.sum() == pytest.approx(1, abs=1e-12)
    assert result.net_win_prob.values == pytest.approx(found, abs=1e-12 if result.net_win_exact else 5e-3)


def test_the_mean_net_win_where_play_depends_on_suits():
    case = {"shoe": [2, 0, 1, 0, 0, 8, 9, 8, 0, 14], "max_hands": 2, "free_split": True, "surrender": "late"} | SUITS
    cpu, numpy = (cutcard.solve("blackjack", backend=each, outputs=NET_WINS, **case) for each in ("cpu", "numpy"))
    assert_agree(cpu, {name: numpy[name] for name in NET_WINS})
    assert (cpu.net_win_prob @ cpu.net_win).item() == pytest.approx(cpu.round_ev.item(), abs=1e-13)
    square = (cpu.net_win_prob @ cpu.net_win**2).item()
    assert cpu.round_variance.item() == pytest.approx(square - cpu.round_ev.item() ** 2, abs=1e-12)


@pytest.mark.parametrize(
    ("cards", "state", "rules"),
    [
        ((1, 10), {"after_split": True}, {"split_aces": "double", "hole_card": "enhc"}),
        ((8, 3), {"after_split": True}, {"double_after_split": False, "surrender": "late"}),
        ((7, 6), {"after_split": True}, SUITS),
        ((7, 6, 8), {}, SUITS),
        ((8, 3), {"free_bet": True}, FREE),
        ((3, 1, 6), {}, {"double_cards": "any", "redoubles": 1}),
        ((3, 6, 3), {"doubled": 1}, {"double_rescue": True, "redoubles": 1, "hole_card": "enhc"}),
    ],
)
def test_one_hand_in_play(cards, state, rules):
    shoe, is_split = [3, 0, 3, 0, 0, 2, 3, 3, 0, 8], "after_split" in state or "free_bet" in state
    table = oracle.Table(shoe, 10, **rules)
    hands = table.dealt(*cards[:2], pair=cards[0] * is_split, lose=int("free_bet" not in state))
    for card in cards[2:]:
        last = "double" if "doubled" in state else "hit"
        hands = [(a * b, grown) for a, hand in hands for b, grown in table.grown(table.staked(hand, last), card)]
    unseen = oracle.remove(table.pile, *cards, *cards[:is_split])
    expected = {
        action: float(sum(share * table.value(hand, unseen, action) for share, hand in hands))
        for action in table.actions(hands[0][1])
    }
    found = cutcard.hand_values(",".join(map(str, cards)), "T", shoe=shoe, **state, **rules)
    if sum(cards) == 21:
        assert found.pop("hit") == -1
    assert found == pytest.approx(expected, abs=1e-12)
