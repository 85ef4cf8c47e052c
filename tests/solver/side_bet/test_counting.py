"""A side bet under a count."""

from collections import Counter, defaultdict
from itertools import combinations, product

import numpy as np
import pytest

import cutcard
from cutcard.solver.blackjack.side_bets.bets import bet_of, built_in
from cutcard.solver.blackjack.side_bets.cards import CARDS, VALUE
from cutcard.solver.blackjack.systems import Count
from cutcard.solver.counting import side_bets
from cutcard.solver.counting.states import States
from cutcard.solver.side_bet.tags import best_tags, card_tags
from tests.support import side_bet_oracle as oracle
from tests.support.references import DATA


@pytest.mark.parametrize("name", ["Lucky Ladies", "Bust It"])
def test_a_state_is_worth_the_mean_of_its_shoes(name):
    shoe, tags = Counter({"Qh": 4, "Ks": 5, "Ah": 2, "8h": 4, "8d": 3}), card_tags("Qh:-3, T:-1, 8:+2")
    cards, bet, by_state = np.array([shoe[card] for card in CARDS]), bet_of(built_in()[name]), defaultdict(list)
    values = {}
    for gone in combinations(sorted(shoe.elements()), 2):
        if gone not in values:
            values[gone] = oracle.mean_of(oracle.net_wins(oracle.BETS[name], shoe - Counter(gone), bet.pays))
        by_state[int(sum(tags[CARDS.index(card)] for card in gone))].append(values[gone])
    states = States(Count(tags, False, 0, 1), 3, tags, cards)
    edges = side_bets.edges_of(side_bets.outcome_chances(bet, False, states), bet.pays)
    for running, own in by_state.items():
        assert edges[2, states.running.index(running)] == pytest.approx(np.mean(own), abs=1e-11)


def test_the_best_tags_are_the_best_of_all_balanced_ones():
    effects, deck = np.random.default_rng(0).normal(size=10)[VALUE], np.ones(52, int)
    every = np.array([*product((-1, 0, 1), repeat=10)])[:, VALUE]
    every = every[(every.sum(axis=1) == 0) & every.any(axis=1)]
    expected = every[np.argmax(every @ effects / np.linalg.norm(every, axis=1))]
    assert best_tags(effects, deck, 1, 2)[0].tolist() == expected.tolist()
    assert best_tags(np.full(52, 0.01), deck, 1, 2) == []


def test_labelled_tags():
    tags = dict(zip(CARDS, card_tags("hearts:+3, 2-4:1, T:-1, Q:-2, Qh:-6"), strict=True))
    assert [tags[card] for card in ("Ah", "As", "3h", "Ts", "Kd", "Qs", "Qh")] == [3, 0, 1, -1, -1, -2, -6]
    assert card_tags("Red 7")[24:28].tolist() == [0, 1, 1, 0]


def test_a_published_count_and_its_ceiling():
    """Jacobson simulates a trigger of +4, 13.29% of rounds, an edge of 5.28% and 0.702 units, with an unknown cut."""
    case = {"bet": "Buster", "pays": [200, 100, 30, 6, 3, 1], "hit_soft_17": True, "cards_dealt": 260, "perfect": 3000}
    found = cutcard.solve("side_bet", system="-2 -3 -2 0 0 0 1 1 1 1", **case)
    assert (found.trigger, found.trigger_is_highest) == (4, False)
    assert (found.share_bet, found.mean_edge, found.win_per_100) == pytest.approx((0.1329, 0.0528, 0.702), rel=0.1)
    assert found.frequency.sel(count=slice(4, None)).sum() == pytest.approx(found.share_bet.item())
    assert (
        0.9 * found.win_per_100 < found.perfect_win_per_100 + 3 * found.perfect_win_per_100_se < 1.5 * found.win_per_100
    )


@pytest.mark.filterwarnings("ignore:.* have no edge")
def test_counting_gives_a_side_bet_beside_the_main_game():
    """Small cards help Under 13, so it is bet at low counts. The two games follow rounds in different ways."""
    table = {"decks": 2, "cards_dealt": 70, "system": "Hi-Lo"}
    alone = cutcard.solve("side_bet", bet="Under 13", **table)
    both = cutcard.solve("counting", side_bet="Under 13", strategy=DATA / "chart.csv", **table)
    assert (both.side_bet_trigger, both.side_bet_trigger_is_highest) == (alone.trigger, True)
    assert both.side_bet_win_per_100 == pytest.approx(alone.win_per_100.item(), rel=0.02)
    watching = cutcard.solve("counting", side_bet="Under 13", strategy=DATA / "chart.csv", min_count=1, **table)
    assert watching.side_bet_win_per_100 == 0


@pytest.mark.parametrize(("system", "start"), [("Red 7", -4), ("KO", -4), ("Hi-Lo", 0)])
def test_a_named_system_starts_where_it_does_in_the_main_game(system, start):
    assert cutcard.solve("side_bet", bet="Lucky Ladies", decks=2, cards_dealt=5, system=system).start_count == start


def test_ten_tags_in_the_other_order_are_refused():
    with pytest.raises(cutcard.InputError, match="far better sense from 2 to A"):
        card_tags("1,1,1,1,1,0,0,0,-1,-1")
