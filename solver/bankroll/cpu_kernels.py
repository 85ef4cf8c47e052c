"""The table on the CPU. A small one is three calls; the states of a large one are spread over threads."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np

from gpu_kernels.bankroll_layout import MOVE, PAD
from solver.bankroll.cpu_moments import fill_moments, follow_play
from solver.bankroll.cpu_rows import Work
from solver.bankroll.cpu_values import fill_values
from solver.bankroll.lattice import orders
from solver.bankroll.table_plan import Table
from solver.cancel import check_stop
from solver.lanes import LANES

# About a millisecond for each layer of one deck: enough to pay for waking the threads, and to let Ctrl-C in between.
_LARGE_TABLE_MOVES = 3 * 10**8
# Following the play needs every move at once, at four bytes each. Past this, moments are filled at every wealth.
_MOST_MOVES_FOLLOWED = 10**7


@dataclass(frozen=True)
class CpuKernels:
    threads: int
    tables_per_batch = 16

    def fill(self, tables: Iterable[Table]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        return map(self._fill_table, tables)

    def _fill_table(self, table: Table) -> tuple[np.ndarray, np.ndarray]:
        followed = table.kept > 0 or table.layers[0]["first_kept"] <= _MOST_MOVES_FOLLOWED
        work, layers, row_size = _work(table, followed), len(table.layers), table.last_row.shape[1] + 2 * PAD
        spans = np.zeros(work.bets.shape, np.int64)

        def values(first_layer: int, end_layer: int, parts: int, part: int) -> None:
            scratch = np.empty((2, row_size)), np.empty(table.planes * LANES)
            fill_values(work, first_layer, end_layer, part, parts, *scratch)

        def moments(first_layer: int, end_layer: int, parts: int, part: int) -> None:
            fill_moments(work, first_layer, end_layer, part, parts, spans, np.empty(row_size))

        def sweep(*steps: Callable[[int, int, int, int], None]) -> None:
            table.start(work.rows, work.answers)
            if is_small:
                steps[0](1, layers, 1, 0)
                return
            with ThreadPoolExecutor(self.threads) as pool:
                for cards, step in product(range(1, layers), steps):
                    check_stop()
                    list(pool.map(partial(step, cards, cards + 1, self.threads), range(self.threads)))

        is_small = followed and table.moves < _LARGE_TABLE_MOVES
        if followed:
            sweep(values)
            follow_play(work, spans)
            sweep(moments)
        else:
            spans[..., 1] = table.layers["width"][:, None]
            sweep(values, moments)
        return work.answers, work.kept[: table.kept]


def _work(table: Table, every_move: bool) -> Work:
    """Without `every_move`, each layer's moves take the place of the last one's."""
    layers, kept = table.layers, table.layers[0]["first_kept"]
    if not every_move:
        layers, kept = layers.copy(), (layers["states"] * layers["width"]).max()
        layers["first_kept"] = 0
    return Work(
        *(layers, table.queries, table.first_query, table.winnings, table.winnings.astype(float)),
        *(table.min_bet, table.goal, table.margin, table.planes, orders()),
        rows=np.zeros(2 * table.layer_size),
        answers=np.zeros((len(table.queries), MOVE + 1)),
        bets=np.empty((len(layers), layers["states"].max(), 2), np.int64),
        kept=np.zeros(kept, np.int32) if table.kept else np.empty(kept, np.int32),
    )
