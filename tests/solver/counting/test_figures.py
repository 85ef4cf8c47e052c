"""Whole shoes, beside published figures and dealt rounds."""

import json

import numpy as np
import pytest

import cutcard
from benchmarks.dealt_shoes import NET_WINS, deal_solved
from cutcard._games.counting.index_lists import indices_of
from cutcard.jobs.spec.job_file import complete_case
from cutcard.solver.blackjack.game import solver_for
from cutcard.solver.core.backends import select_backend
from cutcard.solver.counting.efficiency import Removals
from cutcard.solver.counting.kernels.numpy import NumpyKernels
from cutcard.solver.counting.setting import Setting
from tests.support.references import DATA

pytestmark = pytest.mark.filterwarnings("ignore:.* have no edge")
WITHOUT_INDICES, WITH_INDICES = map(json.loads, (DATA / "counting.jsonl").read_text().splitlines())
PUBLISHED = WITH_INDICES["case"] | {"indices": DATA / "indices.csv"}


@pytest.fixture(scope="module")
def by_indices(tmp_path_factory):
    """With the published indices, the best ones, and as many of those."""
    cases = [PUBLISHED, PUBLISHED | {"indices": "best", "top_indices": 22}, PUBLISHED | {"indices": "best"}]
    path = cutcard.run({"game": "counting", "case": cases}, tmp_path_factory.mktemp("counting") / "out.h5").path
    with cutcard.load(path) as tables:
        return [tables.isel(case=case).load() for case in range(3)]


def assert_meets(reference, result):
    for name, expected in reference["expect"].items():
        miss = np.abs(result[name].values - (expected := np.array(expected, float)))
        assert (np.isnan(expected) | (miss <= reference["tolerance"][name])).all(), name


def test_reference_figures(by_indices):
    assert_meets(WITHOUT_INDICES, cutcard.solve("counting", **WITHOUT_INDICES["case"]))
    assert_meets(WITH_INDICES, by_indices[0])


def test_the_best_indices_are_within_one_of_the_published_and_score_higher(by_indices):
    published, as_many, best = by_indices
    found = {index[:2]: index for index in indices_of(best)}
    for index in indices_of(published):
        assert abs(found[index[:2]].threshold - index.threshold) <= 1
        assert found[index[:2]][3:] == index[3:]
    assert len(indices_of(published)) == len(indices_of(as_many)) == 22
    assert published.score < as_many.score < best.score


@pytest.mark.parametrize(("decks", "cards_dealt", "edge"), [(2, 52, 0.4025), (4, 156, 0.5195), (8, 312, 0.5747)])
def test_published_edges_with_a_cut_card(decks, cards_dealt, edge):
    """From the simulations of github.com/hhoppe/blackjack. The reference figures have six decks."""
    case = {"rules": "H17 DAS LS", "decks": decks, "cards_dealt": cards_dealt, "strategy": DATA / "chart.csv"}
    assert -100 * cutcard.solve("counting", **case).flat_ev.item() == pytest.approx(edge, abs=0.005)


@pytest.mark.parametrize(
    "case",
    [
        {"rules": "2D H17 DAS LS RSA", "indices": DATA / "indices.csv", "deck_estimate": 13, "penetration": 0.65},
        {"rules": "6D ENHC D9 ES10 NDAS SPL2 6CC 6:5", "system": "KO", "indices": DATA / "indices.csv"},
    ],
    ids=["true count", "running count"],
)
def test_dealt_rounds(case):
    outputs = ["frequency", "advantage", "variance", "net_win_prob", "index", "tags"]
    solved = cutcard.solve("counting", outputs=outputs, strategy=DATA / "chart.csv", **case)
    dealt = deal_solved(solved, 8_000_000, seed=1)
    rounds, advantage, variance = dealt.moments()
    often = rounds > 50_000
    assert rounds / rounds.sum() == pytest.approx(solved.frequency.values, abs=1.2e-3)
    assert np.abs((advantage - solved.advantage.values) * np.sqrt(rounds / np.maximum(variance, 1)))[often].max() < 4
    assert variance[often] == pytest.approx(solved.variance.values[often], rel=0.03)
    chances, wins = solved.net_win_prob.values[often], solved.net_win.values
    tally = dealt.tally[often] @ np.isclose(NET_WINS[:, None], wins)
    assert (tally.sum(axis=1) == rounds[often]).all()
    expected = chances * rounds[often, None]
    assert np.abs((tally - expected) / np.sqrt(expected + 25)).max() < 4.5
    assert chances @ wins == pytest.approx(solved.advantage.values[often], abs=1e-12)
    assert chances @ wins**2 - (chances @ wins) ** 2 == pytest.approx(solved.variance.values[often], abs=1e-12)


@pytest.mark.parametrize(
    ("system", "betting", "insurance", "playing"), [("Hi-Lo", 0.97, 0.76, 0.51), ("Hi-Opt I", 0.88, 0.85, 0.61)]
)
def test_published_correlations(system, betting, insurance, playing):
    """For one deck, as Griffin's The Theory of Blackjack has them."""
    outputs = ["betting_correlation", "insurance_correlation", "playing_efficiency"]
    solved = cutcard.solve("counting", rules="1D NDAS SPL0", system=system, cards_dealt=36, outputs=outputs)
    assert [solved[name].item() for name in outputs] == pytest.approx([betting, insurance, playing], abs=0.02)


def test_playing_efficiency_lets_an_unchecked_natural_take_a_late_surrender():
    case = complete_case("counting", {"rules": "1D ENHC LS SPL0", "cards_dealt": 1})
    removals = Removals(Setting(case, 1, NumpyKernels()), solver_for(select_backend("cpu")))
    # With T,6 against an ace, surrender is one of the two best plays. Of the 49 unseen cards, 15 make a natural.
    hit, stand = (cutcard.hand_values("T,6", "A", rules="1D ENHC SPL0")[action] for action in ("hit", "stand"))
    surrender, chance = -0.5 * 34 / 49 - 15 / 49, 2 * 16 * 4 * 4 / (52 * 51 * 50)
    second, best = sorted([hit, stand, surrender])[1:]
    assert np.abs(removals._gains[0] - (second - best) * chance).min() < 1e-15
