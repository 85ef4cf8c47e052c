"""Walking a stored strategy by line of play."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import TYPE_CHECKING

import numpy as np

from cutcard.gpu_kernels.poker.layout import DEAL, FOLD
from cutcard.solver.core.errors import InputError, show
from cutcard.solver.poker.model.cards import CARD_PATTERN, SUITS, names, parse_cards, plain
from cutcard.solver.poker.model.tree import ACTIONS
from cutcard.solver.poker.results import KINDS

if TYPE_CHECKING:
    import xarray

_ACTION = re.compile(r"([a-z]+?)(?: ?to)? ?(?:(\d+\.?\d*|\.\d+) ?(%?))?", re.ASCII)
_SYNONYMS = {"shove": "allin", "jam": "allin"}


class Strategy:
    """How both players play one poker case. `arrays` are those of the result file's `poker_strategy` group."""

    def __init__(self, board: str, arrays: Mapping[str, np.ndarray]) -> None:
        self.board, self.arrays = board, arrays

    def at(self, line: str = "") -> "xarray.Dataset":
        """The decision after a line such as "bet 30, call, 7d, check". Amounts are a street's total, in chips.

        Has `frequency` and `value` by hand and action, and by hand `reach`: its weight in the range times the chance
        that it plays this line. Hands that use a dealt card are left out.
        """
        import xarray

        if not isinstance(line, str):
            raise InputError(f'a line is text, such as "bet 30, call, 7d", not {show(line)}.')
        *earlier, (node, dealt, _) = self._walk(line)
        player = self.arrays["node_kind"][node]
        own = self.arrays["hand_player"] == player
        reach = self.arrays["hand_weight"][own]
        for before, cards, action in earlier:
            if self.arrays["node_kind"][before] == player:
                reach = reach * self._table("frequency", before, cards)[:, action]
        frequency, value = (self._table(name, node, dealt) for name in ("frequency", "value"))
        live = ~np.isnan(frequency[:, 0])
        by_action = {"frequency": frequency[live], "value": value[live]}
        return xarray.Dataset(
            {name: (("hand", "action"), table) for name, table in by_action.items()} | {"reach": ("hand", reach[live])},
            {"hand": self.arrays["hand_cards"][own][live].astype(str), "action": self._labels(node)},
            {"player": KINDS[player], "board": self.board + names(dealt), "pot": self.arrays["node_pot"][node].item()},
        )

    def columns(self) -> dict[str, np.ndarray]:
        """A row for each stored decision, action and hand. A run-out that is a suit swap of another is left out."""
        arrays, lines = self.arrays, {0: tuple[str, ...]()}
        for node, first in enumerate(arrays["first_child"].tolist()):
            steps = ["{}"] * (first >= 0) if arrays["node_kind"][node] == DEAL else self._labels(node)
            lines |= {first + index: (*lines[node], step) for index, step in enumerate(steps)}
        parts: dict[str, list] = {name: [np.empty(0, object)] for name in ("line", "player", "hand", "action")}
        for node, cards in zip(arrays["decision_node"].tolist(), arrays["decision_cards"].astype(str), strict=True):
            player, labels = arrays["node_kind"][node], np.array(self._labels(node), object)
            hands = arrays["hand_cards"][arrays["hand_player"] == player].astype(str).astype(object)
            line = ", ".join(lines[node]).format(cards[:2], cards[2:])
            found = np.array([line, KINDS[player]], object)[:, None].repeat(len(hands) * len(labels), axis=1)
            for name, values in zip(
                parts, (*found, np.tile(hands, len(labels)), labels.repeat(len(hands))), strict=True
            ):
                parts[name].append(values)
        columns = {name: np.concatenate(values) for name, values in parts.items()}
        columns |= {name: arrays[name] for name in ("frequency", "value")}
        return {name: values[~np.isnan(arrays["frequency"])] for name, values in columns.items()}

    def __repr__(self) -> str:
        return f"<Strategy on {self.board}: {len(self.arrays['decision_node']):,} decisions>"

    def _walk(self, line: str) -> list[tuple[int, tuple[int, ...], int]]:
        """Each decision on the way, and the last: (node, cards dealt, action taken)."""
        kinds, first_child = self.arrays["node_kind"], self.arrays["first_child"]
        path, node, dealt = [], 0, tuple[int, ...]()
        for word in filter(None, (" ".join(plain(part).split()) for part in line.split(","))):
            try:
                if kinds[node] < FOLD:
                    path.append((node, dealt, self._action(node, word)))
                    node = first_child[node] + path[-1][2]
                else:
                    dealt += self._card(node, word, dealt)
                    node = first_child[node]
            except InputError as error:
                raise InputError(f"in the line {show(line)}, at {show(word)}: {error}") from None
        if kinds[node] >= FOLD:
            fix = "Add the next card." if kinds[node] == DEAL and not self._all_in(node, path) else "End it earlier."
            raise InputError(f"no one is to act after the line {show(line)}. {fix}")
        return [*path, (node, dealt, 0)]

    def _all_in(self, node: int, path: list[tuple[int, tuple[int, ...], int]]) -> bool:
        return not path or any(ACTIONS[self.arrays["node_action"][before]] == "allin" for before, _, _ in path)

    def _card(self, node: int, word: str, dealt: tuple[int, ...]) -> tuple[int, ...]:
        if self.arrays["node_kind"][node] != DEAL:
            raise InputError("the hand is over. End the line earlier.")
        if not re.fullmatch(CARD_PATTERN, word):
            raise InputError("the street is over. Give the next card, such as 7d.")
        if self.arrays["first_child"][node] < 0:
            raise InputError("the next street is not stored. Solve again with a later strategy_street.")
        return parse_cards(self.board + names(dealt) + word)[-1:]

    def _children(self, node: int) -> list[tuple[str, float]]:
        first = self.arrays["first_child"][node]
        children = range(first, first + self.arrays["actions"][node])
        return [(ACTIONS[self.arrays["node_action"][each]], self.arrays["node_amount"][each]) for each in children]

    def _labels(self, node: int) -> list[str]:
        for digits in (6, 12, 17):
            labels = [
                f"{name} {Decimal(f'{amount:.{digits}g}'):f}" if name in ("bet", "raise") else name
                for name, amount in self._children(node)
            ]
            if len(set(labels)) == len(labels):
                break
        return labels

    def _action(self, node: int, word: str) -> int:
        """An amount may be rounded, if that leaves only one action."""
        labels = self._labels(node)
        if word in labels:
            return labels.index(word)
        fitting = []
        if match := _ACTION.fullmatch(re.sub("all[- _]in", "allin", word)):
            verb, number, percent = _SYNONYMS.get(match[1], match[1]), match[2], match[3]
            unit = self.arrays["node_pot"][node] / 100 if percent else 1
            wager = "bet" if labels[0] == "check" else "raise"
            for index, (name, amount) in enumerate(self._children(node)):
                if number is None:
                    fits = name == verb
                else:
                    near = abs(amount / unit - float(number)) <= 0.5000001 * 0.1 ** len(number.partition(".")[2])
                    fits = near and name not in ("check", "fold") and verb in (name, wager if name == "allin" else name)
                fitting += [index] * bool(fits)
        if len(fitting) != 1:
            raise InputError(
                f"{KINDS[self.arrays['node_kind'][node]].upper()} is to act. Choose from: {', '.join(labels)}."
            )
        return fitting[0]

    def _table(self, name: str, node: int, dealt: tuple[int, ...]) -> np.ndarray:
        """[hand, action], from the stored twin of this run-out."""
        arrays = self.arrays
        hands = arrays["hand_cards"][arrays["hand_player"] == arrays["node_kind"][node]].astype(str).tolist()
        places = {text: place for place, hand in enumerate(hands) for text in (hand, hand[2:] + hand[:2])}
        own = np.flatnonzero(arrays["decision_node"] == node)
        stored = dict(zip(arrays["decision_cards"][own].astype(str), arrays["first_entry"][own], strict=True))
        swaps = (str.maketrans(SUITS, suits) for suits in arrays["suit_swap"].astype(str))
        swap = next(swap for swap in swaps if names(dealt).translate(swap) in stored)
        table = arrays[name][stored[names(dealt).translate(swap)] :][: arrays["actions"][node] * len(hands)]
        return table.reshape(-1, len(hands)).T[[places[hand.translate(swap)] for hand in hands]]
