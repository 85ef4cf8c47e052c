"""The bankroll table in numba.cuda, with a thread for each wealth.

With r red and b black cards left and wealth x, a stake s on red that wins g(s) is worth
W(r - 1, b, x + g(s)) + W(r, b - 1, x - s), and a stake on black likewise. W(r, b, x) is the best of these and of
passing. A thread tries every stake for one x, reading only the layer with one card fewer. So two layers of each table
stay on the device, and take turns. solver/bankroll/table/plan.py says what a row holds.
"""

from typing import Any

from cutcard.gpu_kernels.bankroll.layout import FIRST_LIMB, GAIN, MOVE, NEARLY, PAD, RADIX, RUIN, VARIANCE
from cutcard.gpu_kernels.runtime.numba_device import cached_kernel, import_cuda

cuda = import_cuda()


@cuda.jit(device=True)
def _row(table: Any, layer: Any, cards: int, red: int) -> int:
    """Where wealth 0 would be in VALUE."""
    state = (red - layer["first_red"]) * table["planes"] * (layer["width"] + 2 * PAD)
    return table["first_row"] + cards % 2 * table["layer_size"] + state + PAD - layer["low"]


@cuda.jit(device=True)
def _next_states(table: Any, layers: Any, cards: int, red: int, wealth: int) -> tuple[int, int, int]:
    """Where this wealth is after a red card and after a black one, and the step from one plane to the next."""
    below = layers[table["first_layer"] + cards - 1]
    after_red = _row(table, below, cards - 1, max(red - 1, 0))
    after_black = _row(table, below, cards - 1, min(red, cards - 1))
    return after_red + wealth, after_black + wealth, below["width"] + 2 * PAD


@cuda.jit(device=True)
def _changes(table: Any, winnings: Any, move: int) -> tuple[int, int]:
    """To the wealth, after a red card and after a black one."""
    won = winnings[table["first_winning"] + abs(move)]
    return (won, -move) if move > 0 else (move, won)


@cuda.jit(device=True)
def _sure_stake(table: Any, winnings: Any, rows: Any, after: int, greatest: int) -> int:
    least, first = table["min_bet"], table["first_winning"]
    best = rows[after + winnings[first + greatest]]
    if rows[after] == best:
        return 0
    while least < greatest:
        middle = (least + greatest) // 2
        if rows[after + winnings[first + middle]] == best:
            greatest = middle
        else:
            least = middle + 1
    return least


@cuda.jit(device=True)
def _best_moves(
    table: Any, layers: Any, winnings: Any, orders: Any, rows: Any, cards: int, red: int, wealth: int
) -> tuple[int, int]:
    """The state's move; and, where there is no margin, that of its mirror, which has the colours swapped."""
    layer = layers[table["first_layer"] + cards]
    top_stake = min(layer["top_stake"], wealth)
    if wealth - layer["low"] >= layer["betting"] or top_stake < table["min_bet"] or (table["red_only"] and not red):
        return 0, 0
    after_red, after_black, stride = _next_states(table, layers, cards, red, wealth)
    if red == 0 or red == cards:
        move = _sure_stake(table, winnings, rows, after_red, top_stake) * (1 if red else -1)
        return move, -move

    margin, slack = table["margin"] * orders[cards, red], NEARLY if table["planes"] > FIRST_LIMB else 1.0
    most = winnings[table["first_winning"] + top_stake]
    most_on_red, most_on_black = rows[after_red + most], rows[after_black + most]
    best, mirrored, bar = 0, 0, rows[after_red] + rows[after_black] + margin
    for stake in range(table["min_bet"], top_stake + 1):
        lost_on_red, lost_on_black = rows[after_black - stake], rows[after_red - stake]
        # If winning the most and losing this stake is no better, no later stake is. Rounded values prove nothing.
        if not margin and max(most_on_red + lost_on_red, most_on_black + lost_on_black) <= bar * slack:
            top_stake = stake - 1
            break
        won = winnings[table["first_winning"] + stake]
        on_red, on_black = rows[after_red + won] + lost_on_red, rows[after_black + won] + lost_on_black
        if on_red > bar:
            best, mirrored, bar = stake, stake if on_black == on_red else -stake, on_red + margin
        if on_black > bar and not table["red_only"]:
            best, mirrored, bar = -stake, stake, on_black + margin
        if wealth + won >= table["goal"]:
            top_stake = stake
            break
    if table["planes"] == FIRST_LIMB:
        return best, mirrored
    return _exact_moves(table, winnings, rows, after_red, after_black, stride, top_stake, bar * NEARLY)


@cuda.jit(device=True)
def _exact_moves(
    table: Any, winnings: Any, rows: Any, after_red: int, after_black: int, stride: int, top_stake: int, near: float
) -> tuple[int, int]:
    """The limbs choose among the moves whose VALUE is above `near`."""
    best, mirrored, best_red, best_black = 0, 0, after_red, after_black
    for turn in range(2 * table["min_bet"], 2 * top_stake + 2, 1 + table["red_only"]):
        move = turn // 2 * (1 - 2 * (turn % 2))
        red_change, black_change = _changes(table, winnings, move)
        if_red, if_black = after_red + red_change, after_black + black_change
        if rows[if_red] + rows[if_black] > near:
            excess = 0.0
            for limb in range(FIRST_LIMB, table["planes"]):
                step = limb * stride
                difference = (
                    rows[if_red + step] + rows[if_black + step] - rows[best_red + step] - rows[best_black + step]
                )
                excess = excess * RADIX + difference
            if excess > 0:
                best, mirrored, best_red, best_black = move, -move, if_red, if_black
            elif excess == 0 and move == -best:  # the colours tie, so both states bet on red
                mirrored = best
    return best, mirrored


@cuda.jit(device=True)
def _fill_cell(
    table: Any, layers: Any, winnings: Any, rows: Any, kept: Any, cards: int, red: int, wealth: int, move: int
) -> None:
    layer = layers[table["first_layer"] + cards]
    if layer["first_kept"] < table["kept"]:
        kept[
            table["first_kept"]
            + layer["first_kept"]
            + (red - layer["first_red"]) * layer["width"]
            + wealth
            - layer["low"]
        ] = move

    after_red, after_black, below = _next_states(table, layers, cards, red, wealth)
    red_change, black_change = _changes(table, winnings, move)
    if_red, if_black = after_red + red_change, after_black + black_change
    here, stride, black = _row(table, layer, cards, red) + wealth, layer["width"] + 2 * PAD, cards - red
    red_chance, black_chance = red / cards, black / cards

    red_gain, black_gain = rows[if_red + GAIN * below] + red_change, rows[if_black + GAIN * below] + black_change
    gap = red_gain - black_gain
    rows[here + GAIN * stride] = red_gain if gap == 0 else red_chance * red_gain + black_chance * black_gain
    red_variance, black_variance = rows[if_red + VARIANCE * below], rows[if_black + VARIANCE * below]
    rows[here + VARIANCE * stride] = (
        red_chance * (red_variance + black_chance * gap * gap) + black_chance * black_variance
    )
    rows[here + RUIN * stride] = red_chance * rows[if_red + RUIN * below] + black_chance * rows[if_black + RUIN * below]

    value = (rows[if_red] if red else 0.0) + (rows[if_black] if black else 0.0)
    if table["planes"] > FIRST_LIMB:
        carry = value = 0.0
        for limb in range(table["planes"] - 1, FIRST_LIMB - 1, -1):
            step = limb * below
            total = (rows[if_red + step] if red else 0.0) + (rows[if_black + step] if black else 0.0) + carry
            carry = 1.0 if total >= RADIX else 0.0
            rows[here + limb * stride] = total - carry * RADIX
        for limb in range(FIRST_LIMB, table["planes"]):
            value = value * RADIX + rows[here + limb * stride]
    rows[here] = value


@cached_kernel
def place_last_rows(headers: Any, layers: Any, last_rows: Any, rows: Any) -> None:
    table = headers[cuda.blockIdx.x]
    size = table["planes"] * (layers[table["first_layer"]]["width"] + 2 * PAD)
    for place in range(cuda.threadIdx.x, size, cuda.blockDim.x):
        rows[table["first_row"] + place] = last_rows[table["first_last_row"] + place]


@cached_kernel
def fill_layer(
    cards: int,
    first_place: int,
    first_state: int,
    first_table: int,
    headers: Any,
    layers: Any,
    winnings: Any,
    orders: Any,
    rows: Any,
    kept: Any,
) -> None:
    """Grid: (wealth, state, table). Of a state and its mirror, the one with more red searches for both."""
    place, state = first_place + cuda.grid(1), first_state + cuda.blockIdx.y
    table = headers[first_table + cuda.blockIdx.z]
    if cards >= table["layers"]:
        return
    layer = layers[table["first_layer"] + cards]
    if state >= layer["states"] or place >= layer["width"]:
        return
    red, wealth = layer["first_red"] + state, layer["low"] + place
    is_symmetric = not table["margin"] and not table["red_only"]
    has_mirror = is_symmetric and 0 <= cards - red - layer["first_red"] < layer["states"]
    if has_mirror and red < cards - red:
        return
    move, mirrored = _best_moves(table, layers, winnings, orders, rows, cards, red, wealth)
    _fill_cell(table, layers, winnings, rows, kept, cards, red, wealth, move)
    if has_mirror and red > cards - red:
        _fill_cell(table, layers, winnings, rows, kept, cards, cards - red, wealth, mirrored)


@cached_kernel
def answer_queries(
    cards: int,
    headers: Any,
    layers: Any,
    winnings: Any,
    orders: Any,
    rows: Any,
    queries: Any,
    table_of_query: Any,
    answers: Any,
) -> None:
    """The layer below is still there, so the move is found again, which is cheaper than storing every one."""
    index = cuda.grid(1)
    if index >= len(queries) or queries[index]["cards"] != cards:
        return
    table, red, wealth = headers[table_of_query[index]], queries[index]["red"], queries[index]["wealth"]
    layer = layers[table["first_layer"] + cards]
    for plane in range(FIRST_LIMB):
        answers[index, plane] = rows[_row(table, layer, cards, red) + wealth + plane * (layer["width"] + 2 * PAD)]
    answers[index, MOVE] = _best_moves(table, layers, winnings, orders, rows, cards, red, wealth)[0]
