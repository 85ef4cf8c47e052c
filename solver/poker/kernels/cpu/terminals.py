"""Folds and showdowns in Numba.

The reach that a hand faces is the total, less that through its first card and through its second, plus that of the
same hand, which was taken out twice. The reach that it beats is the same sum over the weaker hands alone.

The ends that share a board also share the order of its hands, and so the lanes. A group's reaches are transposed, so
that one vector holds a hand's reach at all of its ends. One sweep up the hands then keeps a running total, and a
running total through each card.

Where a hand blocks nearly all of the range, that difference would be mostly rounding. Such a hand's sum is taken
directly, over the hands that it does not block. That makes the values of the whole game right. The value of a hand at
one decision is a ratio to the reach that it faces there, so an EVALUATE pass looks for such hands at every end.
"""

from typing import Any, NamedTuple

import numpy as np

from cutcard.gpu_kernels.poker.layout import EVALUATE
from cutcard.solver.cpu.jit import helper
from cutcard.solver.cpu.simd import (
    SINGLE_LANES,
    keep_rolled,
    load_at,
    multiply_add,
    prefetch,
    splat,
    store_at,
    transpose,
)
from cutcard.solver.poker.kernels.cpu.plan import Work

_SQUARE = np.arange(SINGLE_LANES) * SINGLE_LANES
_ZERO = np.float32(0)
# A hand that faces less of an end's reach than this would lose over two digits of its value there.
_LEAST_SHARE_AT_AN_END = np.float32(0.01)
_CELLS_PER_LINE = 16
_index = np.uint64  # spares Numba's test for a negative index


class Ahead(NamedTuple):
    """Table cells that are wanted next. The sweep needs no memory, so it fetches so many for each hand meanwhile."""

    own: int
    own_step: int
    other: int
    other_step: int


@helper
def settle_group(
    work: Work, visit: Any, step: Any, group: int, reach: int, values: int, lanes: int, ahead: Ahead
) -> None:
    """`reach`, `values` and `lanes` are places in `work.space`."""
    player = step.player
    space, other, own_hands, hands = work.space, 1 - player, work.hands[player], work.hands[1 - player]
    wins, by_card, square = _places(work, lanes)
    for hand in range(0, work.widths[other], SINGLE_LANES):
        transpose(space, reach + hand, work.group_rows[group, other], lanes + hand * SINGLE_LANES, _SQUARE)
    store_at(space, lanes + work.counts[other] * SINGLE_LANES, splat(_ZERO))
    for card in range(52):
        store_at(space, by_card + card * SINGLE_LANES, splat(_ZERO))

    payoffs, order = 3 * group * SINGLE_LANES, work.order[visit.runout, other]
    has_showdown = work.group_payoffs[payoffs + 2 * SINGLE_LANES] > 0
    total = rounded = lost = splat(_ZERO)
    if has_showdown:
        own_order, ends = work.order[visit.runout, player], work.ends[visit.runout]
        own_start = start = _index(0)
        for strength in range(len(ends)):
            own_end, end = _index(ends[strength, player]), _index(ends[strength, other])
            for place in range(own_start, own_end):
                keep_rolled()
                hand = own_order[place]
                store_at(space, wins + hand * SINGLE_LANES, _unblocked(space, own_hands, hand, by_card, total))
            for place in range(start, end):
                keep_rolled()
                prefetch(work.regrets, ahead.own + np.int64(place) * ahead.own_step)
                rounded, lost = _add(space, hands, order[place], lanes, by_card, rounded, lost)
            total = rounded + lost
            for place in range(own_start, own_end):
                keep_rolled()
                hand = own_order[place]
                at = wins + hand * SINGLE_LANES
                store_at(space, at, load_at(space, at) + _unblocked(space, own_hands, hand, by_card, total))
            own_start, start = own_end, end
            if own_end + end == _index(work.counts[0] + work.counts[1]):
                break
    else:
        # Any order would do. This one gives a fold the same bits whichever ends share its group.
        for turn in range(work.counts[other]):
            prefetch(work.regrets, ahead.own + turn * ahead.own_step)
            rounded, lost = _add(space, hands, order[turn], lanes, by_card, rounded, lost)
        total = rounded + lost

    losing = load_at(work.group_payoffs, payoffs + player * SINGLE_LANES)
    stake = load_at(work.group_payoffs, payoffs + 2 * SINGLE_LANES)
    first_twins = work.first_twins[visit.symmetry, player]
    for first in range(0, work.widths[player], SINGLE_LANES):
        for cell in range(first * ahead.other_step, (first + SINGLE_LANES) * ahead.other_step, _CELLS_PER_LINE):
            keep_rolled()
            prefetch(work.regrets, ahead.other + cell)
            prefetch(work.sums, ahead.other + cell)
        for lane in range(SINGLE_LANES):
            # Twins get the very same bits, so that rounding cannot make their play differ.
            hand = first_twins[_index(first + lane)]
            same = load_at(space, lanes + own_hands[hand, 2])
            value = losing * (_unblocked(space, own_hands, hand, by_card, total) + same)
            if has_showdown:
                value = multiply_add(stake, load_at(space, wins + hand * SINGLE_LANES) + same, value)
            store_at(space, square + lane * SINGLE_LANES, value)
        transpose(space, square, _SQUARE, values + first, work.group_rows[group, 2])

    if step.mode == EVALUATE or work.blocker_counts[player]:
        _settle_blockers(work, visit, step, group, values, lanes, total)


@helper
def _settle_blockers(work: Work, visit: Any, step: Any, group: int, values: int, lanes: int, total: Any) -> None:
    """Replaces the values of the hands that block nearly all of the reach."""
    space, player, evaluating = work.space, step.player, step.mode == EVALUATE
    by_card, square = _places(work, lanes)[1:]
    payoffs, own_hands = 3 * group * SINGLE_LANES, work.hands[player]
    losing = load_at(work.group_payoffs, payoffs + player * SINGLE_LANES)
    stake = load_at(work.group_payoffs, payoffs + 2 * SINGLE_LANES)
    for turn in range(work.counts[player] if evaluating else work.blocker_counts[player]):
        own = turn if evaluating else int(work.blockers[player, turn])
        hand = work.first_twins[visit.symmetry, player, own]
        faced = _unblocked(space, own_hands, hand, by_card, total) + load_at(space, lanes + own_hands[hand, 2])
        if not evaluating or _any_below(space, square, faced, total * splat(_LEAST_SHARE_AT_AN_END)):
            # Before the river there are only folds, which have no stake, so any river's strengths will do.
            faced, beaten = _summed_directly(work, visit.runout, player, hand, lanes)
            store_at(space, square, multiply_add(stake, beaten, losing * faced))
            for lane in range(SINGLE_LANES):
                keep_rolled()
                space[values + work.group_rows[group, 2, lane] + own] = space[square + lane]


@helper
def _places(work: Work, lanes: int) -> tuple[int, int, int]:
    """Behind a group's reaches: its showdowns, its sums by card, and one square."""
    wins = lanes + (work.width + 1) * SINGLE_LANES
    by_card = wins + work.width * SINGLE_LANES
    return wins, by_card, by_card + 52 * SINGLE_LANES


@helper
def _any_below(space: Any, spare: int, lanes: Any, limits: Any) -> bool:
    store_at(space, spare, lanes - limits)
    below = False
    for lane in range(SINGLE_LANES):
        below |= space[spare + lane] < 0
    return below


@helper
def _summed_directly(work: Work, river: int, player: int, hand: int, lanes: int) -> tuple[Any, Any]:
    """The reach that a hand faces; and that counting twice the hands that it beats, and once those that it ties."""
    own, strength = work.hands[player, hand], work.ranks[river, player, hand]
    faced = beaten = splat(_ZERO)
    for other in range(work.counts[1 - player]):
        cards, theirs = work.hands[1 - player, other], work.ranks[river, 1 - player, other]
        if own[0] != cards[0] and own[0] != cards[1] and own[1] != cards[0] and own[1] != cards[1]:
            reach = load_at(work.space, lanes + other * SINGLE_LANES)
            faced = faced + reach
            beaten = multiply_add(reach, splat(np.float32((strength > theirs) + (strength >= theirs))), beaten)
    return faced, beaten


@helper
def _unblocked(space: Any, hands: Any, hand: int, by_card: int, total: Any) -> Any:
    return total - (load_at(space, by_card + hands[hand, 0]) + load_at(space, by_card + hands[hand, 1]))


@helper
def _add(space: Any, hands: Any, hand: int, lanes: int, by_card: int, total: Any, lost: Any) -> tuple[Any, Any]:
    """Also sums what rounding takes from the total: a thousand equal reaches all round the same way."""
    reach = load_at(space, lanes + hand * SINGLE_LANES)
    first, second = by_card + hands[hand, 0], by_card + hands[hand, 1]
    store_at(space, first, load_at(space, first) + reach)
    store_at(space, second, load_at(space, second) + reach)
    larger = total + reach
    return larger, lost + (reach - (larger - total))
