"""A table's values and moves in Numba, with wealths in the vector lanes.

Once search.py has chosen the stake at wealth x, which changes it to x' after a red card and to x" after a black one,
W(r, b, x) = W(r - 1, b, x') + W(r, b - 1, x").
"""

from typing import Any

import numpy as np

from cutcard.gpu_kernels.bankroll.layout import FIRST_LIMB, MOVE, PAD, RADIX, VALUE
from cutcard.solver.bankroll.table.cpu.rows import (
    Next,
    Work,
    along,
    changes,
    differ,
    has_mirrors,
    holder,
    next_of,
    row_of,
)
from cutcard.solver.bankroll.table.cpu.search import best_moves, exact_moves, moves_by_margin, sure_stake
from cutcard.solver.cpu.jit import helper, kernel
from cutcard.solver.cpu.simd import LANES, gather, greater, keep_rolled, load_at, select, splat, store_at


@kernel
def fill_values(work: Work, first_layer: int, end_layer: int, part: int, parts: int, moves: Any, best: Any) -> None:
    """VALUE, the limbs and the moves, for every `parts`-th state. `moves` and `best` are this thread's scratch."""
    for cards in range(first_layer, end_layer):
        layer = work.layers[cards]
        for red in range(layer.first_red + part, layer.first_red + layer.states, parts):
            if holder(work, cards, red) != red:
                continue
            first, end = _betting_span(moves[0], _fill_state(work, cards, red, moves[0], moves[1], best))
            _report(work, cards, red, moves[0], first, end)
            if layer.first_red <= cards - red < red and has_mirrors(work):
                _report(work, cards, cards - red, moves[1], first, end)


@helper
def _fill_state(work: Work, cards: int, red: int, moves: Any, mirrored: Any, best: Any) -> int:
    """Returns the place from which every move is a pass."""
    layer, rows, zero = work.layers[cards], work.rows, splat(0.0)
    after, row = next_of(work, cards, red, True), row_of(work, cards, red)
    open_end, filled = 0 if work.red_only and red == 0 else _open_end(work, cards, after), 0
    if red == 0 or red == cards:
        for place in range(open_end):
            moves[place] = sure_stake(work, layer, after.red + place, layer.low + place) * (1 if red else -1)
            mirrored[place] = -moves[place]
    elif work.margin:
        margin = work.margin * work.orders[cards, red]
        for place in range(0, open_end, LANES):
            store_at(moves, place, moves_by_margin(work, layer, along(after, place), layer.low + place, margin))
    elif work.planes > FIRST_LIMB:
        for place in range(0, open_end, LANES):
            own_moves, mirror_moves = exact_moves(work, layer, along(after, place), layer.low + place, best)
            store_at(moves, place, own_moves)
            store_at(mirrored, place, mirror_moves)
    else:
        for place in range(0, open_end, LANES):
            value, own_moves, mirror_moves = best_moves(work, layer, along(after, place), layer.low + place)
            store_at(rows, row + place, value)
            store_at(moves, place, own_moves)
            store_at(mirrored, place, mirror_moves)
        filled = open_end
    # Lanes that hang over the end pass, and so stay near the row.
    store_at(moves, open_end, zero)
    store_at(mirrored, open_end, zero)

    store_at(rows, row - PAD, splat(-np.inf))
    if filled == open_end and work.planes == FIRST_LIMB and 0 < red < cards:  # the commonest rest of a row
        for place in range(filled, layer.width, LANES):
            store_at(rows, row + place, load_at(rows, after.red + place) + load_at(rows, after.black + place))
            keep_rolled()
        return open_end
    for place in range(filled, layer.width, LANES):
        move = load_at(moves, place) if place < open_end else zero
        _store_value(work, row + place, layer.width + 2 * PAD, along(after, place), move, red, cards - red)
    return open_end


@helper
def _open_end(work: Work, cards: int, after: Next) -> int:
    """The first place from which no bet can gain, because both next states are at their greatest values."""
    layer, below, rows = work.layers[cards], work.layers[cards - 1], work.rows
    if work.planes > FIRST_LIMB or work.margin:  # VALUE is rounded, so equal ones prove nothing
        return layer.betting
    richest, end = below.low + below.width - 1 - layer.low, layer.betting
    greatest = splat(rows[after.red + richest] + rows[after.black + richest])
    while end >= LANES and not greater(
        greatest, load_at(rows, after.red + end - LANES) + load_at(rows, after.black + end - LANES)
    ):
        end -= LANES
    return end


@helper
def _store_value(work: Work, here: int, stride: int, after: Next, move: Any, red: int, black: int) -> None:
    rows, zero, is_bet = work.rows, splat(0.0), differ(move, splat(0.0)) != 0
    red_change, black_change = changes(work, move) if is_bet else (zero, zero)

    def total(plane: int) -> Any:
        if_red, if_black = after.red + plane * after.stride, after.black + plane * after.stride
        on_red = gather(rows, if_red, red_change) if is_bet else load_at(rows, if_red)
        on_black = gather(rows, if_black, black_change) if is_bet else load_at(rows, if_black)
        return (on_red if red else zero) + (on_black if black else zero)

    if work.planes == FIRST_LIMB:
        store_at(rows, here, total(VALUE))
        return
    carry = value = zero
    for limb in range(work.planes - 1, FIRST_LIMB - 1, -1):
        carried = total(limb) + carry
        carry = select(greater(splat(RADIX), carried), zero, splat(1.0))
        store_at(rows, here + limb * stride, carried - carry * splat(RADIX))
        keep_rolled()
    for limb in range(FIRST_LIMB, work.planes):
        value = value * splat(RADIX) + load_at(rows, here + limb * stride)
        keep_rolled()
    store_at(rows, here, value)


@helper
def _betting_span(moves: Any, count: int) -> tuple[int, int]:
    """The moves before the first place, and from the second, are passes."""
    first, end = 0, count + -count % LANES
    while first < end and not differ(load_at(moves, first), splat(0.0)):
        first += LANES
    while first < end and not differ(load_at(moves, end - LANES), splat(0.0)):
        end -= LANES
    return min(first, count), min(end, count)


@helper
def _report(work: Work, cards: int, red: int, moves: Any, first: int, end: int) -> None:
    layer, queries = work.layers[cards], work.queries
    state = red - layer.first_red
    work.bets[cards, state, 0], work.bets[cards, state, 1] = first, end
    kept, chosen = work.kept[layer.first_kept + state * layer.width :][first:end], moves[first:end]
    for index in range(len(kept)):
        kept[index] = chosen[index]
    for query in range(work.first_query[cards], work.first_query[cards + 1]):
        if queries[query].red == red:
            place = queries[query].wealth - layer.low
            work.answers[query, VALUE] = work.rows[row_of(work, cards, holder(work, cards, red)) + place]
            work.answers[query, MOVE] = moves[place] if place < end else 0
