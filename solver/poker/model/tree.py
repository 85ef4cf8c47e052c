"""The betting, which is the same on every run-out."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cutcard.gpu_kernels.poker.layout import DEAL, FOLD, IP, LINE, NO_LOCK, NODE, OOP, SHOWDOWN
from cutcard.solver.poker.model.sizes import StreetSizes

MAX_NODES = 100_000
PLAYERS, STREETS = ("oop", "ip"), ("flop", "turn", "river")
ACTIONS = ("start", "check", "bet", "fold", "call", "raise", "allin")
_START, _CHECK, _BET, _FOLD, _CALL, _RAISE, _ALL_IN = range(len(ACTIONS))
_SAME_SIZE = 1e-9


class TooManyNodesError(Exception):
    pass


class Betting(NamedTuple):
    pot: float
    stack: float
    # By street, from the first one played.
    sizes: tuple[StreetSizes, ...]
    allin_threshold: float
    max_raises: float
    rake: float
    rake_cap: float


class Position(NamedTuple):
    """A node, in chips."""

    kind: int
    # What led here.
    action: int
    # What each player put in on earlier streets, and then on this one.
    before: float
    totals: tuple[float, float]
    # The bets and raises so far on this street.
    wagers: int = 0


class Street(NamedTuple):
    nodes: np.ndarray  # NODE
    lines: np.ndarray  # LINE
    positions: list[Position]
    # Of each player's tables.
    rows: tuple[int, int]


class _Entry(NamedTuple):
    """A way into a street."""

    before: float
    # Where each player's reach is, on the street before.
    reach: tuple[int, int]
    oop_called: bool


@lru_cache(maxsize=16)
def build_tree(betting: Betting) -> tuple[Street, ...]:
    streets: list[Street] = []
    entries, room = [_Entry(0.0, (0, 0), False)], MAX_NODES
    for depth in range(len(betting.sizes)):
        street, entries = _street(betting, depth, entries, room)
        streets.append(street)
        room -= len(street.nodes)
    return tuple(streets)


def _street(betting: Betting, depth: int, entries: list[_Entry], room: int) -> tuple[Street, list[_Entry]]:
    """Also returns the next street's entries."""
    closed = SHOWDOWN if depth == len(betting.sizes) - 1 else DEAL
    positions: list[Position] = []
    nodes: list[tuple] = []
    exits: list[_Entry] = []
    lines, reaches, rows = [], [], [0, 0]
    for before, entering_reach, oop_called in entries:
        root, sizes = len(positions), betting.sizes[depth]
        if oop_called:
            sizes = sizes._replace(oop_bets=sizes.donk_bets)
        positions.append(Position(closed if before == betting.stack else OOP, _START, before, (0.0, 0.0)))
        reaches.append((root, root))
        while len(nodes) < len(positions):
            position, reach = positions[len(nodes)], reaches[len(nodes)]
            kind, matched = position.kind, position.totals[OOP]
            first_child = actions = first_row = 0
            if kind == DEAL:
                first_child = len(exits)
                put_in = betting.stack if matched == betting.stack - before else before + matched
                exits.append(_Entry(put_in, reach, position.action == _CALL and reach[OOP] == len(nodes)))
            elif kind < FOLD:
                first_child, first_row = len(positions), rows[kind]
                for child in _children(betting, sizes, len(betting.sizes) - depth, position):
                    reaches.append((len(positions), reach[IP]) if kind == OOP else (reach[OOP], len(positions)))
                    positions.append(child)
                actions = len(positions) - first_child
                rows[kind] += actions
                if len(positions) > room:
                    raise TooManyNodesError
            nodes.append((kind, first_child, actions, first_row))
        lines.append((root, len(nodes), entering_reach))
    records = np.zeros(len(nodes), NODE)
    records["kind"], records["first_child"], records["actions"], records["first_row"] = zip(*nodes, strict=True)
    records["first_lock"], records["reach"] = NO_LOCK, reaches
    records["losing"], records["stake"] = _payoffs(betting, positions, records["kind"] == FOLD)
    return Street(records, np.array(lines, LINE), positions, (rows[OOP], rows[IP])), exits


def _payoffs(betting: Betting, positions: list[Position], folds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """NODE's `losing` and `stake`. The loser is out half of the final pot; the winner gains that, less the rake."""
    before, totals = np.array([each.before for each in positions]), np.array([each.totals for each in positions])
    matched = totals.min(axis=1)
    at_risk = 0.5 + (before + matched) / betting.pot
    rake = np.minimum(betting.rake * 2 * at_risk, betting.rake_cap / betting.pot)
    wins_by_fold = folds[:, None] & (totals > matched[:, None])
    return np.where(wins_by_fold, (at_risk - rake)[:, None], -at_risk[:, None]), np.where(folds, 0, at_risk - rake / 2)


def _children(betting: Betting, sizes: StreetSizes, streets_left: int, position: Position) -> Iterator[Position]:
    player, _, before, totals, wagers = position
    mine, theirs = totals[player], totals[1 - player]
    pot, behind = betting.pot + 2 * before, betting.stack - before
    closed = SHOWDOWN if streets_left == 1 else DEAL
    if mine == theirs:
        yield Position(IP if player == OOP else closed, _CHECK, before, totals)
        action, listed = _BET, sizes.oop_bets if player == OOP else sizes.ip_bets
    else:
        yield Position(FOLD, _FOLD, before, totals)
        yield Position(closed, _CALL, before, (theirs, theirs))
        action, listed = _RAISE, sizes.oop_raises if player == OOP else sizes.ip_raises
        if theirs >= behind or wagers > betting.max_raises:
            return
    least, last = 2 * theirs - mine, -math.inf
    for total in sorted(max(size.total(theirs, pot, behind, streets_left), least) for size in listed):
        if total >= betting.allin_threshold * behind - _SAME_SIZE * pot:
            action, total = _ALL_IN, behind
        if total > last + _SAME_SIZE * pot:
            after = (total, theirs) if player == OOP else (theirs, total)
            yield Position(1 - player, action, before, after, wagers + 1)
            last = total
