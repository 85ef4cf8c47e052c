"""Time one bankroll case beside QuantEcon, and a sweep. docs/performance.md has the method."""

import argparse
import statistics
import tempfile
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w

import cutcard
from benchmarks.timing import ratios, seconds_of, spread, time_cutcard

CASE: dict[str, Any] = {
    **{"red": 26, "black": 26, "bankroll": 100, "chips": True},
    **{"min_bet": 5, "max_bet": 25, "objective": "target", "target": 200},
}
# No two of these cases share a table.
SWEEP = {
    "chips": True,
    "objective": "target",
    "min_bet": [1, 2, 5, 10],
    "max_bet": [15, 20, 25, 50, 100],
    "payout": [0.9, 0.95, 1.0, 1.15, 1.5],
    "cut": {"from": 0, "to": 18, "step": 2},
    "target": {"from": 120, "to": 300, "step": 20},
}
# About as long as the peer takes, so that both meet the same slow spells.
_SOLVES_PER_REPEAT = 2000


def peer_problem() -> tuple[Any, np.ndarray, int]:
    """CASE as a sparse DiscreteDP, its final values, and its first state. A state is (red, black, capped wealth)."""
    from quantecon.markov import DiscreteDP
    from scipy.sparse import csr_matrix

    shape = (CASE["red"] + 1, CASE["black"] + 1, CASE["target"] + 1)
    stakes = np.arange(CASE["min_bet"], CASE["max_bet"] + 1)
    moves = np.concatenate([[0], stakes, -stakes])
    red, black, wealth, action = np.indices((*shape, len(moves))).reshape(4, -1)
    legal = (action == 0) | ((np.abs(moves[action]) <= wealth) & (red + black > 0) & (wealth < CASE["target"]))
    red, black, wealth, action = red[legal], black[legal], wealth[legal], action[legal]

    red_chance = np.where(red + black > 0, red / np.maximum(red + black, 1), 1)
    after_red = np.ravel_multi_index((red - 1, black, wealth + moves[action]), shape, mode="clip")
    after_black = np.ravel_multi_index((red, black - 1, wealth - moves[action]), shape, mode="clip")
    places = np.tile(np.arange(len(action)), 2), np.concatenate([after_red, after_black])
    chances = csr_matrix((np.concatenate([red_chance, 1 - red_chance]), places), (len(action), np.prod(shape)))
    chances.eliminate_zeros()
    states = np.ravel_multi_index((red, black, wealth), shape)
    with warnings.catch_warnings(action="ignore"):  # without a discount, it warns that the horizon must be finite
        problem = DiscreteDP(np.zeros(len(action)), chances, 1, states, action)
    finals = np.indices(shape)[2].ravel() >= CASE["target"]
    first = np.ravel_multi_index((CASE["red"], CASE["black"], CASE["bankroll"]), shape)
    return problem, finals.astype(float), int(first)


def measure_case(options: argparse.Namespace) -> None:
    def solve() -> Any:
        return cutcard.solve("bankroll", backend=options.backend, threads=1, **CASE)

    answer = solve()
    print(f"cutcard {cutcard.__version__}, {options.backend} back end, {answer.attrs['device']}")
    if options.peer:
        from quantecon.markov import backward_induction

        problem, finals, first = peer_problem()
        backward_induction(problem, 1, finals)  # compiles it
    ours, theirs = [], []
    for _ in range(options.repeats):
        ours.append(statistics.median(seconds_of(solve) for _ in range(_SOLVES_PER_REPEAT)))
        if options.peer:
            started = time.perf_counter()
            values, _ = backward_induction(problem, CASE["red"] + CASE["black"], finals)
            theirs.append(time.perf_counter() - started)

    print(f"\none case; median (least to greatest) of {options.repeats}")
    print(f"  warm cutcard.solve, 1 thread: {spread([1000 * seconds for seconds in ours], ' ms')}")
    if options.peer:
        print(f"  QuantEcon's backward_induction, set-up left out: {spread(theirs, ' s')}")
        print(f"  ratio: {spread(ratios(theirs, ours), 'x', 0)}")
        print(f"  difference in value: {abs(values[0, first] - answer.value.item()):.1e}")


def measure_sweep(options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder:
        job, output = Path(folder, "sweep.toml"), Path(folder, "sweep.h5")
        job.write_text(tomli_w.dumps({"game": "bankroll", "sweep": SWEEP}))
        timings = {
            threads: [time_cutcard(job, output, options.backend, threads) for _ in range(options.repeats)]
            for threads in (1, options.threads)
        }
        with cutcard.load(output) as tables:
            cases = tables.sizes["case"]
    print(f"\nsweep of {cases:,} cases, whole process")
    for threads, runs in timings.items():
        rates, peak = [cases / run.seconds for run in runs], max(run.peak_megabytes for run in runs)
        print(f"  threads = {threads}: {spread(rates, ' cases a second', 0)}, peak memory {peak:,.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", action="store_true", help="also time QuantEcon, which must be installed")
    parser.add_argument("--backend", default="cpu", choices=["cuda", "cpu", "numpy"])
    parser.add_argument("--threads", type=int, default=2, help="to compare with one thread")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    # The sweep is first, because a child's peak memory starts from its parent's, which the peer raises.
    measure_sweep(options)
    measure_case(options)


if __name__ == "__main__":
    main()
