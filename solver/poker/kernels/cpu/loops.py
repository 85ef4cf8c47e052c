"""A pass in Numba, with hands in the float32 lanes.

Going down, the opponent's reach is multiplied by each action's chance. Coming up, values add at the opponent's
decisions and are mixed at the player's own, where the regrets change by the rule in cfr.py. A locked decision is first
treated as any other; then its locked hands get their reaches or values anew, so their regrets count for nothing.

Run-outs are taken depth first, so that only the tables come from memory, and each of them once.
"""

from typing import Any, NamedTuple

import numpy as np

from cutcard.gpu_kernels.poker.layout import (
    DEAL,
    DOWN,
    DRIFT,
    EVALUATE,
    NEGLIGIBLE,
    NO_LOCK,
    PREDICTION,
    RESPOND,
    TRAIN,
    UP,
)
from cutcard.solver.cpu.jit import helper, kernel
from cutcard.solver.cpu.simd import (
    SINGLE_LANES,
    greater,
    keep_rolled,
    load_at,
    maximum,
    multiply_add,
    select,
    splat,
    store_at,
)
from cutcard.solver.poker.kernels.cpu.plan import Work
from cutcard.solver.poker.kernels.cpu.terminals import Ahead, settle_group

_ZERO, _ONE, _DRIFT, _NEGLIGIBLE, _PREDICTION = map(np.float32, (0, 1, DRIFT, NEGLIGIBLE, PREDICTION))
# With their sums, these fill a second-level cache of 512 kB. Fetching them ahead would only cost time.
_CELLS_THAT_STAY_CACHED = 2**16


class _Places(NamedTuple):
    """In `work.space`: where node 0 of the street would have its rows, and the reaches of the street before."""

    reach: int
    values: int
    earlier_reach: int
    lanes: int


@kernel
def run_visits(work: Work, steps: Any, first_visit: int, end_visit: int, thread: int) -> None:
    shift = thread * work.thread_space
    for step in steps:
        for visit in work.visits[first_visit:end_visit]:
            street, earlier = work.streets[visit.depth], work.streets[max(visit.depth - 1, 0)]
            for block in work.blocks[street.first_block : street.end_block]:
                offset = street.own_space * shift - block.first_node * work.width
                places = _Places(
                    street.reach + offset,
                    street.values + offset,
                    earlier.reach + earlier.own_space * shift,
                    work.lanes_space + shift,
                )
                if visit.phases & DOWN:
                    _descend(work, step, visit, street, block, places)
                if visit.phases & UP:
                    _settle(work, step, visit, street, block, places)
                    _ascend(work, step, visit, street, block, places)


@helper
def _table_row(work: Work, street: Any, visit: Any, player: int, row: int) -> int:
    return street.tables[player, 0] + visit.runout * street.tables[player, 1] + row * work.widths[player]


@helper
def _descend(work: Work, step: Any, visit: Any, street: Any, block: Any, places: _Places) -> None:
    space, width, other = work.space, work.width, 1 - step.player
    live = (2 * visit.board + other) * width
    for line in work.lines[street.first_line + block.first_line : street.first_line + block.end_line]:
        source, root = places.earlier_reach + line.reach[other] * width, places.reach + line.first_node * width
        for hand in range(0, work.widths[other], SINGLE_LANES):
            reach = load_at(work.live, live + hand)
            store_at(space, root + hand, reach * load_at(space, source + hand) if visit.depth else reach)
    for node in work.nodes[street.first_node + block.first_node : street.first_node + block.end_node]:
        if node.kind == other:
            table = _table_row(work, street, visit, other, node.first_row)
            source, children = places.reach + node.reach[other] * width, places.reach + node.first_child * width
            # With a constant for the commonest counts, the loops over actions unroll.
            if node.actions == 2:
                _divide_reach(work, step, 2, table, source, children)
            elif node.actions == 3:
                _divide_reach(work, step, 3, table, source, children)
            elif node.actions == 4:
                _divide_reach(work, step, 4, table, source, children)
            else:
                _divide_reach(work, step, node.actions, table, source, children)
            if node.first_lock != NO_LOCK:
                _lock_reach(work, node, visit, source, children)


@helper
def _strategy(scores: Any, first: int, actions: int, stride: int) -> tuple[Any, Any]:
    """An action's chance is its positive score times the first of these, plus the second."""
    zero = splat(_ZERO)
    total = zero
    for action in range(actions):
        total = total + maximum(load_at(scores, first + action * stride), zero)
    decided = greater(total, splat(_NEGLIGIBLE))
    return select(decided, splat(_ONE) / total, zero), select(decided, zero, splat(_ONE / np.float32(actions)))


@helper
def _divide_reach(work: Work, step: Any, actions: int, table: int, source: int, children: int) -> None:
    space, stride, training = work.space, work.widths[1 - step.player], step.mode == TRAIN
    scores, keep = work.scores if training else work.sums, splat(step.keep_sum[work.predicts])
    for hand in range(0, stride, SINGLE_LANES):
        scale, even = _strategy(scores, table + hand, actions, stride)
        reach = load_at(space, source + hand)
        for action in range(actions):
            cell = table + action * stride + hand
            share = reach * multiply_add(maximum(load_at(scores, cell), splat(_ZERO)), scale, even)
            store_at(space, children + action * work.width + hand, share)
            if training:
                store_at(work.sums, cell, multiply_add(load_at(work.sums, cell), keep, share))


@helper
def _lock_reach(work: Work, node: Any, visit: Any, source: int, children: int) -> None:
    locks = (node.first_lock + visit.runout * node.actions) * work.width
    for hand in range(work.counts[node.kind]):
        if work.locks[locks + hand] != NO_LOCK:
            for cell in range(hand, node.actions * work.width, work.width):
                keep_rolled()
                work.space[children + cell] = work.space[source + hand] * work.locks[locks + cell]


@helper
def _lock_value(work: Work, node: Any, visit: Any, children: int, here: int) -> None:
    locks = (node.first_lock + visit.runout * node.actions) * work.width
    for hand in range(work.counts[node.kind]):
        if work.locks[locks + hand] != NO_LOCK:
            value = _ZERO
            for cell in range(hand, node.actions * work.width, work.width):
                keep_rolled()
                value += work.locks[locks + cell] * work.space[children + cell]
            work.space[here + hand] = value


@helper
def _settle(work: Work, step: Any, visit: Any, street: Any, block: Any, places: _Places) -> None:
    """Next come the player's own rows of this block, and then the opponent's of the block after it."""
    player = step.player
    groups, first, other = block.end_group - block.first_group, block.first_node * work.width, 1 - player
    own = _table_row(work, street, visit, player, block.rows[player, 0])
    following = _table_row(work, street, visit, other, block.rows[other, 1])
    own_cells = (block.rows[player, 1] - block.rows[player, 0]) * work.widths[player]
    other_cells = (block.rows[other, 1] - block.rows[other, 0]) * work.widths[other]
    for turn in range(groups):
        ahead = Ahead(
            own + own_cells * turn // groups,
            own_cells // (groups * work.counts[other]) + 1,
            following + other_cells * turn // groups,
            other_cells // (groups * work.widths[player]) + 1 if len(work.regrets) > _CELLS_THAT_STAY_CACHED else 0,
        )
        group = block.first_group + turn
        settle_group(work, visit, step, group, places.reach + first, places.values + first, places.lanes, ahead)


@helper
def _ascend(work: Work, step: Any, visit: Any, street: Any, block: Any, places: _Places) -> None:
    space, width, player = work.space, work.width, step.player
    for index in range(block.end_node - 1, block.first_node - 1, -1):
        node = work.nodes[street.first_node + index]
        here, children = places.values + index * width, places.values + node.first_child * width
        if node.kind == DEAL:
            slot_size = work.streets[visit.depth + 1].lines * width
            _sum_rows(
                space, visit.gathers + node.first_child * width, visit.slots, slot_size, here, work.widths[player]
            )
            _average_twins(work, work.first_twins[visit.symmetry, player], work.counts[player], here, places.lanes)
        elif node.kind == 1 - player:
            _sum_rows(space, children, node.actions, width, here, work.widths[player])
        elif node.kind == player:
            table = _table_row(work, street, visit, player, node.first_row)
            if step.mode != TRAIN:
                _judge(work, step, node.actions, table, children, here)
            elif work.predicts or not 2 <= node.actions <= 4:
                _learn(work, step, node.actions, table, children, here, work.predicts)
            elif node.actions == 2:
                _learn(work, step, 2, table, children, here, 0)
            elif node.actions == 3:
                _learn(work, step, 3, table, children, here, 0)
            else:
                _learn(work, step, 4, table, children, here, 0)
            if node.first_lock != NO_LOCK:
                _lock_value(work, node, visit, children, here)

    live, chance = (2 * visit.board + player) * width, splat(np.float32(visit.chance))
    for index in range(block.first_line, block.end_line):
        root = places.values + work.lines[street.first_line + index].first_node * width
        target = visit.returns + (index if visit.depth else player) * width
        for hand in range(0, work.widths[player], SINGLE_LANES):
            share = chance * load_at(work.live, live + hand) if visit.depth else chance
            so_far = load_at(space, target + hand) if visit.adds else splat(_ZERO)
            store_at(space, target + hand, multiply_add(load_at(space, root + hand), share, so_far))


@helper
def _sum_rows(space: Any, first: int, rows: int, stride: int, target: int, width: int) -> None:
    for hand in range(0, width, SINGLE_LANES):
        total = load_at(space, first + hand)
        for row in range(1, rows):
            keep_rolled()
            total = total + load_at(space, first + row * stride + hand)
        store_at(space, target + hand, total)


@helper
def _average_twins(work: Work, first_twins: Any, count: int, row: int, spare: int) -> None:
    space = work.space
    for place in range(2 * count):
        space[spare + place] = 0
    for hand in range(count):
        space[spare + 2 * first_twins[hand]] += space[row + hand]
        space[spare + 2 * first_twins[hand] + 1] += 1
    for hand in range(count):
        space[row + hand] = space[spare + 2 * first_twins[hand]] / space[spare + 2 * first_twins[hand] + 1]


@helper
def _mixed_value(work: Work, scores: Any, first: int, actions: int, stride: int, children: int) -> Any:
    scale, even = _strategy(scores, first, actions, stride)
    value = splat(_ZERO)
    for action in range(actions):
        chance = multiply_add(maximum(load_at(scores, first + action * stride), splat(_ZERO)), scale, even)
        value = multiply_add(chance, load_at(work.space, children + action * work.width), value)
    return value


@helper
def _learn(work: Work, step: Any, actions: int, table: int, children: int, here: int, predicts: int) -> None:
    space, regrets, stride = work.space, work.regrets, work.widths[step.player]
    keep_positive, keep_negative = splat(step.keep_positive), splat(step.keep_negative)
    for hand in range(0, stride, SINGLE_LANES):
        value = _mixed_value(work, work.scores if predicts else regrets, table + hand, actions, stride, children + hand)
        store_at(space, here + hand, value)
        for action in range(actions):
            cell = table + action * stride + hand
            regret, gain = load_at(regrets, cell), load_at(space, children + action * work.width + hand) - value
            keep = select(greater(regret, splat(_ZERO)), keep_positive, keep_negative)
            regret = multiply_add(regret, keep, gain - splat(_DRIFT))
            store_at(regrets, cell, regret)
            if predicts:
                store_at(work.scores, cell, multiply_add(gain, splat(_PREDICTION), maximum(regret, splat(_ZERO))))


@helper
def _judge(work: Work, step: Any, actions: int, table: int, children: int, here: int) -> None:
    space, stride = work.space, work.widths[step.player]
    for hand in range(0, stride, SINGLE_LANES):
        value = load_at(space, children + hand)
        for action in range(actions):
            keep_rolled()
            action_value = load_at(space, children + action * work.width + hand)
            value = maximum(value, action_value)
            if step.mode == EVALUATE:
                store_at(work.regrets, table + action * stride + hand, action_value)
        if step.mode != RESPOND:
            value = _mixed_value(work, work.sums, table + hand, actions, stride, children + hand)
        store_at(space, here + hand, value)
