"""A trip's table in numba.cuda, with a thread for each wealth and state.

V(t, x) depends only on the row with one round fewer left, so two rows of each table stay on the device and take turns.
Backwards, `choose` finds each state's best value and `combine` weighs the states into the row. Forwards, `lift` takes
up the chance of each wealth that is still playing, and `spread` adds it where the outcomes lead.

A launch covers some of the `blocks`. Each of those is a table, or a query, and the first of its cells that the block
has. Neighbouring threads have the same wealth or the next, so they try the same stakes and read the same memory.
"""

import math
from typing import Any

from cutcard.gpu_kernels.runtime.numba_device import cached_kernel, import_cuda
from cutcard.gpu_kernels.trip.layout import CONCAVE, RULE

cuda = import_cuda()


@cuda.jit(device=True)
def _cell(blocks: Any, first_block: int) -> tuple[int, int]:
    block = first_block + cuda.blockIdx.x
    return blocks[block, 0], blocks[block, 1] + cuda.threadIdx.x


@cuda.jit(device=True)
def _is_playing(table: Any, windows: Any, left: int, place: int) -> bool:
    window = table["windows_at"] + left
    return left <= table["rounds"] and windows[window, 0] <= place < windows[window, 1]


@cuda.jit(device=True)
def _held(table: Any, left: int, rounds_held: int, state: int, place: int) -> int:
    """The index of a cell among choices or values that are held for so many rounds."""
    return ((left - 1) % rounds_held * table["states"] + state) * table["span"] + place - table["first"]


@cuda.jit(device=True)
def _value_of(table: Any, shifts: Any, chances: Any, row: Any, state: int, place: int, choice: int) -> float:
    outcomes, top, at = table["outcomes"], table["top"], table["row_at"]
    shifts_at, chances_at = table["shifts_at"] + choice * outcomes, table["chances_at"] + state * outcomes
    total = 0.0
    for outcome in range(outcomes):
        chance, after = chances[chances_at + outcome], row[at + min(place + shifts[shifts_at + outcome], top)]
        total += chance * (after if chance else 0.0)  # 0 times a value of -inf would be NaN
    return total if choice else row[at + place]


@cuda.jit(device=True)
def _scan(table: Any, shifts: Any, chances: Any, row: Any, state: int, place: int, most: int) -> tuple[float, int]:
    """From the greatest stake down, so the last that is as good as the best so far is the least as good as the best."""
    best, chosen, slack = -math.inf, 0, table["slack"]
    for choice in range(most, -table["may_pass"], -1):
        value = _value_of(table, shifts, chances, row, state, place, choice)
        best, chosen = max(best, value), choice if value >= best * slack else chosen
    return best, chosen


@cuda.jit(device=True)
def _bisect(table: Any, shifts: Any, chances: Any, row: Any, state: int, place: int, most: int) -> tuple[float, int]:
    """For values that rise to one peak and then fall: the peak, and then the least choice that is as good."""
    peak, beyond = 0, most
    while peak < beyond:
        middle = (peak + beyond) >> 1
        here = _value_of(table, shifts, chances, row, state, place, middle)
        rises = _value_of(table, shifts, chances, row, state, place, middle + 1) > here
        peak, beyond = middle + 1 if rises else peak, beyond if rises else middle
    best, least = _value_of(table, shifts, chances, row, state, place, peak), 0
    while least < peak:
        middle = (least + peak) >> 1
        enough = _value_of(table, shifts, chances, row, state, place, middle) >= best * table["slack"]
        least, peak = least if enough else middle + 1, middle if enough else peak
    return best, least


@cached_kernel
def choose(
    left: int,
    first_block: int,
    blocks: Any,
    headers: Any,
    windows: Any,
    shifts: Any,
    chances: Any,
    choices: Any,
    greatest: Any,
    below: Any,
    values: Any,
) -> None:
    index, cell = _cell(blocks, first_block)
    table = headers[index]
    place, state = table["first"] + cell // table["states"], cell % table["states"]
    if not _is_playing(table, windows, left, place):
        return
    at = table["choices_at"] + _held(table, left, table["choice_rounds"], state, place)
    most = greatest[table["row_at"] + place]
    if table["method"] == RULE:
        best = _value_of(table, shifts, chances, below, state, place, choices[at])
    elif table["method"] == CONCAVE:
        best, choices[at] = _bisect(table, shifts, chances, below, state, place, most)
    else:
        best, choices[at] = _scan(table, shifts, chances, below, state, place, most)
    values[table["values_at"] + _held(table, left, table["value_rounds"], state, place)] = best


@cached_kernel
def combine(
    left: int, first_block: int, blocks: Any, headers: Any, windows: Any, frequency: Any, values: Any, row: Any
) -> None:
    index, cell = _cell(blocks, first_block)
    table = headers[index]
    place = table["first"] + cell
    if _is_playing(table, windows, left, place):
        at, total = table["values_at"] + _held(table, left, table["value_rounds"], 0, place), 0.0
        for state in range(table["states"]):
            total += frequency[table["frequency_at"] + state] * values[at + state * table["span"]]
        row[table["row_at"] + place] = total


@cached_kernel
def answer(
    left: int,
    first_block: int,
    blocks: Any,
    queries: Any,
    headers: Any,
    windows: Any,
    choices: Any,
    row: Any,
    values: Any,
    first_choices: Any,
) -> None:
    _, index = _cell(blocks, first_block)
    if index >= len(queries):
        return
    query = queries[index]
    table, place = headers[query["table"]], query["place"]
    if query["rounds"] == left and _is_playing(table, windows, left, place):
        values[index] = row[table["row_at"] + place]
        at = table["choices_at"] + _held(table, left, table["choice_rounds"], 0, place)
        for state in range(table["states"]):
            first_choices[query["choices_at"] + state] = choices[at + state * table["span"]]


@cached_kernel
def lift(
    left: int, first_block: int, blocks: Any, queries: Any, headers: Any, windows: Any, finals: Any, moving: Any
) -> None:
    index, cell = _cell(blocks, first_block)
    query = queries[index]
    table = headers[query["table"]]
    place = table["first"] + cell
    if left <= query["rounds"] and _is_playing(table, windows, left, place):
        at = query["final_at"] + place
        moving[at], finals[at] = finals[at], 0.0


@cached_kernel
def spread(
    left: int,
    first_block: int,
    blocks: Any,
    queries: Any,
    headers: Any,
    windows: Any,
    shifts: Any,
    chances: Any,
    choices: Any,
    frequency: Any,
    moving: Any,
    finals: Any,
) -> None:
    index, cell = _cell(blocks, first_block)
    query = queries[index]
    table, at = headers[query["table"]], query["final_at"]
    place, state = table["first"] + cell // table["states"], cell % table["states"]
    if left > query["rounds"] or not _is_playing(table, windows, left, place):
        return
    share, outcomes = moving[at + place] * frequency[table["frequency_at"] + state], table["outcomes"]
    choice = choices[table["choices_at"] + _held(table, left, table["choice_rounds"], state, place)]
    shifts_at, chances_at = table["shifts_at"] + choice * outcomes, table["chances_at"] + state * outcomes
    for outcome in range(outcomes):
        after = min(place + shifts[shifts_at + outcome], table["top"])
        cuda.atomic.add(finals, at + after, share * chances[chances_at + outcome])
