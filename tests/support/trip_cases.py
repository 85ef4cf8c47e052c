"""Seeded trips that are small enough for a brute force, and solving them."""

from fractions import Fraction

import numpy as np

from cutcard.solver.trip.results import RESULTS
from tests.support.solving import solve_cases

PLAIN = [result.name for result in RESULTS]
EVERYTHING = [*PLAIN, "policy", "value_function", "distribution"]
_OUTCOMES = ("1 -1", "1 0 -1", "-2 -1 1 3/2", "23/20 -1", "4/3 -1/2 0", "3 -1", "1 2", "-1 -1/3")


def small_trips(seed, count, folder, most_rounds=4, **fixed):
    """Pairs of a case and its states, as the oracle takes them. Their tables are written into the folder."""
    rng = np.random.default_rng(seed)

    def pick(*values):
        return values[rng.integers(len(values))]

    def shares(parts, least):
        """Tenths or twelfths, so that there are exact ties."""
        whole = pick(10, 12)
        return [
            Fraction(int(each) + least, whole) for each in rng.multinomial(whole - least * parts, [1 / parts] * parts)
        ]

    trips = []
    for index in range(count):
        outcomes = [Fraction(each) for each in fixed.get("outcomes", pick(*_OUTCOMES)).split()]
        states = {
            name: (frequency, dict(zip(outcomes, shares(len(outcomes), 0), strict=True)), Fraction(pick(0, 2, 3, 7), 2))
            for name, frequency in zip("abcd", shares(pick(1, 1, 2, 3, 4), 1), strict=False)
        }
        rows = [
            f"{name},{frequency},{outcome},{chance},{ramp}\n"
            for name, (frequency, chances, ramp) in states.items()
            for outcome, chance in chances.items()
        ]
        (path := folder / f"{seed}_{index}.csv").write_text("".join(["state,frequency,outcome,chance,bet\n", *rows]))
        least, step = pick(1, 1, 2, 4), pick(1, 1, 2, 4)
        case = {"table": str(path), "rounds": int(rng.integers(most_rounds + 1)), "bankroll": int(rng.integers(25))}
        case |= {"min_bet": least, "bet_step": step, "max_bet": least + int(rng.integers(10)), "floor": pick(0, 0, 3)}
        case |= {"may_pass": pick(True, True, False), "objective": pick("mean", "log", "crra", "target")}
        case |= {"risk_aversion": pick(0.5, 2, 3), "target": int(rng.integers(1, 40)), "cap": pick(np.inf, 19, 30)}
        case |= pick({}, {}, {"cover": 0.5}, {"cover": 2.5}) | {
            "play": pick("optimal", "optimal", "flat", "kelly", "ramp")
        }
        case |= {
            "flat_bet": least + step * pick(0, (case["max_bet"] - least) // step),
            "kelly_fraction": pick(1, 0.5, 2),
        }
        trips.append((case | {key: value for key, value in fixed.items() if key != "outcomes"}, states))
    return trips


def solve_trips(cases, backend="cpu", outputs=PLAIN):
    return solve_cases(cases, backend, outputs, game="trip")
