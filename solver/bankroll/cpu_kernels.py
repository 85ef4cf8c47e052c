"""The table on the CPU. A small one is a single call; the states of a large one are spread over threads."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np

from gpu_kernels.bankroll_layout import MOVE, PAD
from solver.bankroll.cpu_loops import Work, fill_states
from solver.bankroll.lattice import orders
from solver.bankroll.table_plan import Table
from solver.cancel import check_stop
from solver.lanes import LANES

# About a millisecond for each layer of one deck: enough to pay for waking the threads, and to let Ctrl-C in between.
_LARGE_TABLE_MOVES = 10**8


@dataclass(frozen=True)
class CpuKernels:
    threads: int
    tables_per_batch = 16

    def fill(self, tables: Iterable[Table]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        return map(self._fill_table, tables)

    def _fill_table(self, table: Table) -> tuple[np.ndarray, np.ndarray]:
        rows, answers = np.zeros(2 * table.layer_size), np.zeros((len(table.queries), MOVE + 1))
        table.start(rows, answers)
        work = Work(
            *(table.layers, table.queries, table.first_query, table.winnings, table.winnings.astype(float)),
            *(table.min_bet, table.goal, table.margin, table.planes),
            *(orders(), rows, answers, np.empty(table.kept, np.int32)),
        )

        def fill_part(first_layer: int, end_layer: int, parts: int, part: int) -> None:
            scratch = np.empty(table.last_row.shape[1] + PAD), np.empty(table.planes * LANES)
            fill_states(work, first_layer, end_layer, part, parts, *scratch)

        if table.moves < _LARGE_TABLE_MOVES:
            fill_part(1, len(table.layers), 1, 0)
        else:
            with ThreadPoolExecutor(self.threads) as pool:
                for cards in range(1, len(table.layers)):
                    check_stop()
                    list(pool.map(partial(fill_part, cards, cards + 1, self.threads), range(self.threads)))
        return answers, work.kept
