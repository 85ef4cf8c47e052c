"""GAIN, VARIANCE and RUIN in Numba, from a table's moves.

Let p and q be the chances of red and black, and let G and G' be the mean gains from here after each. Then
GAIN = p G + q G', and VARIANCE is the mean of the two next variances plus p q (G - G')**2. RUIN is a plain mean.

Only the wealths that the best play reaches need them. `spans[cards, state]` has the first place in the row that is
needed, and the one after the last.
"""

from typing import Any

import numpy as np

from cutcard.gpu_kernels.bankroll.layout import GAIN, PAD, RUIN, VARIANCE
from cutcard.solver.bankroll.table.cpu.rows import Work, changes, differ, next_of, row_of
from cutcard.solver.cpu.jit import helper, kernel
from cutcard.solver.cpu.simd import LANES, gather, keep_rolled, load_at, select, splat, store_at


@kernel
def follow_play(work: Work, spans: np.ndarray) -> None:
    """Widen the spans, all zero at first, to hold the queries and wherever a move leads from within a span."""
    for cards in range(len(work.layers) - 1, 0, -1):
        layer, below = work.layers[cards], work.layers[cards - 1]
        for query in work.queries[work.first_query[cards] : work.first_query[cards + 1]]:
            _widen(spans[cards, query.red - layer.first_red], query.wealth - layer.low, query.wealth - layer.low)
        for state in range(layer.states):
            (first, end), red = spans[cards, state], layer.first_red + state
            if first == end:
                continue
            least_red, most_red, least_black, most_black = _reach(work, cards, state, first, end)
            shift = layer.low - below.low
            if red > 0:
                _widen(spans[cards - 1, red - 1 - below.first_red], least_red + shift, most_red + shift)
            if red < cards:
                _widen(spans[cards - 1, red - below.first_red], least_black + shift, most_black + shift)


@kernel
def fill_moments(work: Work, first_layer: int, end_layer: int, part: int, parts: int, spans: Any, moves: Any) -> None:
    """Fill the spans of every `parts`-th state. `moves` is this thread's scratch space."""
    for cards in range(first_layer, end_layer):
        layer = work.layers[cards]
        for state in range(part, layer.states, parts):
            (first, end), red = spans[cards, state], layer.first_red + state
            # Lanes that hang over the end pass, and so stay near the row.
            for place in range(first, end, LANES):
                store_at(moves, place, splat(0.0))
                keep_rolled()
            first_bet, end_bet = _bets_within(work, cards, state, first, end)
            kept, own = work.kept[layer.first_kept + state * layer.width :][first_bet:end_bet], moves[first_bet:]
            for index in range(len(kept)):
                own[index] = kept[index]
            _fill_span(work, cards, red, first, end, moves)
            for query in range(work.first_query[cards], work.first_query[cards + 1]):
                if work.queries[query].red == red:
                    place = row_of(work, cards, red) + work.queries[query].wealth - layer.low
                    for plane in (GAIN, VARIANCE, RUIN):
                        work.answers[query, plane] = work.rows[place + plane * (layer.width + 2 * PAD)]


@helper
def _bets_within(work: Work, cards: int, state: int, first: int, end: int) -> tuple[int, int]:
    first_bet = min(max(work.bets[cards, state, 0], first), end)
    return first_bet, max(min(work.bets[cards, state, 1], end), first_bet)


@helper
def _reach(work: Work, cards: int, state: int, first: int, end: int) -> tuple[int, int, int, int]:
    """The least and greatest place that the span leads to after a red card, and after a black one."""
    layer, (first_bet, end_bet) = work.layers[cards], _bets_within(work, cards, state, first, end)
    # Start from the outermost places that pass, if there are any.
    least_red = least_black = first if first < first_bet else end_bet if end_bet < end else np.iinfo(np.int64).max
    most_red = most_black = end - 1 if end_bet < end else first_bet - 1 if first < first_bet else np.iinfo(np.int64).min
    kept = work.kept[layer.first_kept + state * layer.width :]
    for place in range(first_bet, end_bet):
        move = kept[np.uint64(place)]
        won = work.winnings[np.uint64(abs(move))]
        if_red, if_black = place + (won if move > 0 else move), place + (-move if move > 0 else won)
        least_red, most_red = min(least_red, if_red), max(most_red, if_red)
        least_black, most_black = min(least_black, if_black), max(most_black, if_black)
    return least_red, most_red, least_black, most_black


@helper
def _widen(span: np.ndarray, least: int, most: int) -> None:
    span[0], span[1] = min(span[0], least) if span[1] else least, max(span[1], most + 1)


@helper
def _fill_span(work: Work, cards: int, red: int, first: int, end: int, moves: Any) -> None:
    rows, zero, stride = work.rows, splat(0.0), work.layers[cards].width + 2 * PAD
    after, row = next_of(work, cards, red, False), row_of(work, cards, red)
    red_chance, black_chance = splat(red / cards), splat((cards - red) / cards)
    for place in range(first, end, LANES):
        move = load_at(moves, place)
        if differ(move, zero):
            red_change, black_change = changes(work, move)
            # A colour that has run out copies the other, whose numbers are known, and has no weight.
            if red == 0:
                red_change = black_change
            if red == cards:
                black_change = red_change
            if_red = _after_bet(rows, after.red + place, after.stride, red_change)
            if_black = _after_bet(rows, after.black + place, after.stride, black_change)
        else:
            if_red = _after_pass(rows, after.red + place, after.stride)
            if_black = _after_pass(rows, after.black + place, after.stride)
        (red_gain, red_variance, red_ruin), (black_gain, black_variance, black_ruin) = if_red, if_black
        gap, gain = red_gain - black_gain, red_chance * red_gain + black_chance * black_gain
        variance = red_chance * (red_variance + black_chance * gap * gap) + black_chance * black_variance
        store_at(rows, row + place + GAIN * stride, select(differ(red_gain, black_gain), gain, red_gain))
        store_at(rows, row + place + VARIANCE * stride, variance)
        store_at(rows, row + place + RUIN * stride, red_chance * red_ruin + black_chance * black_ruin)


@helper
def _after_bet(rows: Any, start: int, stride: int, change: Any) -> tuple[Any, Any, Any]:
    gain = gather(rows, start + GAIN * stride, change) + change
    return gain, gather(rows, start + VARIANCE * stride, change), gather(rows, start + RUIN * stride, change)


@helper
def _after_pass(rows: Any, start: int, stride: int) -> tuple[Any, Any, Any]:
    gain = load_at(rows, start + GAIN * stride)
    return gain, load_at(rows, start + VARIANCE * stride), load_at(rows, start + RUIN * stride)
