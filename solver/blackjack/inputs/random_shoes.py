"""The [shoes] table of a job: shoes that are dealt down at random. Each depends only on the seed and its index."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any

import numpy as np

from cutcard.solver.blackjack.cards import DECKS
from cutcard.solver.blackjack.parameters import MAX_DECKS, PENETRATION, cards_dealt_at
from cutcard.solver.core.columns import Columns, equals, repeated
from cutcard.solver.core.errors import CaseError, InputError, show, suggest
from cutcard.solver.core.parameters import Whole

_KEYS = ("count", "decks", "cards_left", "penetration", "seed")
_DECKS_TABULATED = 16
_CELLS_AT_ONCE = 2**17
_FEW_SHOES, _MOST_KEPT = 4096, 4_000_000


@dataclass(frozen=True)
class RandomShoes:
    count: int
    decks: int
    cards_left: range
    seed: int
    deck: str = field(default="standard", repr=False)
    # `cards_left` stands for a share of the shoe, and so is smaller for Spanish decks.
    is_share: bool = field(default=False, repr=False)

    keys = ("decks", "shoe")

    @property
    def fixed(self) -> dict[str, int]:
        return {"decks": self.decks}

    def columns(self, indices: np.ndarray, cases: Columns) -> Columns:
        if (spanish := equals(cases["deck"], "spanish")).any():
            if self._spanish.cards_left[-1] > (most := self.decks * DECKS["spanish"].sum()):
                problem = f"cards_left goes up to {self.cards_left[-1]}, and {self.decks} Spanish decks have {most}"
                raise CaseError(int(spanish.argmax()), f"{problem}. Lower it in [shoes].")
            shoes = self._spanish._shoes(indices)
            if not spanish.all():
                shoes[~spanish] = self._shoes(indices[~spanish])
        else:
            shoes = self._shoes(indices)
        return {"decks": repeated(np.array([float(self.decks)]), len(indices)), "shoe": shoes}

    @cached_property
    def _spanish(self) -> "RandomShoes":
        size = self.decks * int(DECKS["spanish"].sum())
        cards_left = _dealt_to(len(self.cards_left) / self.cards_left[-1], size) if self.is_share else self.cards_left
        return replace(self, deck="spanish", cards_left=cards_left)

    def _shoes(self, indices: np.ndarray) -> np.ndarray:
        # A run asks for every shoe three times, so a job of moderate size keeps them once it has asked for many.
        if "_every_shoe" in vars(self) or (len(indices) > _FEW_SHOES and self.count <= _MOST_KEPT):
            return self._every_shoe.take(indices, axis=0)
        distinct, same = np.unique(indices, return_inverse=True)
        return self._draw_many(distinct).take(same, axis=0)

    @cached_property
    def _every_shoe(self) -> np.ndarray:
        return self._draw_many(np.arange(self.count))

    def _draw_many(self, indices: np.ndarray) -> np.ndarray:
        parts = np.array_split(indices, len(indices) * 4 * self.decks // _CELLS_AT_ONCE + 1)
        return np.concatenate([self._draw(part) for part in parts])

    def _draw(self, indices: np.ndarray) -> np.ndarray:
        """Rank by rank, from the hypergeometric distribution of what the later ranks leave."""
        uniform, span = _uniform(self.seed, indices), self.cards_left
        wanted = span.start + span.step * (uniform[:, -1] * len(span)).astype(int)
        shoes = np.empty((len(indices), 10), np.int32)
        for rank in range(9):
            if self.decks <= _DECKS_TABULATED:
                below, rows = _every_cumulative(self.deck, self.decks, rank), wanted
            else:
                below, rows = _cumulative(self.deck, self.decks, rank, wanted), np.arange(len(wanted))
            shoes[:, rank] = counts = _search_rows(below, rows, np.ascontiguousarray(uniform[:, rank]))
            wanted = wanted - counts
        shoes[:, -1] = wanted
        return shoes


def _search_rows(table: np.ndarray, rows: np.ndarray, values: np.ndarray) -> np.ndarray:
    """How many entries of its row are at most each value. Every row rises, and ends above its value."""
    flat, left = table.ravel(), table.shape[1]
    places = rows * left
    while left > 1:
        places += (flat[left // 2 - 1 :].take(places) <= values) * (left // 2)
        left -= left // 2
    return places - rows * table.shape[1]


def _cumulative(deck: str, decks: int, rank: int, wanted: np.ndarray) -> np.ndarray:
    """[shoe, count]: the chance of at most so many of this rank, among `wanted` cards of it and the later ranks."""
    logs = _log_factorials(52 * decks)
    later = decks * int(DECKS[deck][rank + 1 :].sum())
    taken = np.arange(4 * decks + 1)
    rest = wanted[:, None] - taken
    possible, rest = (rest >= 0) & (rest <= later), rest.clip(0, later)
    log_ways = np.where(possible, -logs[taken] - logs[taken[::-1]] - logs[rest] - logs[later - rest], -np.inf)
    below = np.exp(log_ways - log_ways.max(axis=1, keepdims=True)).cumsum(axis=1)
    return below / below[:, -1:]


@cache
def _every_cumulative(deck: str, decks: int, rank: int) -> np.ndarray:
    return _cumulative(deck, decks, rank, np.arange(decks * DECKS[deck][rank:].sum() + 1))


def _uniform(seed: int, indices: np.ndarray) -> np.ndarray:
    """[index, 10], from SplitMix64, which can start anywhere in its stream. NumPy's generators may change theirs."""
    golden = np.uint64(0x9E3779B97F4A7C15)
    places = indices.astype(np.uint64)[:, None] * np.uint64(10) + np.arange(1, 11, dtype=np.uint64)
    return (_mixed(_mixed(np.array([seed], np.uint64)) + places * golden) >> np.uint64(12)) / 2**52


def _mixed(words: np.ndarray) -> np.ndarray:
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        words = (words ^ words >> np.uint64(shift)) * np.uint64(factor)
    return words ^ words >> np.uint64(31)


@cache
def _log_factorials(most: int) -> np.ndarray:
    return np.array([math.lgamma(number + 1) for number in range(most + 1)])


def read_shoes(table: Mapping[str, Any]) -> RandomShoes:
    for key in table:
        if key not in _KEYS:
            raise InputError(f"shoes has no key {show(key)}. {suggest(key, _KEYS)}")
    if "count" not in table or ("cards_left" in table) == ("penetration" in table):
        example = "count = 1000 and penetration = 0.75, or cards_left = { from = 78, to = 312 }"
        raise InputError(f"shoes needs count, and one of penetration and cards_left, as in {example}.")
    count, decks = _whole("count", table["count"], 1, 10**9), _whole("decks", table.get("decks", 6), 1, MAX_DECKS)
    if is_share := "penetration" in table:
        cards_left = _dealt_to(PENETRATION.parse(table["penetration"]), 52 * decks)
    else:
        cards_left = _span(table["cards_left"], 52 * decks)
    return RandomShoes(count, decks, cards_left, _whole("seed", table.get("seed", 0), 0, 2**53 - 1), is_share=is_share)


def _whole(name: str, value: object, least: int, most: int) -> int:
    return int(Whole(name, None, "", least, most).parse(value))


def _dealt_to(penetration: float, size: int) -> range:
    return range(size - int(cards_dealt_at(penetration, size)) + 1, size + 1)


def _span(given: Any, size: int) -> range:
    span = given if isinstance(given, dict) else {"from": given, "to": given}
    if not {"from", "to"} <= span.keys() <= {"from", "to", "step"}:
        raise InputError("cards_left must be a number, or a range such as { from = 78, to = 312 }.")
    least, most = sorted(_whole("cards_left", span[end], 1, size) for end in ("from", "to"))
    return range(least, most + 1, _whole("the step of cards_left", span.get("step", 1), 1, size))
