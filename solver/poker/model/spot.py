"""One case, and the plan that the kernels run over.

The game tree is the betting of each street times its run-outs. So the tables hold a number for each street, player,
run-out, action and hand, in that order, and the plan needs each street's betting only once.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cutcard.gpu_kernels.poker.layout import NO_LOCK, ROW_ALIGNMENT
from cutcard.solver.core.columns import Columns
from cutcard.solver.poker.model.cards import HAND_BITS, HANDS, SWAPPED_HANDS, bits_of, parse_cards
from cutcard.solver.poker.model.evaluator import strength
from cutcard.solver.poker.model.lines import ANY, nodes_of
from cutcard.solver.poker.model.locks import PlacedLock, place_locks
from cutcard.solver.poker.model.ranges import live_weights
from cutcard.solver.poker.model.runouts import Runout, Symmetry, runouts_of, symmetry_of
from cutcard.solver.poker.model.sizes import StreetSizes, read_sizes, size_key
from cutcard.solver.poker.model.tree import STREETS, Betting, Street, build_tree

_BOARDS_AT_ONCE = 64
# Prediction pays where a range is this narrow and the accuracy this fine; see cfr.py. It takes a third table, of at
# most so many cells.
_FEW_HANDS, _FINE_ACCURACY, _MOST_PREDICTED_CELLS = 60, 0.001, 25 * 10**6


class Spot(NamedTuple):
    board: tuple[int, ...]
    ranges: tuple[str, str]
    betting: Betting
    locks: str
    accuracy: float
    max_iterations: int
    max_bytes: float
    # How many streets poker_strategy stores.
    kept_streets: int
    report_lines: str

    @property
    def raked(self) -> bool:
        return self.betting.rake > 0 and self.betting.rake_cap > 0

    def placed_locks(self) -> list[PlacedLock]:
        return place_locks(self.locks, nodes_of(self.betting), self.board, self.ranges) if self.locks else []


def spots_of(cases: Columns) -> Iterator[Spot]:
    for index, text in enumerate(cases["board"]):
        board = parse_cards(text)
        first = len(board) - 3
        sizes = tuple(_street_sizes(cases, index, street, street == STREETS[first]) for street in STREETS[first:])
        numbers = {name: float(cases[name][index]) for name in Betting._fields if name != "sizes"}
        yield Spot(
            board,
            (cases["oop_range"][index], cases["ip_range"][index]),
            Betting(sizes=sizes, **numbers),
            cases["locks"][index],
            float(cases["accuracy"][index]),
            int(cases["max_iterations"][index]),
            float(cases["max_gigabytes"][index]) * 1e9,
            max(STREETS.index(cases["strategy_street"][index]) - first, 0) + 1,
            cases["report_lines"][index],
        )


def _street_sizes(cases: Columns, index: int, street: str, is_first: bool) -> StreetSizes:
    """The first street has no bettor to lead into."""
    fields = ["oop_bets" if is_first and field == "donk_bets" else field for field in StreetSizes._fields]
    return StreetSizes(*(read_sizes(cases[size_key(each, street)][index], each.endswith("raises")) for each in fields))


@dataclass(frozen=True)
class Player:
    # Indices into HANDS, of those with any weight.
    hands: np.ndarray
    # The greatest is 1.
    weights: np.ndarray
    # Where the opponent has the same hand; or else the opponent's number of hands.
    same: np.ndarray

    @cached_property
    def cards(self) -> np.ndarray:
        return HANDS[self.hands]

    @cached_property
    def holds(self) -> np.ndarray:
        """[hand, card]: 1 for each of its two cards."""
        holds = np.zeros((len(self.hands), 52))
        holds[np.arange(len(self.hands))[:, None], self.cards] = 1
        return holds

    @property
    def width(self) -> int:
        return -(-len(self.hands) // ROW_ALIGNMENT) * ROW_ALIGNMENT


class Plan:
    """Each part is worked out when it is first used, so that sizing a spot costs little."""

    def __init__(self, spot: Spot) -> None:
        self.spot = spot
        weights = [live_weights(spot.board, text) for text in spot.ranges]
        hands = [np.flatnonzero(each) for each in weights]
        self.players = [
            Player(own, each[own] / each.max(), _places(other)[own])
            for own, other, each in zip(hands, hands[::-1], weights, strict=True)
        ]
        self._locks = spot.placed_locks()
        named_cards = [card for each in self._locks for card in each.line.cards if card != ANY]
        symmetry = symmetry_of(spot.board, weights + [each.lock.named for each in self._locks], named_cards)
        self.runouts: list[list[Runout]] = runouts_of(spot.board, symmetry)

    @cached_property
    def streets(self) -> tuple[Street, ...]:
        """The tree, with each locked node's place in `locks`."""
        streets = build_tree(self.spot.betting)
        if not self._locks:
            return streets
        nodes, row = np.concatenate([street.nodes for street in streets]), 0
        for node, depth in {each.line.node: len(each.line.cards) for each in self._locks}.items():
            nodes["first_lock"][node] = row
            row += len(self.runouts[depth]) * nodes["actions"][node]
        parts = np.split(nodes, np.cumsum([len(street.nodes) for street in streets]))
        return tuple(street._replace(nodes=own) for street, own in zip(streets, parts, strict=False))

    @cached_property
    def lock_rows(self) -> int:
        return sum(
            len(runouts) * int(street.nodes["actions"][street.nodes["first_lock"] != NO_LOCK].sum())
            for runouts, street in zip(self.runouts, self.streets, strict=True)
        )

    @cached_property
    def locks(self) -> np.ndarray:
        """[row, hand], as NODE describes. Where two locks name a hand, the later one holds."""
        locks = np.full((self.lock_rows, self.width), float(NO_LOCK))
        nodes = np.concatenate([street.nodes for street in self.streets]) if self._locks else ()
        for lock, line, chances in self._locks:
            node = nodes[line.node]
            for index, runout in enumerate(self.runouts[len(line.cards)]):
                if line.fits(runout.dealt):
                    held = lock.holds(self.spot.board + runout.dealt, self.players[node["kind"]].hands)
                    rows = locks[node["first_lock"] + index * len(chances) :][: len(chances)]
                    rows[:, np.flatnonzero(held)] = chances[:, None]
        return locks

    @cached_property
    def predicts(self) -> bool:
        narrow = min(len(player.hands) for player in self.players) <= _FEW_HANDS
        return narrow and self.spot.accuracy <= _FINE_ACCURACY and int(self.table_starts[-1]) <= _MOST_PREDICTED_CELLS

    @property
    def width(self) -> int:
        return max(player.width for player in self.players)

    @cached_property
    def table_starts(self) -> np.ndarray:
        """Where each table [run-out, row, hand] starts in one flat array, by 2 * street + player; then the end."""
        sizes = [
            len(runouts) * rows * player.width
            for runouts, street in zip(self.runouts, self.streets, strict=True)
            for rows, player in zip(street.rows, self.players, strict=True)
        ]
        return np.cumsum([0, *sizes])

    def table(self, flat: np.ndarray, depth: int, player: int) -> np.ndarray:
        start, end = self.table_starts[2 * depth + player :][:2]
        shape = len(self.runouts[depth]), self.streets[depth].rows[player], self.players[player].width
        return flat[start:end].reshape(shape)[..., : len(self.players[player].hands)]

    @cached_property
    def boards(self) -> list[np.ndarray]:
        """By street: each run-out's whole board, as bits."""
        return [np.array([bits_of(self.spot.board + each.dealt) for each in street]) for street in self.runouts]

    def live(self, depth: int, player: int) -> np.ndarray:
        """[run-out, hand]: the hand uses no card of the board."""
        return self.boards[depth][:, None] & HAND_BITS[self.players[player].hands] == 0

    @cached_property
    def symmetries(self) -> dict[Symmetry, int]:
        """Those that some run-out has, numbered."""
        found = dict.fromkeys(runout.symmetry for street in self.runouts for runout in street)
        return {symmetry: number for number, symmetry in enumerate(found)}

    @cached_property
    def first_twins(self) -> list[np.ndarray]:
        """By player, [symmetry, hand]: the first of the hands that the symmetry makes alike."""
        return [
            np.array(
                [_places(each.hands)[SWAPPED_HANDS[list(swaps)].min(axis=0)[each.hands]] for swaps in self.symmetries]
            )
            for each in self.players
        ]

    @cached_property
    def ranks(self) -> list[np.ndarray]:
        """By player, [river, hand]: how many distinct strengths in the two ranges are below the hand's."""
        hands = np.flatnonzero(np.bincount(np.concatenate([player.hands for player in self.players])))
        ranks = np.zeros((len(self.boards[-1]), len(hands)), np.int16)
        for start in range(0, len(ranks), _BOARDS_AT_ONCE):
            boards = self.boards[-1][start : start + _BOARDS_AT_ONCE, None]
            strengths = strength(boards | HAND_BITS[hands]) * (boards & HAND_BITS[hands] == 0)
            rivers, order = np.arange(len(boards))[:, None], strengths.argsort()
            rising = strengths[rivers, order]
            ranks[start + rivers, order[:, 1:]] = (rising[:, 1:] > rising[:, :-1]).cumsum(axis=1)
        return [ranks[:, _places(hands)[player.hands]] for player in self.players]


def _places(hands: np.ndarray) -> np.ndarray:
    """For each of the HANDS, its place among these, or else their number."""
    places = np.full(len(HANDS), len(hands))
    places[hands] = np.arange(len(hands))
    return places
