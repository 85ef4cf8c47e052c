"""A plan laid out for loops.py.

The value of dealing a card is the sum over the run-outs that follow of each one's chance times its value. So a run-out
is visited on the way down, for the reaches, and again once its children have added their values; a river needs one
visit. The plan is that list of visits, and the places where each reads and writes.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cutcard.gpu_kernels.poker.layout import DOWN, FOLD, SHOWDOWN, UP
from cutcard.solver.cpu.simd import SINGLE_LANES, aligned
from cutcard.solver.poker.model.showdowns import facing
from cutcard.solver.poker.model.spot import Plan
from cutcard.solver.poker.model.tree import Street

# The river is taken some lines at a time, so that their reaches and values stay in the cache.
_ENDS_PER_BLOCK = 128
# A hand that faces less of the range than this would lose over a digit of float32 by subtracting what it blocks.
_LEAST_SHARE_FACED = 0.1


def _record(names: str, *more: tuple) -> np.dtype:
    return np.dtype([*((name, "i8") for name in names.split()), *more])


BLOCK = _record("first_line end_line first_node end_node first_group end_group", ("rows", "i8", (2, 2)))
# Offsets into `space` are for thread 0; `own_space` is 1 where each thread has its own. `first_node` is in `nodes`.
STREET = _record("first_block end_block first_node first_line lines reach values own_space", ("tables", "i8", (2, 2)))
# One turn at a run-out. Its lines' values go to `returns`; those of its DEALs are the sum of `slots` from `gathers`.
VISIT = _record("phases depth runout board symmetry returns adds gathers slots", ("chance", "f8"))


class Work(NamedTuple):
    """Arrays by hand have [player, hand] as their last axes, padded to `width`."""

    width: int
    counts: np.ndarray
    widths: np.ndarray
    nodes: np.ndarray
    lines: np.ndarray
    streets: np.ndarray
    blocks: np.ndarray
    visits: np.ndarray
    # A group is SINGLE_LANES folds or showdowns. [group, OOP's reach | IP's reach | value, lane]: where their rows are.
    group_rows: np.ndarray
    # [group, OOP's losing | IP's losing | stake, lane], flat.
    group_payoffs: np.ndarray
    # [player, hand, first card | second card | same hand], times SINGLE_LANES.
    hands: np.ndarray
    first_twins: np.ndarray
    # [river, player, place]: the hands from the weakest up; and [river, strength, player]: where those of it end.
    order: np.ndarray
    ends: np.ndarray
    # [river, player, hand]: its strength.
    ranks: np.ndarray
    # [player, place]: the hands that block nearly all of the opponent's range; and [player], how many there are.
    blockers: np.ndarray
    blocker_counts: np.ndarray
    # [board, player, hand], flat. On the first street it holds the range's weights.
    live: np.ndarray
    regrets: np.ndarray
    # What the current play is in proportion to: the regrets themselves, unless the spot predicts.
    scores: np.ndarray
    predicts: int
    # The plan's, flat.
    locks: np.ndarray
    sums: np.ndarray
    # All scratch space. It starts with the root's values for the two players.
    space: np.ndarray
    thread_space: int
    lanes_space: int


def lay_out(plan: Plan, threads: int) -> Work:
    width, players = plan.width, plan.players
    streets, blocks, group_rows, group_payoffs, most_nodes = _streets(plan)
    visits, size = _visits(plan, 2 * width)
    streets["reach"] = size + 2 * width * (np.cumsum(most_nodes) - most_nodes)
    streets["values"] = streets["reach"] + width * most_nodes
    lanes_space = size + 2 * width * int(most_nodes.sum())
    thread_space = lanes_space - int(streets["values"][0] + width * most_nodes[0]) + lanes_size(width)

    hands = np.zeros((2, width, 3), np.int32)
    first_twins = np.zeros((len(plan.symmetries), 2, width), np.uint16)
    order = np.zeros((len(plan.runouts[-1]), 2, width), np.uint16)
    ends = np.zeros((len(order), max(int(ranks.max()) for ranks in plan.ranks) + 1, 2), np.uint16)
    live = aligned(sum(map(len, plan.runouts)) * 2 * width, np.float32).reshape(-1, 2, width)
    all_ranks, blockers, blocker_counts = np.zeros_like(order), np.zeros((2, width), np.uint16), np.zeros(2, np.int64)
    for index, (player, ranks) in enumerate(zip(players, plan.ranks, strict=True)):
        own = slice(len(player.hands))
        hands[index, own] = np.column_stack([player.cards, player.same]) * SINGLE_LANES
        first_twins[:, index, own], order[:, index, own] = plan.first_twins[index], ranks.argsort(kind="stable")
        keys = np.arange(len(ranks))[:, None] * ends.shape[1] + ranks
        ends[..., index] = np.bincount(keys.ravel(), minlength=ends.size // 2).reshape(len(ranks), -1).cumsum(axis=1)
        live[:, index, own] = np.concatenate([plan.live(depth, index) for depth in range(len(streets))])
        live[0, index, own] = player.weights
        all_ranks[:, index, own] = ranks
        blocking = _blockers(plan, index)
        blockers[index, : len(blocking)], blocker_counts[index] = blocking, len(blocking)

    regrets = aligned(int(plan.table_starts[-1]), np.float32)
    return Work(
        width=width,
        counts=np.array([len(player.hands) for player in players]),
        widths=np.array([player.width for player in players]),
        nodes=np.concatenate([street.nodes for street in plan.streets]),
        lines=np.concatenate([street.lines for street in plan.streets]),
        streets=streets,
        blocks=blocks,
        visits=visits,
        group_rows=group_rows,
        group_payoffs=group_payoffs,
        hands=hands,
        first_twins=first_twins,
        order=order,
        ends=ends,
        ranks=all_ranks,
        blockers=blockers,
        blocker_counts=blocker_counts,
        live=live.ravel(),
        regrets=regrets,
        scores=aligned(len(regrets), np.float32) if plan.predicts else regrets,
        predicts=int(plan.predicts),
        locks=plan.locks.astype(np.float32).ravel(),
        sums=aligned(int(plan.table_starts[-1]), np.float32),
        space=aligned(lanes_space + lanes_size(width) + (threads - 1) * thread_space, np.float32),
        thread_space=thread_space,
        lanes_space=lanes_space,
    )


def _blockers(plan: Plan, player: int) -> np.ndarray:
    """Twins are in or out together, whatever the rounding."""
    other = plan.players[1 - player]
    weights = other.weights
    # Most ranges have no card that is held often enough for two to block so much.
    if 2 * np.bincount(other.cards.ravel(), weights.repeat(2)).max() < (1 - _LEAST_SHARE_FACED) * weights.sum():
        return np.empty(0, np.intp)
    faced = facing(plan, player, weights)[plan.first_twins[player][0]]
    return np.flatnonzero(faced < _LEAST_SHARE_FACED * weights.sum())


def lanes_size(width: int) -> int:
    """A group's reaches with one of zeros, its showdowns, its sums by card, and one square."""
    return (width + 1 + width + 52 + SINGLE_LANES) * SINGLE_LANES


def _streets(plan: Plan) -> tuple[np.ndarray, ...]:
    streets = np.zeros(len(plan.streets), STREET)
    blocks: list[tuple] = []
    group_rows, group_payoffs, most_nodes = [], [], []
    groups = first_node = first_line = 0
    for depth, street in enumerate(plan.streets):
        first_block, sizes = len(blocks), []
        cuts = _block_cuts(street) if depth == len(streets) - 1 else [0, len(street.lines)]
        rows = np.zeros(2, np.int64)
        for start, end in pairwise(cuts):
            low, high = int(street.lines["first_node"][start]), int(street.lines["end_node"][end - 1])
            nodes = street.nodes[low:high]
            ends = np.concatenate([np.flatnonzero(nodes["kind"] == kind) for kind in (SHOWDOWN, FOLD)])
            # Spare lanes repeat the last one.
            ends = np.append(ends, ends[-1:].repeat(-len(ends) % SINGLE_LANES)).reshape(-1, SINGLE_LANES)
            reach, losing = nodes["reach"][ends] - low, nodes["losing"][ends]
            group_rows.append(np.stack([reach[..., 0], reach[..., 1], ends], axis=1) * plan.width)
            group_payoffs.append(np.stack([losing[..., 0], losing[..., 1], nodes["stake"][ends]], axis=1))
            end_rows = rows + np.bincount(nodes["kind"], nodes["actions"], 2)[:2].astype(np.int64)
            blocks.append((start, end, low, high, groups, groups + len(ends), np.column_stack([rows, end_rows])))
            groups, rows = groups + len(ends), end_rows
            sizes.append(high - low)
        tables = [
            (plan.table_starts[2 * depth + each], street.rows[each] * plan.players[each].width) for each in (0, 1)
        ]
        streets[depth] = first_block, len(blocks), first_node, first_line, len(street.lines), 0, 0, depth > 0, tables
        first_node, first_line = first_node + len(street.nodes), first_line + len(street.lines)
        most_nodes.append(max(sizes))
    payoffs = np.concatenate(group_payoffs).ravel()
    return streets, np.array(blocks, BLOCK), np.concatenate(group_rows), payoffs, np.array(most_nodes)


def _block_cuts(street: Street) -> list[int]:
    cuts, taken = [0], 0
    for line, ends in enumerate(
        np.add.reduceat(street.nodes["kind"] >= FOLD, street.lines["first_node"], dtype=int).tolist()
    ):
        if taken and taken + ends > _ENDS_PER_BLOCK:
            cuts.append(line)
            taken = 0
        taken += ends
    return [*cuts, len(street.lines)]


def _visits(plan: Plan, start: int) -> tuple[np.ndarray, int]:
    """Depth first. Each child of the root returns to a slot of its own, so that threads change no sum's order."""
    slot_sizes = [len(street.lines) * plan.width for street in plan.streets[1:]]
    slots = len(plan.runouts[1]) if slot_sizes else 0
    slot_starts = np.cumsum([start, *(slots * size for size in slot_sizes)]).tolist()
    first_boards = np.cumsum([0, *map(len, plan.runouts)]).tolist()
    visits: list[tuple] = []
    next_runouts = [0] * len(plan.runouts)

    def visit(depth: int, returns: int, adds: bool) -> None:
        index = next_runouts[depth]
        next_runouts[depth] += 1
        runout = plan.runouts[depth][index]
        place = (depth, index, first_boards[depth] + index, plan.symmetries[runout.symmetry], returns, adds)
        if depth == len(slot_sizes):
            visits.append((DOWN | UP, *place, 0, 0, runout.chance))
            return
        gathers, below, children = slot_starts[depth] + index * slot_sizes[depth], plan.runouts[depth + 1], 0
        visits.append((DOWN, *place, 0, 0, runout.chance))
        while next_runouts[depth + 1] < len(below) and below[next_runouts[depth + 1]].parent == index:
            visit(depth + 1, gathers + (0 if depth else children * slot_sizes[0]), depth > 0 and children > 0)
            children += 1
        visits.append((UP, *place, gathers, 1 if depth else children, runout.chance))

    visit(0, 0, False)
    return np.array(visits, VISIT), slot_starts[-1]
