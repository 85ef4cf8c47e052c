"""The net win's distribution and variance."""

import numpy as np
import pytest
from scipy import stats

import cutcard
from tests.support import dealing
from tests.support.references import DATA
from tests.support.solving import assert_agree, random_shoe, solve_cases

CHART = str(DATA / "chart.csv")
NET_WINS = ["round_ev", "chart", "net_win_prob", "round_variance"]


@pytest.mark.parametrize(
    ("shoe", "rules"),
    [
        ([3, 0, 0, 0, 0, 3, 0, 4, 0, 8], {"max_hands": 2, "surrender": "late", "blackjack_pays": 1.2}),
        ([3, 0, 0, 2, 0, 0, 4, 0, 0, 9], {"max_hands": 2, "hole_card": "enhc", "split_aces": "hit", "charlie": 5}),
        ([2, 0, 0, 0, 3, 0, 0, 2, 2, 9], {"surrender": "early", "hit_soft_17": True, "double_after_split": False}),
    ],
)
def test_net_wins_against_every_deal(shoe, rules):
    result = cutcard.solve("blackjack", shoe=shoe, strategy=CHART, outputs=NET_WINS, **rules)
    expected = dealing.every_deal(shoe, dealing.chart_of(result), **rules)
    assert result.net_win_exact
    assert result.net_win_prob.values == pytest.approx([expected[net] for net in result.net_win.values], abs=1e-13)
    assert result.round_ev.item() == pytest.approx(sum(net * chance for net, chance in expected.items()), abs=1e-13)


def test_estimated_resplits_against_every_deal():
    shoe = [1, 0, 0, 0, 0, 3, 0, 5, 0, 14]
    result = cutcard.solve("blackjack", shoe=shoe, strategy=CHART, outputs=NET_WINS)
    expected = dealing.every_deal(shoe, dealing.chart_of(result))
    assert not result.net_win_exact
    assert result.net_win_prob.sum() == pytest.approx(1, abs=1e-13)
    assert result.round_ev.item() == pytest.approx(sum(net * chance for net, chance in expected.items()), abs=1e-13)
    assert result.net_win_prob.values == pytest.approx([expected[net] for net in result.net_win.values], abs=2e-3)


def test_the_mean_of_an_optimal_distribution(tmp_path):
    job = {
        "game": "blackjack",
        "outputs": NET_WINS,
        "case": [{"rules": "1D SPL1 ES CDP1 6:5"}, {"rules": "1D SPL0 ENHC"}],
    }
    with cutcard.load(cutcard.run(job, tmp_path / "out.h5").path) as tables:
        assert tables.net_win.values.tolist() == [-4, -3, -2, -1, -0.5, 0, 1, 1.2, 1.5, 2, 3, 4]
        assert (tables.net_win_prob @ tables.net_win).values == pytest.approx(tables.round_ev.values, abs=1e-13)


def test_a_simulation_agrees_with_a_chart():
    rules = {"hit_soft_17": True, "surrender": "late", "resplit_aces": True}
    result = cutcard.solve("blackjack", decks=2, remove="T,T,9", strategy=CHART, outputs=NET_WINS, **rules)
    nets = np.array(dealing.simulate(result.shoe.values, dealing.chart_of(result), 1_000_000, 0, **rules))
    assert abs(nets.mean() - result.round_ev) < 4 * stats.sem(nets)
    assert abs(nets.var() - result.round_variance) < 4 * stats.sem((nets - nets.mean()) ** 2)


@pytest.mark.parametrize(
    ("shoe", "rules"),
    [
        ([1, 0, 0, 0, 0, 3, 0, 5, 0, 14], {}),
        ([5, 0, 0, 0, 0, 0, 0, 0, 4, 12], {"resplit_aces": True, "hole_card": "enhc", "surrender": "late"}),
        ([0, 0, 0, 0, 0, 0, 0, 6, 1, 17], {"max_hands": 6}),
        ([1, 0, 2, 0, 0, 0, 0, 4, 0, 15], {"max_hands": 3, "hole_card": "enhc", "hit_soft_17": True}),
    ],
)
def test_the_variance_with_resplits_against_every_deal(shoe, rules):
    result = cutcard.solve("blackjack", shoe=shoe, strategy=CHART, outputs=NET_WINS, **rules)
    nets, chances = np.transpose(list(dealing.every_deal(shoe, dealing.chart_of(result), **rules).items()))
    assert not result.net_win_exact
    assert result.round_variance.item() == pytest.approx(chances @ nets**2 - (chances @ nets) ** 2, abs=1e-12)


def test_back_ends_agree(cuda):
    shoe = np.array(random_shoe(np.random.default_rng(0), 150)) * [1, 0, 0, 0, 1, 1, 0, 1, 1, 1]
    cases = [{"shoe": shoe.tolist(), "hole_card": "enhc", "split_strategy": each} for each in ("cdz-", "cdp1")]
    expected = solve_cases(cases, "numpy", ["net_win_prob", "round_variance"])
    for backend in ("cpu", cuda):
        assert_agree(solve_cases(cases, backend, list(expected)), expected)
