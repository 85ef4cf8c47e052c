"""Counting beside a compiled simulator that deals the same game: how long each takes, and whether they agree."""

import argparse
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w

import cutcard
from benchmarks.dealt_shoes import deal_solved
from benchmarks.timing import ratios, seconds_of, spread, time_cutcard

INDICES = str(Path(__file__).parents[1] / "tests" / "data" / "indices.csv")
CASE = {"rules": "6D S17 DAS LS", "indices": INDICES}
DEEPEST = {"cards_dealt": 260, "spread": 12}
SWEEP = {"cards_dealt": list(range(170, 261, 10)), "spread": list(range(2, 21, 2))}
# They give a SCORE to about 1%.
ROUNDS_FOR_A_SCORE = 2_000_000_000
CHECKED = [
    {"rules": "1D H17 NDAS", "cards_dealt": 30, "deck_estimate": 13, "spread": 4},
    {"rules": "2D H17 DAS", "cards_dealt": 70, "spread": 8},
    {"rules": "6D S17 DAS LS", "cards_dealt": 260, "spread": 12},
    {"rules": "8D S17 DAS LS", "cards_dealt": 364, "spread": 16},
]


def write_job(path: Path, sweep: dict[str, Any]) -> Path:
    path.write_text(tomli_w.dumps({"game": "counting", "sweep": CASE | sweep}))
    return path


def print_speed(rounds: int, runs: int) -> None:
    solved = cutcard.solve("counting", backend="cpu", **CASE, **DEEPEST)  # type: ignore[arg-type]
    deal_solved(solved, 1)  # compiles
    one, many, dealing = [], [], []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for _ in range(runs):
            one.append(time_cutcard(write_job(folder / "one.toml", DEEPEST), folder / "out.h5", "cpu", 1))
            many.append(time_cutcard(write_job(folder / "many.toml", SWEEP), folder / "out.h5", "cpu", 1))
            dealing.append(seconds_of(lambda: deal_solved(solved, rounds)) * ROUNDS_FOR_A_SCORE / rounds)
    ours, swept = [each.seconds for each in one], [each.seconds for each in many]
    print(f"one case, whole process: {spread(ours, ' s')}")
    print(f"two billion dealt rounds, timed on {rounds:,}: {spread(dealing, ' s', 0)}")
    print(f"times faster: {spread(ratios(dealing, ours), '', 1)}")
    print(f"ten penetrations by ten spreads, over the deepest one: {spread(ratios(swept, ours))}")
    print(f"peak memory: {max(each.peak_megabytes for each in one + many):,.0f} MB")


def print_systems() -> None:
    print("| system | no indices | `best` |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        job, output = Path(name, "job.toml"), Path(name, "out.h5")
        for system in ("Hi-Lo", "Zen", "Halves"):
            cases = (DEEPEST | {"system": system, "indices": indices} for indices in ("none", "best"))
            timings = [time_cutcard(write_job(job, case), output, "cpu", 1) for case in cases]
            print(f"| {system} | {' | '.join(f'{seconds:.0f} s, {peak:,.0f} MB' for seconds, peak in timings)} |")


def print_agreement(rounds: int) -> None:
    print("| game | SCORE | dealt | flat_ev, % | dealt | largest gap in a frequency |\n|---|---|---|---|---|---|")
    for case in CHECKED:
        solved = cutcard.solve("counting", indices=INDICES, **case)  # type: ignore[arg-type]
        dealt = deal_solved(solved, rounds)
        counted, advantage, variance = dealt.moments()
        (score, error), frequency = dealt.score(solved.bet.values), counted / counted.sum()
        flat = f"{100 * frequency @ advantage:.4f} ± {100 * np.sqrt(frequency @ variance / rounds):.4f}"
        gap = np.abs(frequency - solved.frequency.values).max()
        game = f"{case['rules']}, {case['cards_dealt']} dealt, spread {case['spread']}"
        ours = f"{solved.score.item():.2f}", f"{100 * solved.flat_ev.item():.4f}"
        print(f"| {game} | {ours[0]} | {score:.2f} ± {error:.2f} | {ours[1]} | {flat} | {gap:.5f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["speed", "systems", "agreement"])
    parser.add_argument("--rounds", type=int, default=ROUNDS_FOR_A_SCORE, help="to deal, each time")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    if options.part == "speed":
        print_speed(options.rounds, options.runs)
    elif options.part == "systems":
        print_systems()
    else:
        print_agreement(options.rounds)


if __name__ == "__main__":
    main()
