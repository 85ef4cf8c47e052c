"""Folds and showdowns in time linear in the hands, with card removal, from running sums.

The opponent's hands are listed once for each of their two cards, and once more all together. Each of those 53 lists
is in order of strength, so a running sum along them holds the reach below any strength, in all and through any card.

Where a hand blocks nearly all of the reach, taking away what it blocks would leave mostly rounding. Its sums are then
taken directly.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cutcard.gpu_kernels.poker.layout import MOSTLY_BLOCKED
from cutcard.solver.poker.model.cards import HAND_BITS
from cutcard.solver.poker.model.spot import Plan

LISTS = 53
_BOARDS_AT_ONCE = 64


class Lists(NamedTuple):
    # [river, 3 * the opponent's hands]: the lists, end to end.
    order: np.ndarray
    # [river, side, list, hand]: where a hand's ties start and end, in its two cards' lists and in the whole one.
    ties: np.ndarray


def lists_of(cards: np.ndarray) -> np.ndarray:
    """[3, hand]"""
    return np.vstack([cards.T, np.full(len(cards), LISTS - 1)])


def list_starts(plan: Plan, player: int) -> np.ndarray:
    """With one more for the end."""
    return np.cumsum([0, *np.bincount(lists_of(plan.players[1 - player].cards).ravel(), minlength=LISTS)])


def showdown_lists(plan: Plan, player: int) -> Lists:
    own, other = lists_of(plan.players[player].cards), lists_of(plan.players[1 - player].cards)
    rivers, strengths = len(plan.runouts[-1]), max(int(ranks.max()) for ranks in plan.ranks) + 1
    lists = Lists(np.empty((rivers, other.size), np.uint16), np.empty((rivers, 2, *own.shape), np.uint16))
    for start in range(0, rivers, _BOARDS_AT_ONCE):
        part = slice(start, start + _BOARDS_AT_ONCE)
        keys = (other * strengths + plan.ranks[1 - player][part, None]).reshape(-1, other.size)
        lists.order[part] = keys.astype(np.uint16).argsort(kind="stable") % other.shape[1]
        rows = np.arange(len(keys))[:, None] * (LISTS * strengths + 1)
        counts = np.bincount((rows + keys + 1).ravel(), minlength=len(keys) * (LISTS * strengths + 1))
        below = counts.reshape(len(keys), -1).cumsum(axis=1).ravel()
        places = rows[..., None] + own * strengths + plan.ranks[player][part, None]
        lists.ties[part, 0], lists.ties[part, 1] = below[places], below[places + 1]
    return lists


def facing(plan: Plan, player: int, reach: np.ndarray) -> np.ndarray:
    """[..., hand]: the opponent's reach, summed over the hands that share no card with it."""
    own, other = plan.players[player], plan.players[1 - player]
    by_card = reach @ other.holds
    blocked = by_card[..., own.cards[:, 0]] + by_card[..., own.cards[:, 1]]
    faced = reach.sum(axis=-1, keepdims=True) - blocked + _same(plan, player, reach)
    for hand, rows, apart in _mostly_blocked(plan, player, reach, faced):
        faced[..., hand][rows] = reach[rows] @ apart
    return faced


def beaten(plan: Plan, player: int, lists: Lists, reach: np.ndarray, faced: np.ndarray, part: slice) -> np.ndarray:
    """[..., river, hand]: as `facing`, which gave `faced`, counting twice the hands that it beats and once those that
    it ties. The rivers are this part of the plan's."""
    rivers, order, ties = np.arange(reach.shape[-2])[:, None], lists.order[part], lists.ties[part]
    sums = np.zeros((*reach.shape[:-1], order.shape[1] + 1))
    np.cumsum(reach[..., rivers, order], axis=-1, out=sums[..., 1:])
    starts = list_starts(plan, player)[lists_of(plan.players[player].cards)]
    within = sum(sums[..., rivers[..., None], ties[:, side]] for side in (0, 1)) - 2 * sums[..., starts]
    found = within[..., 2, :] - within[..., 0, :] - within[..., 1, :] + _same(plan, player, reach)
    for hand, rows, apart in _mostly_blocked(plan, player, reach, faced):
        river = rows.nonzero()[-1]
        counts = 1 + np.sign(plan.ranks[player][part][river, hand, None] - plan.ranks[1 - player][part][river])
        found[..., hand][rows] = (reach[rows] * counts) @ apart
    return found


def _mostly_blocked(
    plan: Plan, player: int, reach: np.ndarray, faced: np.ndarray
) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """(hand, the rows of `reach` of which it blocks nearly all, the opponent's hands that it does not block)"""
    blocked = faced < MOSTLY_BLOCKED * reach.sum(axis=-1, keepdims=True)
    for hand in set(blocked.nonzero()[-1].tolist()):
        own = HAND_BITS[plan.players[player].hands[hand]]
        yield hand, blocked[..., hand], HAND_BITS[plan.players[1 - player].hands] & own == 0


def _same(plan: Plan, player: int, reach: np.ndarray) -> np.ndarray:
    """The identical hand has been taken away through both of its cards."""
    same = plan.players[player].same
    return reach.take(same, axis=-1, mode="clip") * (same < reach.shape[-1])


def pair_weight(plan: Plan) -> float:
    """Of all the pairs of hands that can be dealt."""
    return float(plan.players[0].weights @ facing(plan, 0, plan.players[1].weights))


def equity(plan: Plan) -> float:
    """OOP's, in float64."""
    chances = np.ones(1)
    for street in plan.runouts[1:]:
        chances = np.array([chances[runout.parent] * runout.chance for runout in street])
    own, other = (plan.live(-1, player) * plan.players[player].weights for player in (0, 1))
    lists, total = showdown_lists(plan, 0), 0.0
    for start in range(0, len(chances), _BOARDS_AT_ONCE):
        part = slice(start, start + _BOARDS_AT_ONCE)
        shares = beaten(plan, 0, lists, other[part], facing(plan, 0, other[part]), part) / 2
        total += chances[part] @ (own[part] * shares).sum(axis=1)
    return min(max(total / pair_weight(plan), 0.0), 1.0)
