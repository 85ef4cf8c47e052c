"""Every benchmark on the GPU beside the CPU, with no peer. `.ci/gpu` runs this once the kernels have passed."""

import argparse
import statistics
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import tomli_w

import cutcard
from benchmarks import bankroll, blackjack, poker, trip
from benchmarks.timing import ratios, seconds_of, spread, time_cutcard
from cutcard.solver.core.backends import select_backend

# Seconds, given a back end and its threads.
Timer = Callable[[str, int], float]


def whole_process(job: Path, backend: str, threads: int) -> float:
    return time_cutcard(job, job.with_suffix(".h5"), backend, threads).seconds


def bankroll_case(backend: str, threads: int) -> float:
    solve = partial(cutcard.solve, "bankroll", backend=backend, threads=threads, **bankroll.CASE)
    return statistics.median(seconds_of(solve) for _ in range(100))


def poker_spot(case: dict[str, Any], backend: str, threads: int) -> float:
    return poker.timed_solve(case, backend, threads)[0]


def timers(folder: Path) -> dict[str, Timer]:
    fixed, shoes, rules = (blackjack.write_job(name, folder) for name in ("fixed", "shoes", "rules"))
    sweep = folder / "sweep.toml"
    sweep.write_text(tomli_w.dumps({"game": "bankroll", "sweep": bankroll.SWEEP}))
    trips = folder / "trips.toml"
    trips.write_text(tomli_w.dumps(trip.sweep_job(folder)))
    spots = zip(("river", "turn", "flop"), poker.benchmark_cases(), strict=True)
    return {
        "blackjack, 300,000 shoes under a chart, whole process": partial(whole_process, fixed),
        "blackjack, 2,000 shoes, whole process": partial(whole_process, shoes),
        "blackjack, 6,912 rule sets, whole process": partial(whole_process, rules),
        "bankroll, one case, warm": bankroll_case,
        "bankroll, 10,000 cases, whole process": partial(whole_process, sweep),
        "trip, 140 cases of three states, whole process": partial(whole_process, trips),
        **{f"poker, the {street}, warm": partial(poker_spot, case) for street, case in spots},
    }


def shoes_per_second(backend: str, count: int, folder: Path) -> float:
    """A GPU needs far more than 2,000 shoes to show its rate."""
    shoes = {"count": count, "cards_left": {"from": 104, "to": 312}}
    job = {"game": "blackjack", "outputs": blackjack.OUTPUTS, "shoes": shoes}
    return count / cutcard.run(job, folder / "many.h5", backend=backend).seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", default="cuda", choices=["cuda", "cpu"], help="to set beside one CPU thread")
    parser.add_argument("--shoes", type=int, default=200_000, help="for the rate of a long run")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    try:
        cpu, other = select_backend("cpu", 1), select_backend(options.backend)
    except cutcard.BackendError as error:
        raise SystemExit(str(error)) from None
    for backend in (cpu, other):  # compiles
        cutcard.solve("blackjack", backend=backend.name)
        bankroll_case(backend.name, 1)
        cutcard.solve("trip", backend=backend.name)
        poker_spot(poker.benchmark_cases()[0], backend.name, 1)

    print(f"cutcard {cutcard.__version__}; median (least to greatest) of {options.repeats}\n")
    print(
        f"| work | {cpu.device}, 1 thread | {other.device}, {other.threads} threads | times faster |\n|---|---|---|---|"
    )
    with tempfile.TemporaryDirectory() as folder:
        for label, timer in timers(Path(folder)).items():
            runs = [[timer(each.name, each.threads) for each in (cpu, other)] for _ in range(options.repeats)]
            slow, fast = zip(*runs, strict=True)
            print(
                f"| {label} | {spread(slow, ' s', 4)} | {spread(fast, ' s', 4)} | {spread(ratios(slow, fast), '', 1)} |"
            )
        rates = [shoes_per_second(other.name, options.shoes, Path(folder)) for _ in range(options.repeats)]
    print(f"\n{options.shoes:,} random six-deck shoes on the {other.device}: {spread(rates, ' a second', 0)}")


if __name__ == "__main__":
    main()
