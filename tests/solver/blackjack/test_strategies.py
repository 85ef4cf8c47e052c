"""Fixed strategies, depleted shoes, and the results on request."""

import numpy as np
import pytest
from scipy import stats

import cutcard
from cutcard.jobs.spec.job_file import job_from_dict
from cutcard.solver.blackjack.inputs.random_shoes import read_shoes
from cutcard.solver.blackjack.strategy import charts
from tests.cutcard.test_results import command
from tests.support.references import DATA
from tests.support.solving import assert_agree, random_rules, random_shoe, solve_cases

CHART = str(DATA / "chart.csv")


def saved(chart, path):
    rows = [
        f'"{row}",' + ",".join(charts.CODES[code] for code in codes)
        for row, codes in zip(charts.ROWS, chart, strict=True)
    ]
    path.write_text("\n".join([",A,2,3,4,5,6,7,8,9,T", *rows]))
    return str(path)


@pytest.mark.parametrize(("decks", "published"), [(1, 0.013), (2, 0.328), (4, 0.480), (6, 0.530), (8, 0.555)])
def test_published_house_edges(decks, published, tmp_path):
    """Published charts hit a 16 of three or more cards against a ten. Standing on it is better."""
    best = cutcard.solve("blackjack", decks=decks, rules="H17 DAS LS SPL3", strategy="total")
    chart, cell = best.chart.values.copy(), (charts.ROWS.index("hard 16"), 9)
    assert charts.CODES[chart[cell]] == "Rs"
    chart[cell] = charts.CODES.index("Rh")
    usual = cutcard.solve(
        "blackjack", decks=decks, rules="H17 DAS LS SPL3", strategy=saved(chart, tmp_path / "usual.csv")
    )
    assert -100 * usual.round_ev.item() == pytest.approx(published, abs=0.003)
    assert best.round_ev > usual.round_ev


@pytest.mark.parametrize(
    ("rules", "changes"),
    [
        ("1D H17 DAS LS RSA", 30),
        ("2D ENHC D9 NDAS ES10 HSA 5CC SPL2", 30),
        ("1D SPL0", 30),
        ("2D SP21 RD1 NDAS ENHC SPL2", 12),
        ("2D FREEBET SPL2", 16),
    ],
)
def test_no_single_change_improves_the_best_chart(rules, changes, tmp_path):
    best, rng, cases = cutcard.solve("blackjack", rules=rules, strategy="total"), np.random.default_rng(0), []
    for index in range(changes):
        changed, name = best.copy(deep=True), "variant_chart" if index % 2 and best.variant_chart.max() > 0 else "chart"
        row, upcard = rng.choice(np.flatnonzero(best[name].values[:, 0] >= 0)), rng.integers(10)
        is_pair = name == "chart" and row >= charts.FIRST_PAIR_ROW
        changed[name][row, upcard] = rng.choice(
            np.flatnonzero((~charts.PAIR_ONLY | is_pair) & (np.array(charts.CODES) != "H"))
        )
        cutcard.save_chart(changed, tmp_path / f"{index}.csv")
        cases.append({"rules": rules, "strategy": str(tmp_path / f"{index}.csv")})
    losses = best.round_ev.item() - solve_cases(cases, outputs=["round_ev"])["round_ev"]
    assert losses.min() > -1e-15
    for case, loss in list(zip(cases, losses, strict=True))[: changes // 7]:
        assert sum(each.cost for each in cutcard.chart_departures(**case)) == pytest.approx(loss, abs=1e-14)


def test_the_full_shoe_strategy_is_optimal_on_the_full_shoe():
    rng = np.random.default_rng(1)
    cases = [{"decks": 1 + index % 2} | random_rules(rng) for index in range(8)]
    assert_agree(solve_cases([case | {"strategy": "full_shoe"} for case in cases]), solve_cases(cases))


@pytest.mark.parametrize("strategy", ["total", "full_shoe", CHART])
def test_a_shoe_is_worth_the_mean_of_its_removals(strategy):
    rng = np.random.default_rng(2)
    rules = [
        random_rules(rng) | {"split_method": "exact", "hit_soft_17": True, "max_hands": hands} for hands in (2, 4, 3)
    ]
    shoes = np.array([random_shoe(rng, 90) for _ in rules])
    given = [
        each | {"shoe": shoe, "strategy": strategy} | ({} if strategy == CHART else {"decks": 6})
        for each, shoe in zip(rules, shoes, strict=True)
    ]
    results = solve_cases(given, outputs=["round_ev", "removal_effect"])
    assert np.abs(results["removal_effect"]).max() > 1e-3
    assert np.average(results["removal_effect"], axis=1, weights=shoes) == pytest.approx(0, abs=1e-12)
    freely = solve_cases(
        [each | {"shoe": shoe, "split_strategy": "cdp1"} for each, shoe in zip(rules, shoes, strict=True)]
    )
    assert (results["round_ev"] < freely["round_ev"]).all()


def test_back_ends_follow_the_same_strategies(cuda):
    shoe = {"decks": 2, "remove": "5,5,5,T,A", "max_hands": 3}
    cases = [shoe | {"strategy": strategy} for strategy in ("total", CHART, "optimal")]
    cases += [shoe | {"strategy": "full_shoe", "split_strategy": each} for each in ("cdz-", "cdp1", "cdp")]
    expected = solve_cases(cases, "numpy")
    for backend in ("cpu", cuda):
        assert_agree(solve_cases(cases, backend), expected)
    assert_agree(solve_cases(cases[:2], outputs=["round_ev"]), {"round_ev": solve_cases(cases[:2])["round_ev"]}, 0)


def test_removal_and_insurance():
    full = cutcard.solve("blackjack", decks=1, outputs=["round_ev", "removal_effect", "insurance_ev"])
    less = cutcard.solve("blackjack", decks=1, remove=5, outputs=["round_ev", "insurance_ev"])
    assert less.shoe.values.tolist() == [4, 4, 4, 4, 3, 4, 4, 4, 4, 16]
    assert full.removal_effect.sel(rank="5") == less.round_ev - full.round_ev
    assert (full.insurance_ev, less.insurance_ev) == pytest.approx(((2 * 16 - 35) / 51, (2 * 16 - 34) / 50))


def test_a_users_chart_lists_its_departures():
    lines = command("blackjack", "6D H17 DAS LS", "--strategy", CHART).splitlines()
    assert lines[-3] == "Cells that depart from the best chart: 1."
    assert lines[-1].split()[:5] == ["hard", "16", "T", "Rh", "Rs"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("12,H,H", "12,H,", "line 6: 12 against 3 is empty"),
        ("12,H,H", "12,H,X", "12 against 3 is 'X'"),
        ("12,H,H", "12,P,H", "only a pair"),
        ("13-14", "13", "no row for hard 14"),
        ("13-14", "12-14", "an earlier row"),
        ("13-14", "teens", "'teens' is no row"),
    ],
)
def test_a_wrong_chart(tmp_path, old, new, message):
    (tmp_path / "mine.csv").write_text((DATA / "chart.csv").read_text().replace(old, new))
    with pytest.raises(cutcard.InputError, match=f"mine.csv.*{message}"):
        cutcard.solve("blackjack", strategy=tmp_path / "mine.csv")


def test_an_edited_chart_is_another_job(tmp_path):
    def fingerprint(code):
        (tmp_path / "mine.csv").write_text((DATA / "chart.csv").read_text().replace("12,H", f"12,{code}"))
        return job_from_dict({"game": "blackjack", "sweep": {"strategy": ["total", tmp_path / "mine.csv"]}}).fingerprint

    assert fingerprint("H") == fingerprint("h") != fingerprint("S")


def drawn(shoes, indices, deck="standard"):
    return shoes.columns(indices, {"deck": np.full(len(indices), deck)})["shoe"]


def test_random_spanish_shoes():
    shoes = drawn(read_shoes({"count": 20_000, "decks": 2, "cards_left": 30}), np.arange(20_000), "spanish")
    assert shoes.mean(axis=0) == pytest.approx(stats.multivariate_hypergeom([8] * 9 + [24], 30).mean(), abs=0.06)


def test_random_shoes_are_fair_and_depend_only_on_seed_and_index(monkeypatch):
    table = {"count": 40_000, "decks": 2, "cards_left": {"from": 30, "to": 50, "step": 20}, "seed": 7}
    shoes = drawn(read_shoes(table), np.arange(40_000))
    assert (drawn(read_shoes(table | {"count": 10}), np.array([9, 3])) == shoes[[9, 3]]).all()
    assert (drawn(read_shoes(table | {"seed": 8}), np.arange(9)) != shoes[:9]).any()
    monkeypatch.setattr("cutcard.solver.blackjack.inputs.random_shoes._DECKS_TABULATED", 0)
    assert (drawn(read_shoes(table), np.arange(500)) == shoes[:500]).all()
    assert stats.chisquare(np.unique(shoes.sum(axis=1), return_counts=True)[1]).pvalue > 1e-3
    small = shoes[shoes.sum(axis=1) == 30]
    law = stats.multivariate_hypergeom([8] * 9 + [32], 30)
    assert small.mean(axis=0) == pytest.approx(law.mean(), abs=0.06)
    assert np.cov(small.T) == pytest.approx(law.cov(), abs=0.15)


@pytest.mark.parametrize(
    ("job", "message"),
    [
        ({"shoes": {"count": 5}}, "needs count, and one of penetration and cards_left"),
        ({"shoes": {"count": 5, "cards_left": 313}}, "from 1 to 312"),
        ({"shoes": {"count": 5, "cards_left": 99}, "sweep": {"rules": "2D"}}, "has decks = 6, and the job gives 2"),
        ({"shoes": {"count": 10**9, "cards_left": 99}}, "limit is 100,000,000"),
        ({"sweep": {"decks": 1, "remove": ["5", "5,5,5,5,5"]}}, "more cards than"),
        ({"case": [{"decks": 1, "shoe": [5] * 10, "strategy": "total"}]}, "more of a rank"),
    ],
)
def test_wrong_shoes(job, message):
    with pytest.raises(cutcard.InputError, match=message):
        list(job_from_dict({"game": "blackjack"} | job).chunks())


def test_counting(tmp_path):
    shoes = {"count": 300, "decks": 2, "cards_left": {"from": 52, "to": 104}, "seed": 1}
    job = {
        "game": "blackjack",
        "outputs": ["round_ev"],
        "shoes": shoes,
        "sweep": {"strategy": ["full_shoe", "optimal"]},
    }
    path = cutcard.run(job, tmp_path / "out.h5").path
    tables = cutcard.load(path).isel(case=slice(0, None, 2))
    table, shoes = cutcard.count_table(tables), tables.shoe.values
    seen = np.array([8] * 9 + [32]) - shoes
    counts = 52 * (seen[:, 1:6].sum(axis=1) - seen[:, 0] - seen[:, 9]) // shoes.sum(axis=1)
    values = tables.round_ev.values[counts == 1]
    assert table.loc[1, ["shoes", "advantage", "advantage_se"]].tolist() == pytest.approx(
        [len(values), values.mean(), stats.sem(values)]
    )
    assert 0.004 < np.polyfit(table.index, table.advantage, 1, w=table.shoes)[0] < 0.006
    assert "differ in strategy" in command("count", path, status=2)
    assert "betting correlation 0.9" in command("count", path, "--system", "ko", "--where", "strategy=optimal")
    command("plot", path, "-o", tmp_path / "count.png", "--kind", "count", "--where", "strategy=optimal")


@pytest.mark.parametrize(
    ("system", "published"), [("Hi-Lo", 0.97), ("KO", 0.98), ("hi opt 2", 0.91), ("-1,1,1,2,2,2,1,0,0,-2", 0.96)]
)
def test_betting_correlations(system, published):
    assert cutcard.betting_correlation(system, decks=1, double_after_split=False) == pytest.approx(published, abs=0.01)
