"""A side bet, as its TOML file describes it. The built-in bets have such files too."""

import json
import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np

from cutcard.solver.blackjack.side_bets.conditions import Condition
from cutcard.solver.core.errors import InputError, naming, show, suggest
from cutcard.solver.core.parameters import Flag, Odds, Text

MOST_LINES, MOST_PAY = 50, 10**7
PAY = Odds("pays", None, "what a line wins, to one", -1, MOST_PAY)
_KEYS = ("name", "each_card", "line")


class Line(NamedTuple):
    name: str
    pays: float
    conditions: tuple[Condition, ...]


# Compared by identity, which makes it a quick key for a cache.
@dataclass(frozen=True, eq=False)
class Bet:
    """The first line that is met pays, and nothing else does. If none is met, the stake is lost."""

    lines: tuple[Line, ...]
    # Each of the player's two cards is paid as if it were the only one. The stake is lost only if neither is.
    each_card: bool

    @classmethod
    def read(cls, document: Mapping[str, Any], place: Callable[[int | None], str]) -> "Bet":
        """`place` says where a line is written, or given None, the file. Raises InputError."""
        with naming(place(None)):
            for key in document.keys() - _KEYS:
                raise InputError(f"a side bet has no key {show(key)}. {suggest(key, _KEYS)}")
            each_card = Flag("each_card", False, "").parse(document.get("each_card", False))
            Text("name", "", "").parse(document.get("name", ""))
            if not isinstance(tables := document.get("line"), list) or not 0 < len(tables) <= MOST_LINES:
                raise InputError(f"a side bet has from 1 to {MOST_LINES} lines. Start each with [[line]].")
        lines = []
        for number, table in enumerate(tables):
            with naming(place(number)):
                lines.append(_line(table, number))
        return cls(tuple(lines), each_card)

    @property
    def conditions(self) -> list[Condition]:
        return [condition for line in self.lines for condition in line.conditions]

    @property
    def pays(self) -> np.ndarray:
        return np.array([line.pays for line in self.lines])


def _line(table: object, number: int) -> Line:
    if not isinstance(table, dict) or "pays" not in table or not table.keys() - {"name", "pays"}:
        raise InputError("a line needs what it pays and a condition, as in pays = 9 and player = { total = 20 }.")
    conditions = tuple(Condition.read(key, tests) for key, tests in table.items() if key not in ("name", "pays"))
    return Line(
        Text("name", "", "").parse(table.get("name", f"line {number + 1}")), PAY.parse(table["pays"]), conditions
    )


@cache
def built_in() -> dict[str, str]:
    """The document of each built-in bet as JSON, by its name."""
    documents = [tomllib.loads(path.read_text("utf-8")) for path in (files(__package__) / "built_in").iterdir()]
    return dict(sorted((document["name"], json.dumps(document)) for document in documents))


def built_in_name(text: str) -> str | None:
    def key(name: str) -> str:
        return re.sub(r"[\s_+-]|plus", "", name.lower())

    return {key(name): name for name in built_in()}.get(key(text))


@lru_cache(maxsize=256)
def bet_of(document: str) -> Bet:
    """From the JSON of a document that has been checked."""
    return Bet.read(json.loads(document), str)
