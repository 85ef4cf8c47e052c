"""Choosing moves in Numba, with wealths in the vector lanes.

A stake s on red that wins g(s) is worth W(r - 1, b, x + g(s)) + W(r, b - 1, x - s), and one on black likewise. W never
falls as wealth rises. So if the greatest win together with the loss of s is no better than the best so far, no stake
from s up is, and the search ends.

Swapping the colours gives a state's mirror, which has the same values. Its best moves are the opposite ones, except
that a tie between the colours goes to red in both. So one search gives the moves of both states.
"""

from typing import Any

import numpy as np

from cutcard.gpu_kernels.bankroll.layout import FIRST_LIMB, NEARLY, RADIX
from cutcard.solver.bankroll.table.cpu.rows import Next, Work
from cutcard.solver.cpu.jit import helper
from cutcard.solver.cpu.simd import LANES, greater, keep_rolled, load_at, maximum, multiply_add, select, splat, store_at


@helper
def best_moves(work: Work, layer: Any, after: Next, wealth: int) -> tuple[Any, Any, Any]:
    """For LANES wealths from this one: the best VALUE, the moves, and the mirror's moves."""
    value, stakes, red_lead, _ = _search(work, layer, after, wealth, 1.0)
    zero = splat(0.0)
    return (
        value,
        select(greater(zero, red_lead), zero - stakes, stakes),
        select(greater(red_lead, zero), zero - stakes, stakes),
    )


@helper
def _search(work: Work, layer: Any, after: Next, wealth: int, slack: float) -> tuple[Any, Any, Any, int]:
    """The best VALUE, the least stake that gives it, by how much red beats black there, and the last stake tried.

    No later stake gives more than `slack` times the best. One above a lane's wealth reads the -inf in front of the row.
    """
    rows, winnings, red, black = work.rows, work.winnings, after.red, after.black
    top_stake = min(layer.top_stake, wealth + LANES - 1)
    # Where black may not be bet on, a bet on red stands in for it, and so never beats red.
    black_wins, black_loses = (red, black) if work.red_only else (black, red)
    best, stakes, red_lead = _sum_at(rows, red, black, 0), splat(0.0), splat(0.0)

    # If winning the most and losing the least is no better than passing, nothing is. Targets are often sure or lost.
    most = winnings[np.uint64(top_stake)]
    if not greater(_bound(rows, after, most, min(work.min_bet, top_stake)), best * splat(slack)):
        return best, stakes, red_lead, 0

    for stake in range(work.min_bet, top_stake + 1):
        won = winnings[np.uint64(stake)]
        on_red = _sum_at(rows, red + won, black - stake, 0)
        on_black = _sum_at(rows, black_wins + won, black_loses - stake, 0)
        either = maximum(on_red, on_black)
        better, best = greater(either, best), maximum(either, best)
        stakes, red_lead = select(better, splat(stake), stakes), select(better, on_red - on_black, red_lead)
        if stake % 4 == 1 and (
            wealth + won >= work.goal or not greater(_bound(rows, after, most, stake), best * splat(slack))
        ):
            return best, stakes, red_lead, stake
    return best, stakes, red_lead, top_stake


@helper
def moves_by_margin(work: Work, layer: Any, after: Next, wealth: int, margin: float) -> Any:
    """For values that are rounded, where a later move must be better by the margin."""
    rows, moves = work.rows, splat(0.0)
    bar = _sum_at(rows, after.red, after.black, 0) + splat(margin)
    for stake in range(work.min_bet, min(layer.top_stake, wealth + LANES - 1) + 1):
        won = work.winnings[np.uint64(stake)]
        on_red = _sum_at(rows, after.red + won, after.black - stake, 0)
        on_black = on_red if work.red_only else _sum_at(rows, after.black + won, after.red - stake, 0)
        # A branch that is seldom taken spares each stake the wait for the last one's choice.
        if greater(maximum(on_red, on_black), bar):
            better = greater(on_red, bar)
            bar, moves = select(better, on_red + splat(margin), bar), select(better, splat(stake), moves)
            better = greater(on_black, bar)
            bar, moves = select(better, on_black + splat(margin), bar), select(better, splat(-stake), moves)
    return moves


@helper
def sure_stake(work: Work, layer: Any, after: int, wealth: int) -> int:
    """With one colour left: the least stake that does as well as the greatest."""
    rows, least, greatest = work.rows, work.min_bet, min(layer.top_stake, wealth)
    best = rows[np.uint64(after + work.winnings[np.uint64(greatest)])]
    if greatest < least or rows[np.uint64(after)] == best:
        return 0
    if rows[np.uint64(after + work.winnings[np.uint64(least)])] == best:
        return least
    while least < greatest:
        middle = (least + greatest) >> 1
        if rows[np.uint64(after + work.winnings[np.uint64(middle)])] == best:
            greatest = middle
        else:
            least = middle + 1
    return least


@helper
def _bound(rows: Any, after: Next, most: int, stake: int) -> Any:
    """No stake from this one up does better."""
    on_red = _sum_at(rows, after.red + most, after.black - stake, 0)
    return maximum(on_red, _sum_at(rows, after.black + most, after.red - stake, 0))


@helper
def exact_moves(work: Work, layer: Any, after: Next, wealth: int, best: Any) -> tuple[Any, Any]:
    """The moves and the mirror's, chosen by the limbs among those whose VALUE is near the best. `best` is scratch."""
    value, _, _, top_stake = _search(work, layer, after, wealth, NEARLY)
    rows, near, zero = work.rows, value * splat(NEARLY), splat(0.0)
    moves = mirrored = zero
    for limb in range(FIRST_LIMB, work.planes):
        store_at(best, limb * LANES, _sum_at(rows, after.red, after.black, limb * after.stride))
        keep_rolled()
    for stake in range(work.min_bet, top_stake + 1):
        for on_red in (True, False):
            winning = (after.red if on_red else after.black) + work.winnings[stake]
            losing = (after.black if on_red else after.red) - stake
            contending = greater(_sum_at(rows, winning, losing, 0), near)
            if not contending or (work.red_only and not on_red):
                continue
            excess = zero
            for limb in range(FIRST_LIMB, work.planes):
                difference = _sum_at(rows, winning, losing, limb * after.stride) - load_at(best, limb * LANES)
                excess = multiply_add(excess, splat(RADIX), difference)
                keep_rolled()
            if not on_red:
                ties_red = contending & greater(excess, splat(-1.0)) & greater(moves, splat(stake - 1))
                mirrored = select(ties_red, splat(stake), mirrored)
            better = contending & greater(excess, zero)
            if better:
                move = splat(stake if on_red else -stake)
                moves, mirrored = select(better, move, moves), select(better, zero - move, mirrored)
                for limb in range(FIRST_LIMB, work.planes):
                    total = _sum_at(rows, winning, losing, limb * after.stride)
                    store_at(best, limb * LANES, select(better, total, load_at(best, limb * LANES)))
                    keep_rolled()
    return moves, mirrored


@helper
def _sum_at(rows: Any, first: int, second: int, offset: int) -> Any:
    return load_at(rows, first + offset) + load_at(rows, second + offset)
