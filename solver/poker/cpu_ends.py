"""Folds and showdowns in Numba. The ends that share a board also share the order of its hands, and so the lanes.

A group's reaches are transposed, so that one vector holds a hand's reach at all of its ends. One sweep up the hands
then keeps a running total, and a running total through each card for the blockers.
"""

from typing import Any

import numpy as np

from solver.jit import helper
from solver.lanes import SINGLE_LANES, load_at, multiply_add, splat, store_at, transpose
from solver.poker.cpu_plan import Work

_SQUARE = np.arange(SINGLE_LANES) * SINGLE_LANES
_ZERO = np.float32(0)
_index = np.uint64  # spares Numba's test for a negative index


@helper
def settle_group(work: Work, visit: Any, player: int, group: int, reach: int, values: int, lanes: int) -> None:
    """`reach`, `values` and `lanes` are places in `work.space`."""
    space, other, own_hands, hands = work.space, 1 - player, work.hands[player], work.hands[1 - player]
    wins = lanes + (work.width + 1) * SINGLE_LANES
    by_card = wins + work.width * SINGLE_LANES
    square = by_card + 52 * SINGLE_LANES
    for hand in range(0, work.widths[other], SINGLE_LANES):
        transpose(space, reach + hand, work.group_rows[group, other], lanes + hand * SINGLE_LANES, _SQUARE)
    store_at(space, lanes + work.counts[other] * SINGLE_LANES, splat(_ZERO))
    for card in range(52):
        store_at(space, by_card + card * SINGLE_LANES, splat(_ZERO))

    total, payoffs = splat(_ZERO), 3 * group * SINGLE_LANES
    has_showdown = work.group_payoffs[payoffs + 2 * SINGLE_LANES] > 0
    if has_showdown:
        own_order, order, ends = (
            work.order[visit.runout, player],
            work.order[visit.runout, other],
            work.ends[visit.runout],
        )
        own_start = start = _index(0)
        for strength in range(len(ends)):
            own_end, end = _index(ends[strength, player]), _index(ends[strength, other])
            for place in range(own_start, own_end):
                hand = own_order[place]
                store_at(space, wins + hand * SINGLE_LANES, _unblocked(space, own_hands, hand, by_card, total))
            for place in range(start, end):
                total = _add(space, hands, order[place], lanes, by_card, total)
            for place in range(own_start, own_end):
                hand = own_order[place]
                at = wins + hand * SINGLE_LANES
                store_at(space, at, load_at(space, at) + _unblocked(space, own_hands, hand, by_card, total))
            own_start, start = own_end, end
            if own_end == work.counts[player] and end == work.counts[other]:
                break
    else:
        for hand in range(work.counts[other]):
            total = _add(space, hands, hand, lanes, by_card, total)

    losing = load_at(work.group_payoffs, payoffs + player * SINGLE_LANES)
    stake, first_twins = (
        load_at(work.group_payoffs, payoffs + 2 * SINGLE_LANES),
        work.first_twins[visit.symmetry, player],
    )
    for first in range(0, work.widths[player], SINGLE_LANES):
        for lane in range(SINGLE_LANES):
            # Twins get the very same bits, so that rounding cannot make their play differ.
            hand = first_twins[_index(first + lane)]
            same = load_at(space, lanes + own_hands[hand, 2])
            value = losing * (_unblocked(space, own_hands, hand, by_card, total) + same)
            if has_showdown:
                value = multiply_add(stake, load_at(space, wins + hand * SINGLE_LANES) + same, value)
            store_at(space, square + lane * SINGLE_LANES, value)
        transpose(space, square, _SQUARE, values + first, work.group_rows[group, 2])


@helper
def _unblocked(space: Any, hands: Any, hand: int, by_card: int, total: Any) -> Any:
    return total - (load_at(space, by_card + hands[hand, 0]) + load_at(space, by_card + hands[hand, 1]))


@helper
def _add(space: Any, hands: Any, hand: int, lanes: int, by_card: int, total: Any) -> Any:
    reach = load_at(space, lanes + hand * SINGLE_LANES)
    first, second = by_card + hands[hand, 0], by_card + hands[hand, 1]
    store_at(space, first, load_at(space, first) + reach)
    store_at(space, second, load_at(space, second) + reach)
    return total + reach
