"""Looking decisions up in a stored strategy."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from math import perm, prod
from typing import TYPE_CHECKING

import numpy as np

from cutcard.solver.poker.model.cards import (
    HAND_BITS,
    HAND_INDEX,
    SUITS,
    SWAPPED_CARDS,
    SWAPPED_HANDS,
    SWAPS,
    bits_of,
    card_of,
    hand_names,
    names,
    parse_cards,
)
from cutcard.solver.poker.model.lines import ANY, ANY_WORD, Line, Nodes
from cutcard.solver.poker.model.tree import PLAYERS
from cutcard.solver.poker.strategy.decision import Decision, Seat, apart, pair_equities

if TYPE_CHECKING:
    import xarray

# Of a table with a row for each decision, action and hand.
COLUMNS = dict.fromkeys(("line", "player", "hand", "action"), object) | dict.fromkeys(
    ("frequency", "value", "reach", "chance"), float
)


class Strategy:
    """How both players play one poker case. `arrays` are those of the result file's `poker_strategy` group."""

    def __init__(self, board: str, arrays: Mapping[str, np.ndarray]) -> None:
        self.board, self.arrays, self.nodes = board, arrays, Nodes(arrays)
        self.cards = parse_cards(board)
        # By player. The hands are indices into HANDS, in rising order.
        whose = [arrays["hand_player"] == player for player in (0, 1)]
        hands = np.array(
            [HAND_INDEX[card_of(hand[:2]), card_of(hand[2:])] for hand in arrays["hand_cards"].astype(str)]
        )
        self._hands, self._weights = [hands[own] for own in whose], [arrays["hand_weight"][own] for own in whose]
        self._swaps = [SWAPS.index(tuple(map(SUITS.index, suits))) for suits in arrays["suit_swap"].astype(str)]
        self._first_entries: dict[int, dict[str, int]] = {}
        self._latest_equities: tuple[tuple[int, ...], np.ndarray] | None = None

    def at(self, line: str = "") -> "xarray.Dataset":
        """The decision after a line such as "bet 30, call, 7d, check". Amounts are a street's total, in chips.

        Has `frequency` and `value` by hand and action; and by hand `reach` (its weight in the range times the chance
        that it plays this line), `chance` (that play comes here with it) and `equity`. Hands that use a dealt card are
        left out.
        """
        import xarray

        found = self.nodes.find(line, self.cards)
        decision = self.decision(found)
        seat = decision.seats[decision.player]
        by_action = {"frequency": decision.frequency, "value": decision.action_values}
        return xarray.Dataset(
            {name: (("hand", "action"), table) for name, table in by_action.items()}
            | {name: ("hand", getattr(seat, name)) for name in ("reach", "chance", "equity")},
            {"hand": hand_names(seat.hands).astype(str), "action": decision.actions},
            {
                "player": PLAYERS[decision.player],
                "board": names(decision.board),
                "pot": self.nodes.street_pot[found.node].item(),
            },
        )

    def decision(self, line: Line) -> Decision:
        board, player = self.cards + line.cards, int(self.nodes.kind[line.node])
        live = [self._live(each, line) for each in (0, 1)]
        reach = [self._reach(each, line) for each in (0, 1)]
        frequency, action_values = self._table("frequency", line), self._table("value", line)
        seats = []
        for own, pairs in enumerate([self._apart, self._apart.T]):
            faced = pairs @ reach[1 - own]
            chance = reach[own] * faced * self._deal_chance(len(line.cards))
            value = (
                (frequency * action_values).sum(axis=1) if own == player else self._waiting_value(line, reach[player])
            )
            ahead = (self._equities(board).T if own else self._equities(board)) @ reach[1 - own]
            equity = ahead / np.where(faced > 0, faced, np.nan)
            columns = self._hands[own], self._weights[own], reach[own], chance, value, 1 - equity if own else equity
            seats.append(Seat(*(column[live[own]] for column in columns)))
        actions = self.nodes.labels(line.node)
        return Decision(board, player, tuple(seats), actions, frequency[live[player]], action_values[live[player]])

    def columns(self) -> dict[str, np.ndarray]:
        """A row for each stored decision, action and hand. A run-out that is a suit swap of another is left out."""
        parts = {name: [np.empty(0, dtype)] for name, dtype in COLUMNS.items()}
        for node, cards, reach, frequency, value in self._stored_decisions():
            player, labels = self.nodes.kind[node], self.nodes.labels(node)
            line = self.nodes.text(Line(node, (ANY,) * (len(cards[0]) // 2))).replace(ANY_WORD, "{}")
            faced = reach[1 - player] @ (self._apart if player else self._apart.T)
            columns = {
                "line": np.array([line.format(each[:2], each[2:]) for each in cards], object)[:, None, None],
                "player": np.array(PLAYERS[player], object),
                "hand": hand_names(self._hands[player]),
                "action": np.array(labels, object)[:, None],
                "frequency": frequency,
                "value": value,
                "reach": reach[player][:, None],
                "chance": (reach[player] * faced * self._deal_chance(len(cards[0]) // 2))[:, None],
            }
            for name, column in columns.items():
                parts[name].append(np.broadcast_to(column, frequency.shape)[~np.isnan(frequency)])
        return {name: np.concatenate(arrays) for name, arrays in parts.items()}

    @cached_property
    def pair_weight(self) -> float:
        """Of all the pairs of hands that can be dealt."""
        return self._weights[0] @ self._apart @ self._weights[1]

    def __repr__(self) -> str:
        return f"<Strategy on {self.board}: {len(self.arrays['decision_node']):,} decisions>"

    @cached_property
    def _apart(self) -> np.ndarray:
        return apart(*self._hands)

    def _equities(self, board: tuple[int, ...]) -> np.ndarray:
        """OOP's, by pair of hands; 0 for those that share a card."""
        latest = self._latest_equities
        if latest is None or latest[0] != board:
            latest = self._latest_equities = board, pair_equities(board, *self._hands) * self._apart
        return latest[1]

    def _deal_chance(self, dealt: int) -> float:
        """Of a pair of hands, for each unit of its weight, and then of so many given cards."""
        return 1 / (self.pair_weight * perm(52 - len(self.cards) - 4, dealt))

    def _stored_decisions(self) -> Iterator[tuple[int, list[str], list[np.ndarray], np.ndarray, np.ndarray]]:
        """(node, its run-outs, each player's reach [run-out, hand], frequency and value [run-out, action, hand])"""
        nodes, arriving = self.nodes, {0: ([""], [weights[None] for weights in self._weights])}
        for node in np.unique(self.arrays["decision_node"]).tolist():
            stored, player = self._stored(node), nodes.kind[node]
            cards, shape = list(stored), (len(stored), nodes.actions[node], len(self._hands[player]))
            starts_street = node and nodes.starts_street(node)
            earlier, reach = arriving.pop(nodes.parent[node] if starts_street else node)
            if starts_street:
                parents = [earlier.index(each[:-2]) for each in cards]
                dealt = np.array([bits_of(parse_cards(each)) for each in cards])[:, None]
                reach = [
                    own[parents] * (HAND_BITS[hands] & dealt == 0)
                    for own, hands in zip(reach, self._hands, strict=True)
                ]
            cells = slice(stored[cards[0]], stored[cards[0]] + prod(shape))
            frequency, value = (self.arrays[name][cells].reshape(shape) for name in ("frequency", "value"))
            yield node, cards, reach, frequency, value
            for action, child in enumerate(nodes.children(node)):
                after = reach[player] * np.nan_to_num(frequency[:, action])
                arriving[child] = cards, [reach[0], after] if player else [after, reach[1]]

    def _stored(self, node: int) -> dict[str, int]:
        """Where the entries start, by the cards dealt."""
        if node not in self._first_entries:
            own = slice(*np.searchsorted(self.arrays["decision_node"], [node, node + 1]))
            cards = self.arrays["decision_cards"][own].astype(str).tolist()
            self._first_entries[node] = dict(zip(cards, self.arrays["first_entry"][own].tolist(), strict=True))
        return self._first_entries[node]

    def _live(self, player: int, line: Line) -> np.ndarray:
        return HAND_BITS[self._hands[player]] & bits_of(line.cards) == 0

    def _reach(self, player: int, line: Line) -> np.ndarray:
        reach = self._weights[player]
        for earlier, action in self.nodes.steps(line):
            if self.nodes.kind[earlier.node] == player:
                reach = reach * self._table("frequency", earlier)[:, action]
        return np.where(self._live(player, line), reach, 0)

    def _waiting_value(self, line: Line, actor_reach: np.ndarray) -> np.ndarray:
        """Only the actor's values are stored. The other player has just acted, or else is IP and acts next."""
        nodes, node = self.nodes, line.node
        if not nodes.starts_street(node):
            parent = nodes.parent[node]
            added = sum(nodes.totals(node)) - sum(nodes.totals(parent))
            return self._table("value", Line(parent, line.cards))[:, node - nodes.first_child[parent]] + added
        following = [Line(child, line.cards) for child in nodes.children(node)]
        values = np.array([(self._table("frequency", each) * self._table("value", each)).sum(1) for each in following])
        faced = np.nan_to_num(actor_reach * self._table("frequency", line).T) @ self._apart * ~np.isnan(values)
        return np.nansum(values * faced, axis=0) / np.where(faced.any(axis=0), faced.sum(axis=0), np.nan)

    def _table(self, name: str, line: Line) -> np.ndarray:
        """[hand, action], from the stored twin of this run-out."""
        node = line.node
        stored, hands = self._stored(node), self._hands[self.nodes.kind[node]]
        twins = ((swap, names(SWAPPED_CARDS[swap, list(line.cards)].tolist())) for swap in self._swaps)
        swap, first = next((swap, stored[cards]) for swap, cards in twins if cards in stored)
        table = self.arrays[name][first:][: self.nodes.actions[node] * len(hands)].reshape(-1, len(hands))
        return table.T[np.searchsorted(hands, SWAPPED_HANDS[swap, hands])]
