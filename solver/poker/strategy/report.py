"""Reports: at some decisions, each player's totals over all hands and over each kind of hand."""

from functools import lru_cache
from math import comb

import numpy as np

from cutcard.gpu_kernels.poker.layout import FOLD
from cutcard.solver.core.cancel import check_stop
from cutcard.solver.core.errors import naming
from cutcard.solver.poker.model.cards import names
from cutcard.solver.poker.model.hand_kinds import kinds_of
from cutcard.solver.poker.model.lines import Line, nodes_of
from cutcard.solver.poker.model.ranges import parse_range
from cutcard.solver.poker.model.spot import Spot
from cutcard.solver.poker.model.tree import build_tree
from cutcard.solver.poker.results import NODE_FIELDS, REPORT, Parts
from cutcard.solver.poker.strategy.decision import apart, mean
from cutcard.solver.poker.strategy.lookup import Strategy

# For ranges of ordinary width.
_BYTES_PER_DECISION, _BYTES_PER_NODE = 1400, 26


def report_lines(spot: Spot) -> list[Line]:
    """The decisions that the spot's report holds. Their cards may be ANY."""
    if not spot.report_lines:
        first_street = build_tree(spot.betting)[0].nodes
        return [Line(node, ()) for node in np.flatnonzero(first_street["kind"] < FOLD).tolist()]
    with naming("report_lines"):
        nodes = nodes_of(spot.betting)
        return [nodes.find(line.strip(), spot.board, any_card=True) for line in spot.report_lines.split(";")]


def report_bytes(spot: Spot) -> int:
    lines = report_lines(spot)
    streets = build_tree(spot.betting)[: 1 + max((len(line.cards) for line in lines), default=0)]
    decisions = sum(len(line.spelled_out(spot.board)) for line in lines)
    return _BYTES_PER_DECISION * decisions + _BYTES_PER_NODE * sum(len(street.nodes) for street in streets)


def report_arrays(strategy: Strategy, ranges: tuple[str, str], lines: list[Line]) -> dict[str, np.ndarray]:
    parts = Parts(REPORT)
    parts.add(**{field.name: strategy.arrays[field.name] for field in NODE_FIELDS})
    parts.add(board_odds=_board_odds(strategy, ranges))
    # Decisions on one board come together, since they share its equities.
    spelled_out = {each for line in lines for each in line.spelled_out(strategy.cards)}
    for number, line in enumerate(sorted(spelled_out, key=lambda line: ([-card for card in line.cards], line.node))):
        check_stop()
        decision = strategy.decision(line)
        parts.add(decision_node=line.node, decision_cards=names(line.cards))
        for player, seat in enumerate(decision.seats):
            members = kinds_of(decision.board, seat.hands)
            kinds = np.flatnonzero(members @ seat.chance)
            chances = members[kinds] * seat.chance
            parts.add(row_decision=[number] * len(kinds), row_player=[player] * len(kinds), row_kind=kinds)
            parts.add(chance=chances.sum(axis=1), combos=members[kinds] @ seat.reach)
            parts.add(ev=mean(seat.value, chances), equity=mean(seat.equity, chances))
            if player == decision.player:
                parts.add(frequency=mean(decision.frequency, chances))
    return parts.joined()


def _board_odds(strategy: Strategy, ranges: tuple[str, str]) -> float:
    """The chance of the board given the ranges, over its chance from a full deck. Aces in them make an ace rarer."""
    size = len(strategy.cards)
    return strategy.pair_weight / _pair_weight_before_the_flop(ranges) * comb(52, size) / comb(48, size)


@lru_cache(maxsize=256)
def _pair_weight_before_the_flop(ranges: tuple[str, str]) -> float:
    oop, ip = map(parse_range, ranges)
    return oop[oop > 0] @ apart(np.flatnonzero(oop), np.flatnonzero(ip)) @ ip[ip > 0]
