import itertools

import numpy as np
import pytest

import cutcard
from cutcard.solver.poker.model.cards import CARD_BITS, CARD_NAMES
from cutcard.solver.poker.model.evaluator import CLASS_SHIFT, strength
from tests.support.poker_cases import BARREL, EVERYTHING, SMALL_TREE, random_spot, solve_poker
from tests.support.poker_oracle import Game, best_score
from tests.support.references import check_references


def test_all_five_card_hands():
    cards = np.fromiter(itertools.chain.from_iterable(itertools.combinations(range(52), 5)), np.int8).reshape(-1, 5)
    strengths = strength(sum(CARD_BITS[column] for column in cards.T))
    counts = [1_302_540, 1_098_240, 123_552, 54_912, 10_200, 5_108, 3_744, 624, 40]
    assert np.bincount(strengths >> CLASS_SHIFT).tolist() == counts
    assert len(np.unique(strengths)) == 7462


def test_seven_cards_rank_as_their_best_five():
    rng = np.random.default_rng(0)
    decks = [range(52), range(20), range(0, 52, 2), [*range(0, 24, 2), 48, 49, 50]]
    hands = np.array([rng.choice(deck, 7, replace=False) for deck in decks for _ in range(500)])
    strengths = strength(CARD_BITS[hands].sum(axis=1)).tolist()
    scores = [best_score(tuple(CARD_NAMES[card] for card in hand)) for hand in hands]
    assert {score[0] for score in scores} == set(range(9))
    for (one, one_score), (other, other_score) in itertools.pairwise(sorted(zip(strengths, scores, strict=True))):
        assert one_score == other_score if one == other else one_score < other_score


@pytest.mark.parametrize(("backend", "which"), [("cpu", slice(None)), ("numpy", slice(6))])
def test_references(backend, which):
    check_references("poker_spots", backend, which)


def test_raked_references():
    check_references("poker_rake", "cpu")


def test_nobody_bets_into_the_rake_where_every_hand_ties(each_backend):
    """Two checks leave each player (10 - 1) / 2, and a called bet (30 - 3) / 2 - 10. To bet always is an equilibrium
    too, worth 3.5, but only because IP threatens a bet after a check that would cost IP a chip."""
    case = {"board": "AhKhQdJcTs", "oop_range": "99-22,87s", "ip_range": "22+,A2s+", "pot": 10, "stack": 40}
    result = solve_poker([case | {"bets": [1], "raises": [], "rake": 0.1, "accuracy": 0.0002}], each_backend)
    assert [result["ev_oop"][0], result["ev_ip"][0]] == pytest.approx([4.5, 4.5], abs=0.005)


def test_wide_ranges():
    check_references("poker_benchmark", "cpu", slice(1))


@pytest.mark.parametrize(("backend", "count", "accuracy"), [("cpu", 24, 2e-5), ("numpy", 6, 1e-3)])
def test_rivers_against_a_linear_program(backend, count, accuracy):
    cases = [random_spot(seed, accuracy=accuracy, max_iterations=100_000) for seed in range(count)]
    results = solve_poker(cases, backend)
    assert results["converged"].all()
    for index, case in enumerate(cases):
        game, bound = Game(case), 2 * results["exploitability"][index] + 1e-6 * case["pot"]
        assert results["ev_oop"][index] == pytest.approx(game.value(), abs=bound), case
        assert results["equity_oop"][index] == pytest.approx(game.run_out(game.board, game.pairs).sum(), abs=1e-14)


@pytest.mark.parametrize("backend", ["cpu", "numpy"])
@pytest.mark.parametrize(
    "case",
    [
        random_spot(1),
        random_spot(2, "KsKh7s7h2c", alike="sh"),
        random_spot(3, 4, **SMALL_TREE),
        random_spot(4, "9s6s3sKs", 3, "cdh", **SMALL_TREE),
        random_spot(5, "QsQh8s8h", 4, "sh", **SMALL_TREE),
        random_spot(6, "Js7s2s", 2, "cdh", **SMALL_TREE | {"bets": [], "ip_flop_bets": [2]}),
    ],
    ids=lambda case: case["board"],
)
def test_the_stored_strategy_has_the_reported_value_and_exploitability(case, backend):
    result, game = cutcard.solve("poker", backend=backend, outputs=EVERYTHING, accuracy=0.02, **case), Game(case)
    value, _, exploitability = game.judge(cutcard.poker_strategy(result))
    assert result.ev_oop.item() == pytest.approx(value, abs=2e-6 * case["pot"])
    assert result.exploitability.item() == pytest.approx(exploitability, abs=2e-6 * case["pot"])
    assert result.equity_oop.item() == pytest.approx(game.run_out(game.board, game.pairs).sum(), abs=1e-13)
    report = cutcard.poker_report(result).iloc[-1]
    assert report.ev_oop == pytest.approx(value, abs=2e-6 * case["pot"])
    assert report.equity_oop == pytest.approx(result.equity_oop.item(), abs=1e-13)


def test_the_barreling_game_from_the_cards_alone():
    result = cutcard.solve("poker", outputs=EVERYTHING, strategy_street="river", accuracy=2e-5, **BARREL)
    assert result.iterations < 400
    assert result.ev_oop.item() == pytest.approx(91.0508820568, abs=0.004)
    strategy, line = cutcard.poker_strategy(result), ""
    for bet, bluffing, blank in (("bet 30", 0.821, "7d"), ("bet 48", 0.611, "9h"), ("allin", 0.460, "")):
        assert strategy.at(line).frequency.sel(hand="3c2c", action=bet) == pytest.approx(bluffing, abs=0.005)
        calling = strategy.at(f"{line}, {bet}").frequency.sel(hand="KhKc", action="call")
        assert calling == pytest.approx(0.769, abs=0.005)
        line += f", {bet}, call, {blank}"


def test_one_hand_against_two_converges_quickly(each_backend):
    case = {"board": "Ks9h5h2cJd", "oop_range": "AcAd", "ip_range": "9c9d,QcQh", "accuracy": 1e-5}
    result = solve_poker([case | {"max_iterations": 200}], each_backend)
    assert result["converged"]
    # The aces call a bet of 75 into 100 with chance 4/7, and win the pot only when the queens give up, as often.
    assert result["ev_oop"] == pytest.approx(100 / 2 * 4 / 7, abs=0.002)


def test_the_villain_folds_to_half_pot_barrels():
    result = cutcard.solve(
        "poker", outputs=EVERYTHING, accuracy=1e-4, **BARREL | {"bets": [0.5, "allin"], "stack": 350}
    )
    assert result.ev_oop.item() == pytest.approx(100, abs=0.02)
    assert cutcard.poker_strategy(result).at("bet 50").frequency.sel(action="fold").item() > 0.995
