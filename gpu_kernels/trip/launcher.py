"""Launching a trip's kernels over a pack of tables, a round at a time and a bounded amount at once."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from cutcard.gpu_kernels.runtime.numba_device import ONE_AT_A_TIME, import_cuda, quiet_launches
from cutcard.gpu_kernels.trip import kernels

THREADS = 128
# A display's driver ends a launch after two seconds. This many multiply-adds take a tenth of that on a small graphics
# card. The host also waits, and so hears Ctrl-C, whenever this many are queued.
TERMS_PER_LAUNCH = 2 * 10**9
# What a launch counts as at least, so that many small ones are interrupted too.
_LEAST_TERMS = 10**6


class Packed(NamedTuple):
    """The tables' arrays end to end. Each header and query says where its parts start."""

    headers: np.ndarray
    queries: np.ndarray
    windows: np.ndarray
    shifts: np.ndarray
    frequency: np.ndarray
    chances: np.ndarray
    greatest: np.ndarray
    # The kernels write to these.
    row: np.ndarray
    answers: np.ndarray
    first_choices: np.ndarray
    finals: np.ndarray


class Held(NamedTuple):
    """The large arrays by round, state and place. They are made on the device, and stay there unless wanted."""

    choice_count: int
    choice_type: np.dtype
    # Those of simple plays, by where they start.
    given_choices: dict[int, np.ndarray]
    value_count: int
    wants_choices: bool
    wants_values: bool


class Filled(NamedTuple):
    answers: np.ndarray
    first_choices: np.ndarray
    # These are empty unless wanted.
    finals: np.ndarray
    choices: np.ndarray
    values: np.ndarray


class _Queue:
    """Launches on one stream."""

    def __init__(self, stream: Any, check_stop: Callable[[], None]) -> None:
        self.stream, self._check_stop, self._terms = stream, check_stop, 0

    def launch(self, kernel: Any, blocks: int, terms: int, *arguments: Any) -> None:
        self._terms += max(terms, _LEAST_TERMS)
        if self._terms > TERMS_PER_LAUNCH:
            self.stream.synchronize()
            self._check_stop()
            self._terms = terms
        with quiet_launches():
            kernel[blocks, THREADS, self.stream](*arguments)

    def upload(self, array: np.ndarray) -> Any:
        with quiet_launches():
            return import_cuda().to_device(array, stream=self.stream)

    def empty(self, size: int, dtype: Any = np.float64) -> Any:
        with quiet_launches():
            return import_cuda().device_array(max(size, 1), dtype, stream=self.stream)


def fill_tables(packed: Packed, held: Held, terms: np.ndarray, stream: Any, check_stop: Callable[[], None]) -> Filled:
    """`terms` is, by table, the multiply-adds that one thread of `choose` may make."""
    queue = _Queue(stream, check_stop)
    device = Packed(*(queue.upload(array) if array.size else array for array in packed))
    choices, values = queue.empty(held.choice_count, held.choice_type), queue.empty(held.value_count)
    with quiet_launches():
        if held.wants_choices:  # cells outside the windows are never written
            choices.copy_to_device(np.zeros(len(choices), held.choice_type), stream=stream)
        if held.wants_values:
            values.copy_to_device(np.zeros(len(values)), stream=stream)
        for at, given in held.given_choices.items():
            choices[at : at + given.size].copy_to_device(given.ravel().astype(held.choice_type), stream=stream)
    scratch = _backwards(queue, packed, device, terms, choices, values)
    if len(packed.finals):
        scratch += _forwards(queue, packed, device, choices)
    downloads = device.answers, device.first_choices, device.finals, choices, values
    wanted = True, True, len(packed.finals), held.wants_choices, held.wants_values
    filled = Filled(
        *(
            each.copy_to_host(stream=stream) if wants else np.empty(0)
            for each, wants in zip(downloads, wanted, strict=True)
        )
    )
    stream.synchronize()
    with ONE_AT_A_TIME:
        del device, choices, values, scratch, downloads
    return filled


def _backwards(queue: _Queue, host: Packed, device: Packed, terms: np.ndarray, choices: Any, values: Any) -> list[Any]:
    """Returns the arrays that it made, which must outlive the launches."""
    headers, asked = host.headers, set(host.queries["rounds"].tolist())
    cells, places = blocks_of(headers["span"] * headers["states"]), blocks_of(headers["span"])
    parts = list(launches(terms[cells[:, 0]]))
    cell_blocks, place_blocks, rows = queue.upload(cells), queue.upload(places), (device.row, queue.upload(host.row))
    tables, moves = (device.headers, device.windows), (device.shifts, device.chances, choices)
    for left in range(1, int(headers["rounds"].max()) + 1):
        below, row = rows[(left - 1) % 2], rows[left % 2]
        for first, count, work in parts:
            queue.launch(
                kernels.choose, count, work, left, first, cell_blocks, *tables, *moves, device.greatest, below, values
            )
        queue.launch(kernels.combine, len(places), 0, left, place_blocks, *tables, device.frequency, values, row)
        if left in asked:
            answers = device.answers, device.first_choices
            queue.launch(
                kernels.answer,
                -(-len(host.queries) // THREADS),
                0,
                left,
                device.queries,
                *tables,
                choices,
                row,
                *answers,
            )
    return [cell_blocks, place_blocks, rows]


def _forwards(queue: _Queue, host: Packed, device: Packed, choices: Any) -> list[Any]:
    own = host.headers[host.queries["table"]]
    cells, places = blocks_of(own["span"] * own["states"]), blocks_of(own["span"])
    parts = list(launches(own["outcomes"][cells[:, 0]]))
    cell_blocks, place_blocks, moving = queue.upload(cells), queue.upload(places), queue.empty(len(host.finals))
    tables, moves = (device.queries, device.headers, device.windows), (device.shifts, device.chances, choices)
    for left in range(int(own["rounds"].max()), 0, -1):
        queue.launch(kernels.lift, len(places), 0, left, place_blocks, *tables, device.finals, moving)
        for first, count, work in parts:
            queue.launch(
                kernels.spread,
                count,
                work,
                left,
                first,
                cell_blocks,
                *tables,
                *moves,
                device.frequency,
                moving,
                device.finals,
            )
    return [cell_blocks, place_blocks, moving]


def blocks_of(cells: np.ndarray) -> np.ndarray:
    """[block]: whose it is, and its first cell, for owners of so many cells each. Every owner gets at least one."""
    counts = np.maximum(-(-cells // THREADS), 1)
    owners = np.repeat(np.arange(len(cells)), counts)
    return np.column_stack([owners, (np.arange(len(owners)) - (counts.cumsum() - counts)[owners]) * THREADS])


def launches(thread_terms: np.ndarray) -> Iterator[tuple[int, int, int]]:
    """The first block, the number of blocks and the terms of each launch, given the terms of each block's threads."""
    before, first = np.concatenate([[0], np.cumsum(thread_terms * THREADS)]), 0
    while first < len(thread_terms):
        end = max(int(before.searchsorted(before[first] + TERMS_PER_LAUNCH, side="right")) - 1, first + 1)
        yield first, end - first, int(before[end] - before[first])
        first = end
