"""The table in Numba, with wealths in the vector lanes. numpy_kernels.py states the method.

A layer is a flat array of rows. A row is its planes one after another, each with PAD spare places on both sides.
"""

from typing import Any, NamedTuple

import numpy as np

from gpu_kernels.bankroll_layout import FIRST_LIMB, GAIN, MOVE, NEARLY, PAD, RADIX, RUIN, VALUE, VARIANCE
from solver.jit import helper, kernel
from solver.lanes import LANES, gather, greater, load_at, maximum, multiply_add, select, splat, store_at


class Work(NamedTuple):
    """The arrays and numbers of a Table that the loops use, and the arrays that they fill."""

    layers: np.ndarray
    queries: np.ndarray
    first_query: np.ndarray
    winnings: np.ndarray
    winnings_as_floats: np.ndarray
    min_bet: int
    goal: int
    margin: float
    planes: int
    orders: np.ndarray
    # Layers take turns in the two halves.
    rows: np.ndarray
    answers: np.ndarray
    kept: np.ndarray


class _Next(NamedTuple):
    """Where a state's first wealth is, in VALUE of the two next states; and the step from one plane to the next."""

    red: int
    black: int
    stride: int


class _Branch(NamedTuple):
    """LANES wealths after a card of one colour."""

    start: int
    stride: int
    change: Any
    unchanged: bool
    possible: bool


_LANE_NUMBERS = np.arange(LANES, dtype=np.float64)


@kernel
def fill_states(work: Work, first_layer: int, end_layer: int, part: int, parts: int, moves: Any, best: Any) -> None:
    """Fill every `parts`-th state of these layers. `moves` and `best` are this thread's own scratch space."""
    rows = work.rows
    for cards in range(first_layer, end_layer):
        layer, below = work.layers[cards], work.layers[cards - 1]
        stride, below_stride = layer.width + 2 * PAD, below.width + 2 * PAD
        for state in range(part, layer.states, parts):
            red = layer.first_red + state
            origin = (cards - 1) % 2 * (len(rows) // 2) + PAD + layer.low - below.low
            after = _Next(
                origin + (max(red - 1, 0) - below.first_red) * work.planes * below_stride,
                origin + (min(red, cards - 1) - below.first_red) * work.planes * below_stride,
                below_stride,
            )
            if 0 < red < cards:
                margin = work.margin * work.orders[cards, red]
                for place in range(0, layer.betting, LANES):
                    store_at(moves, place, _best_moves(work, layer, after, place, margin, best))
            else:
                for place in range(layer.betting):
                    moves[place] = _sure_stake(work, layer, after.red, place) * (1 if red else -1)
            for place in range(layer.betting, layer.width, LANES):
                store_at(moves, place, splat(0.0))
            store_at(moves, layer.width, splat(0.0))  # lanes that hang over the end must stay near the row

            row = cards % 2 * (len(rows) // 2) + PAD + state * work.planes * stride
            _fill_row(work, layer.width, after, row, moves, red, cards - red)
            _report(work, cards, state, row, moves)


@helper
def _best_moves(work: Work, layer: Any, after: _Next, place: int, margin: float, best: Any) -> Any:
    """For LANES wealths. A stake above a lane's wealth reads the -inf in front of the row, and so never wins."""
    rows, winnings, red, black = work.rows, work.winnings, after.red + place, after.black + place
    wealth, has_limbs = layer.low + place, work.planes > FIRST_LIMB
    top_stake = min(layer.top_stake, wealth + LANES - 1)
    passing, moves = load_at(rows, red) + load_at(rows, black), splat(0.0)

    # If winning the most and losing the least is no better than passing, nothing is. Targets are often sure or lost.
    most, slack = winnings[top_stake], splat(NEARLY if has_limbs else 1.0)
    most_on_red, most_on_black = load_at(rows, red + most), load_at(rows, black + most)
    if not greater(_bound(rows, red, black, most_on_red, most_on_black, min(work.min_bet, top_stake)), passing * slack):
        return moves

    bar = passing + splat(margin)
    for stake in range(work.min_bet, top_stake + 1):
        won = winnings[np.uint64(stake)]
        on_red = load_at(rows, red + won) + load_at(rows, black - stake)
        on_black = load_at(rows, black + won) + load_at(rows, red - stake)
        if margin:
            better = greater(on_red, bar)
            bar, moves = select(better, on_red + splat(margin), bar), select(better, splat(stake), moves)
            better = greater(on_black, bar)
            bar, moves = select(better, on_black + splat(margin), bar), select(better, splat(-stake), moves)
        else:
            # The same choice, in which a stake waits only for the last one's maximum.
            either, move = maximum(on_red, on_black), select(greater(on_black, on_red), splat(-stake), splat(stake))
            bar, moves = maximum(either, bar), select(greater(either, bar), move, moves)
        if wealth + won >= work.goal or (
            stake % 4 == 1 and not greater(_bound(rows, red, black, most_on_red, most_on_black, stake), bar * slack)
        ):
            top_stake = stake
            break
    if has_limbs:
        return _exact_moves(work, _Next(red, black, after.stride), top_stake, bar * splat(NEARLY), best)
    return moves


@helper
def _bound(rows: Any, red: int, black: int, most_on_red: Any, most_on_black: Any, stake: int) -> Any:
    """No stake from this one up does better."""
    return maximum(most_on_red + load_at(rows, black - stake), most_on_black + load_at(rows, red - stake))


@helper
def _exact_moves(work: Work, after: _Next, top_stake: int, near: Any, best: Any) -> Any:
    """Choose by the limbs among the moves whose VALUE is above `near`."""
    rows, moves = work.rows, splat(0.0)
    for limb in range(FIRST_LIMB, work.planes):
        store_at(best, limb * LANES, _sum_at(rows, after.red, after.black, limb * after.stride))
    for stake in range(work.min_bet, top_stake + 1):
        for on_red in (True, False):
            winning = (after.red if on_red else after.black) + work.winnings[stake]
            losing = (after.black if on_red else after.red) - stake
            contending = greater(_sum_at(rows, winning, losing, 0), near)
            if not contending:
                continue
            excess = splat(0.0)
            for limb in range(FIRST_LIMB, work.planes):
                difference = _sum_at(rows, winning, losing, limb * after.stride) - load_at(best, limb * LANES)
                excess = multiply_add(excess, splat(RADIX), difference)
            better = contending & greater(excess, splat(0.0))
            if better:
                moves = select(better, splat(stake if on_red else -stake), moves)
                for limb in range(FIRST_LIMB, work.planes):
                    total = _sum_at(rows, winning, losing, limb * after.stride)
                    store_at(best, limb * LANES, select(better, total, load_at(best, limb * LANES)))
    return moves


@helper
def _sum_at(rows: Any, first: int, second: int, offset: int) -> Any:
    return load_at(rows, first + offset) + load_at(rows, second + offset)


@helper
def _sure_stake(work: Work, layer: Any, after: int, place: int) -> int:
    """With one colour left: the least stake that does as well as the greatest."""
    rows, least, greatest = work.rows, work.min_bet, min(layer.top_stake, layer.low + place)
    best = rows[after + place + work.winnings[greatest]]
    if greatest < least or rows[after + place] == best:
        return 0
    while least < greatest:
        middle = (least + greatest) // 2
        if rows[after + place + work.winnings[middle]] == best:
            greatest = middle
        else:
            least = middle + 1
    return least


@helper
def _fill_row(work: Work, width: int, after: _Next, row: int, moves: Any, red: int, black: int) -> None:
    rows, zero, stride = work.rows, splat(0.0), width + 2 * PAD
    red_chance, black_chance = splat(red / (red + black)), splat(black / (red + black))
    store_at(rows, row - PAD, splat(-np.inf))
    for place in range(0, width, LANES):
        here, move = row + place, load_at(moves, place)
        passing = not _differ(move, zero)
        red_change = black_change = zero
        if not passing:
            stake, on_red = maximum(move, zero - move), greater(move, zero)
            won = gather(work.winnings_as_floats, 0, stake - load_at(_LANE_NUMBERS, 0))
            red_change, black_change = select(on_red, won, move), select(on_red, zero - move, won)
        if_red = _Branch(after.red + place, after.stride, red_change, passing, red > 0)
        if_black = _Branch(after.black + place, after.stride, black_change, passing, black > 0)

        red_gain, black_gain = _plane(rows, if_red, GAIN) + red_change, _plane(rows, if_black, GAIN) + black_change
        gap, gain = red_gain - black_gain, red_chance * red_gain + black_chance * black_gain
        store_at(rows, here + GAIN * stride, select(_differ(red_gain, black_gain), gain, red_gain))
        red_variance = _plane(rows, if_red, VARIANCE) + black_chance * gap * gap
        variance = red_chance * red_variance + black_chance * _plane(rows, if_black, VARIANCE)
        store_at(rows, here + VARIANCE * stride, variance)
        ruin = red_chance * _plane(rows, if_red, RUIN) + black_chance * _plane(rows, if_black, RUIN)
        store_at(rows, here + RUIN * stride, ruin)

        if work.planes == FIRST_LIMB:
            store_at(rows, here, _plane(rows, if_red, VALUE) + _plane(rows, if_black, VALUE))
            continue
        carry = value = zero
        for limb in range(work.planes - 1, FIRST_LIMB - 1, -1):
            total = _plane(rows, if_red, limb) + _plane(rows, if_black, limb) + carry
            carry = select(greater(splat(RADIX), total), zero, splat(1.0))
            store_at(rows, here + limb * stride, total - carry * splat(RADIX))
        for limb in range(FIRST_LIMB, work.planes):
            value = value * splat(RADIX) + load_at(rows, here + limb * stride)
        store_at(rows, here, value)


@helper
def _plane(rows: Any, branch: _Branch, plane: int) -> Any:
    if not branch.possible:
        return splat(0.0)
    start = branch.start + plane * branch.stride
    return load_at(rows, start) if branch.unchanged else gather(rows, start, branch.change)


@helper
def _differ(left: Any, right: Any) -> Any:
    return greater(left, right) | greater(right, left)


@helper
def _report(work: Work, cards: int, state: int, row: int, moves: Any) -> None:
    layer, queries = work.layers[cards], work.queries
    if layer.first_kept < len(work.kept):
        for place in range(layer.width):
            work.kept[layer.first_kept + state * layer.width + place] = moves[place]
    for query in range(work.first_query[cards], work.first_query[cards + 1]):
        if queries[query].red == layer.first_red + state:
            place = queries[query].wealth - layer.low
            for plane in range(VALUE, FIRST_LIMB):
                work.answers[query, plane] = work.rows[row + plane * (layer.width + 2 * PAD) + place]
            work.answers[query, MOVE] = moves[place]
