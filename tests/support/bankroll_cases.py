"""Seeded bankroll cases, and solving them with their results on request."""

import numpy as np

from cutcard.solver.bankroll.results import RESULTS
from tests.support.solving import solve_cases

PLAIN = [result.name for result in RESULTS if not result.on_request]
EVERYTHING = [*PLAIN, "policy", "distribution", "quantiles"]


def small_cases(seed, count, most_cards=6, **fixed):
    """Whole chips unless `fixed` says otherwise; small enough for a brute force."""
    rng = np.random.default_rng(seed)

    def pick(*values):
        return values[rng.integers(len(values))]

    cases = []
    for _ in range(count):
        cards = int(rng.integers(most_cards // 2, most_cards + 1))
        red = int(rng.binomial(cards, 0.5))
        case = {
            "red": red,
            "black": cards - red,
            "cut": pick(0, 0, 0, 1, 2),
            "payout": pick(1, 1, 0.95, 0.5, 1.15, 1.5),
        }
        case |= {"bankroll": int(rng.integers(13)), "objective": pick("mean", "worst_case", "log"), "chips": True}
        if fixed.get("chips", True):
            least = pick(1, 1, 2, 3)
            case |= {"min_bet": least, "max_bet": least + int(rng.integers(7)), "target": int(rng.integers(1, 30))}
            case["objective"] = pick("mean", "worst_case", "log", "target")
        if fixed.get("play") == "kelly":
            case["kelly_fraction"] = pick(1, 0.5, 0.3, 2)
        if fixed.get("play") == "flat":
            case["flat_bet"] = pick(case["min_bet"], case["max_bet"])
        cases.append(case | fixed)
    return cases


def solve_bankroll(cases, backend="cpu", outputs=PLAIN):
    return solve_cases(cases, backend, outputs, game="bankroll")


def assert_same(got, expected, tolerance=1e-12):
    """Numbers to a tolerance relative to their size or to 1; stakes exactly."""
    for name, values in expected.items():
        pairs = [(got[name], values)]
        if values.dtype == object:
            pairs = [(ours[key], theirs[key]) for ours, theirs in zip(got[name], values, strict=True) for key in theirs]
        for ours, theirs in pairs:
            np.testing.assert_allclose(ours, theirs, tolerance, tolerance, err_msg=name, strict=True)
