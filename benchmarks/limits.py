"""How near each CPU kernel is to this machine's arithmetic and memory. docs/performance.md has the method."""

import argparse
import json
import re
import timeit
from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from benchmarks.bankroll import CASE
from benchmarks.poker import SPOTS
from jobs.job_file import job_from_dict, one_case_job
from solver.bankroll import cpu_kernels as bankroll_kernels
from solver.bankroll.cpu_values import fill_values
from solver.bankroll.rules import groups
from solver.bankroll.table_plan import plan_table, shape_of
from solver.blackjack.cpu_kernels import CpuKernels
from solver.blackjack.cpu_loops import solve_family
from solver.blackjack.stages import Stages
from solver.lanes import LANES, load_at, multiply_add, splat, store_at
from solver.poker.cfr import training_steps
from solver.poker.cpu_kernels import CpuTables
from solver.poker.cpu_loops import run_visits
from solver.poker.memory import table_bytes
from solver.poker.spot import Plan, spots_of

# docs/architecture.md says where these come from.
_MULTIPLY_ADDS_PER_SHOE = 22e6
# In an iteration, regrets are read twice and written once, and sums are read and written once.
_TRAFFIC_OVER_TABLES = 2.5
_TURNS, _CHAINS = 10**7, 6


@numba.njit
def _multiply_adds(lanes: np.ndarray) -> None:
    """Few enough chains to stay in AVX2's registers, and enough to hide most of the latency."""
    factor = load_at(lanes, 0)
    a, b, c, d, e, f = splat(1.0), splat(2.0), splat(3.0), splat(4.0), splat(5.0), splat(6.0)
    for _ in range(_TURNS):
        a, b, c = multiply_add(a, factor, factor), multiply_add(b, factor, factor), multiply_add(c, factor, factor)
        d, e, f = multiply_add(d, factor, factor), multiply_add(e, factor, factor), multiply_add(f, factor, factor)
    store_at(lanes, LANES, a + b + c + d + e + f)


def best_seconds(work: Callable[[], object], repeats: int = 7) -> float:
    work()
    return min(timeit.repeat(work, number=1, repeat=repeats))


def vector_share(kernel: Any) -> str:
    """Code from the disk cache cannot be inspected."""
    if kernel.stats.cache_hits:
        return "set NUMBA_CACHE_DIR to an empty folder to see its instructions"
    found = re.findall(r"\tv(?:add|sub|mul|div|max|f\w+)([ps])[sd]\t", kernel.inspect_asm(kernel.signatures[0]))
    return f"{found.count('p')} of its {len(found)} arithmetic instructions are packed"


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    peak = _TURNS * _CHAINS * LANES / best_seconds(lambda: _multiply_adds(np.full(2 * LANES, 0.5)))
    stream = np.ones(2**27, np.float32)
    bandwidth = 2 * stream.nbytes / best_seconds(lambda: np.negative(stream, out=stream))
    print(f"one thread: {peak / 1e9:.1f} G float64 multiply-adds a second, {bandwidth / 1e9:.1f} GB/s read and written")

    job = job_from_dict({"game": "blackjack", "shoes": {"count": 32, "cards_left": 300}})
    request = Stages(CpuKernels(), job.cases(np.arange(32))).whole_request()
    seconds = best_seconds(lambda: CpuKernels().hand_tables(request)) / 32
    share = _MULTIPLY_ADDS_PER_SHOE / seconds / peak
    print(f"blackjack: {1000 * seconds:.2f} ms a shoe, {share:.0%} of the arithmetic; {vector_share(solve_family)}")

    ((rules, _, starts),) = groups(one_case_job("bankroll", CASE, None).cases(np.arange(1)))
    table = plan_table(rules, starts, shape_of(rules, starts), keep=False)
    seconds = best_seconds(lambda: list(bankroll_kernels.CpuKernels(1).fill([table])), 200)
    # A bet is an addition and a comparison.
    share = 2 * table.moves / seconds / peak
    print(f"bankroll: {1000 * seconds:.2f} ms for {table.moves:,} bets, {share:.0%} of it; {vector_share(fill_values)}")

    flop = json.loads(SPOTS.read_text().splitlines()[-1])["case"]
    plan = Plan(next(spots_of(one_case_job("poker", flop, None).cases(np.arange(1)))))
    tables, traffic = CpuTables(plan, 1, None), _TRAFFIC_OVER_TABLES * table_bytes(plan)
    seconds = best_seconds(lambda: tables.run(training_steps(9, 10), [0]))
    share = traffic / seconds / bandwidth
    print(f"poker: {1000 * seconds:.0f} ms for {traffic / 1e9:.2f} GB, {share:.0%} of it; {vector_share(run_visits)}")


if __name__ == "__main__":
    main()
