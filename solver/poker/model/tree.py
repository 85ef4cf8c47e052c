"""The betting, which is the same on every run-out."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cutcard.gpu_kernels.poker.layout import DEAL, FOLD, IP, LINE, NODE, OOP, SHOWDOWN

MAX_NODES = 100_000
ACTIONS = ("start", "check", "bet", "fold", "call", "raise", "allin")
_START, _CHECK, _BET, _FOLD, _CALL, _RAISE, _ALL_IN = range(len(ACTIONS))
_SAME_SIZE = 1e-9


class TooManyNodesError(Exception):
    pass


class Betting(NamedTuple):
    pot: float
    stack: float
    # [street from the first one played][player] -> (bets, raises); infinity is all-in. A raise below 0 is by
    # that share of the pot after a call.
    sizes: tuple[tuple[tuple[tuple[float, ...], tuple[float, ...]], ...], ...]


class Position(NamedTuple):
    """A node, in chips."""

    kind: int
    # What led here.
    action: int
    # What each player put in on earlier streets, and then on this one.
    before: float
    totals: tuple[float, float]


class Street(NamedTuple):
    nodes: np.ndarray  # NODE
    lines: np.ndarray  # LINE
    positions: list[Position]
    # Of each player's tables.
    rows: tuple[int, int]


@lru_cache(maxsize=16)
def build_tree(betting: Betting) -> tuple[Street, ...]:
    streets: list[Street] = []
    entries, room = [(0.0, (0, 0))], MAX_NODES
    for depth in range(len(betting.sizes)):
        street, entries = _street(betting, depth, entries, room)
        streets.append(street)
        room -= len(street.nodes)
    return tuple(streets)


def _street(
    betting: Betting, depth: int, entries: list[tuple[float, tuple[int, int]]], room: int
) -> tuple[Street, list[tuple[float, tuple[int, int]]]]:
    """An entry is what each player has put in, and where their reaches are. Also returns the next street's."""
    closed = SHOWDOWN if depth == len(betting.sizes) - 1 else DEAL
    positions: list[Position] = []
    nodes: list[tuple] = []
    exits: list[tuple[float, tuple[int, int]]] = []
    lines, reaches, rows = [], [], [0, 0]
    for before, entering_reach in entries:
        root = len(positions)
        positions.append(Position(closed if before == betting.stack else OOP, _START, before, (0.0, 0.0)))
        reaches.append((root, root))
        while len(nodes) < len(positions):
            position, reach = positions[len(nodes)], reaches[len(nodes)]
            kind, (oop_total, ip_total) = position.kind, position.totals
            first_child = actions = first_row = 0
            at_risk = 0.5 + (before + min(oop_total, ip_total)) / betting.pot
            losing, stake = (-at_risk, -at_risk), at_risk
            if kind == FOLD:
                losing, stake = ((-at_risk, at_risk) if oop_total < ip_total else (at_risk, -at_risk)), 0
            elif kind == DEAL:
                first_child = len(exits)
                exits.append((betting.stack if oop_total == betting.stack - before else before + oop_total, reach))
            elif kind != SHOWDOWN:
                first_child, first_row = len(positions), rows[kind]
                for child in _children(betting, depth, position, closed):
                    reaches.append((len(positions), reach[IP]) if kind == OOP else (reach[OOP], len(positions)))
                    positions.append(child)
                actions = len(positions) - first_child
                rows[kind] += actions
                if len(positions) > room:
                    raise TooManyNodesError
            nodes.append((kind, first_child, actions, first_row, reach, losing, stake))
        lines.append((root, len(nodes), entering_reach))
    return Street(np.array(nodes, NODE), np.array(lines, LINE), positions, (rows[OOP], rows[IP])), exits


def _children(betting: Betting, depth: int, position: Position, closed: int) -> Iterator[Position]:
    player, _, before, totals = position
    mine, theirs = totals[player], totals[1 - player]
    pot, behind = betting.pot + 2 * before, betting.stack - before
    bets, raises = betting.sizes[depth][player]
    if mine == theirs:
        yield Position(IP if player == OOP else closed, _CHECK, before, totals)
        action, wanted = _BET, [size * pot for size in bets]
    else:
        yield Position(FOLD, _FOLD, before, totals)
        yield Position(closed, _CALL, before, (theirs, theirs))
        asked = [size * theirs if size > 0 else theirs - size * (pot + 2 * theirs) for size in raises]
        action, wanted = _RAISE, sorted(max(total, 2 * theirs - mine) for total in asked if theirs < behind)
    last = -math.inf
    for total in wanted:
        if total >= behind - _SAME_SIZE * pot:
            action, total = _ALL_IN, behind
        if total > last + _SAME_SIZE * pot:
            yield Position(1 - player, action, before, (total, theirs) if player == OOP else (theirs, total))
            last = total
