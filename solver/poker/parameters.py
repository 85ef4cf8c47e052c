"""What a poker case consists of."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from cutcard.solver.core.errors import InputError, naming, show
from cutcard.solver.core.parameters import (
    Choice,
    Number,
    NumberList,
    Share,
    Text,
    TextFile,
    Whole,
    as_number,
    number_or_text,
)
from cutcard.solver.poker.model.cards import distinct_flops, names, parse_cards
from cutcard.solver.poker.model.lines import START, words_of
from cutcard.solver.poker.model.locks import parse_locks
from cutcard.solver.poker.model.ranges import parse_range
from cutcard.solver.poker.model.sizes import ALL_IN, GEOMETRIC, MULTIPLE, SHARE
from cutcard.solver.poker.model.tree import PLAYERS, STREETS

ALL_FLOPS = "all_flops"
SIZE_KEYS = tuple(
    f"{player}_{street}_{kind}" for player in PLAYERS for street in STREETS for kind in ("bets", "raises")
)
DONK_KEYS = ("donk_turn_bets", "donk_river_bets")
MAX_SIZES = 30
# For bets, and for raises: from here up, a size must have its unit.
_LIKELY_PERCENT = 10, 20


class Board(Text):
    has_sets = True

    @property
    def allowed(self) -> str:
        return f"three to five cards, or {ALL_FLOPS}"

    def parse(self, value: object) -> str:
        text = super().parse(value)
        if text.strip().lower().replace(" ", "_") == ALL_FLOPS:
            return ALL_FLOPS
        with naming(f"{self.name} {show(text)}"):
            cards = parse_cards(text)
        if not 3 <= len(cards) <= 5:
            raise self.refuse(value)
        return names(cards)

    def members(self, value: str) -> Sequence[str]:
        return _counted_flops() if value == ALL_FLOPS else [value]


@cache
def _counted_flops() -> list[str]:
    """`complete` moves each count into `board_weight`."""
    return [f"{names(flop)}*{count}" for flop, count in distinct_flops().items()]


class Range(TextFile):
    @property
    def allowed(self) -> str:
        return "a range, or the name of a .txt file that holds one"

    def parse(self, value: object) -> str:
        text = super().parse(value)
        with naming(self.name):
            if not self.names_file(text):
                parse_range(text)
        return text


class Sizes(NumberList):
    @property
    def allowed(self) -> str:
        least = "above 1, up" if self._raises else f"from {self.lowest}"
        return f"a list of {ALL_IN}, {GEOMETRIC} and numbers {least} to {self.highest}"

    @property
    def _raises(self) -> bool:
        return self.lowest == 1

    def parse(self, value: object) -> str:
        text = super().parse(value)
        if text.count(",") >= MAX_SIZES:
            raise InputError(f"{self.name} has over {MAX_SIZES} sizes. Give fewer.")
        return text

    def entry(self, value: object) -> str:
        has_unit = isinstance(value, str) and value.strip().lower().endswith(("%", "x"))
        if isinstance(value, str):
            word = value.strip().lower()
            if word in (ALL_IN, "a", "all-in", "all_in"):
                return ALL_IN
            if geometric := re.fullmatch(r"([123]?)(?:e|geo|geometric)", word):
                return geometric[1] + GEOMETRIC
            if self._raises and word.endswith("%") and not isinstance(share := number_or_text(word[:-1]), str):
                if not 0.1 <= share <= 100 * self.highest:
                    raise InputError(f"{self.name} cannot hold {show(value)}. Give a share of the pot, such as 100%.")
                return f"{share}%"
            number = number_or_text(word.removesuffix("x" if self._raises else "%"))
            if not isinstance(number, str):
                value = float(f"{number}e-2") if word.endswith("%") and 0.001 < number < 1e9 else number
        if not has_unit and (size := as_number(value) or 0) >= _LIKELY_PERCENT[self._raises] and size <= self.highest:
            times = f"{size:g}x" if self._raises else f"{100 * size:g}%"
            raise InputError(
                f"{self.name} has {size:g}, which may be a percentage. Write {size:g}% for that share of the pot, or "
                f"{times} for {size:g} times {'the bet' if self._raises else 'the pot'}."
            )
        if self._raises and value == 1:
            raise InputError(f"{self.name} must be {self.allowed}. A raise of 1 is a call.")
        if float(text := super().entry(value)) < _LIKELY_PERCENT[self._raises]:
            return text
        return f"{text}{MULTIPLE}" if self._raises else f"{100 * float(text):.12g}{SHARE}"


@dataclass(frozen=True)
class Cap(Number):
    """Infinite where there is none."""

    whole: bool = False

    @property
    def allowed(self) -> str:
        return f"a {'whole ' * self.whole}number from {self.lowest}, or none"

    def accepts(self, number: float) -> bool:
        return super().accepts(number) and (not self.whole or number == math.inf or number.is_integer())

    def parse(self, value: object) -> float:
        return super().parse(math.inf if isinstance(value, str) and value.lower() in ("none", "inf") else value)


class Locks(Text):
    is_list = True

    @property
    def allowed(self) -> str:
        return "a list of locks"

    def parse(self, value: object) -> str:
        if isinstance(value, list) and len(value) > 1 and "" in value:
            raise InputError(f'{self.name} is one list of locks. For cases with and without, sweep [[], ["..."]].')
        texts = [Text.parse(self, each) for each in (value if isinstance(value, list) else [value])]
        return "; ".join(lock.text for text in texts if text != "none" for lock in parse_locks(text))


class Lines(Text):
    is_list = True

    @property
    def allowed(self) -> str:
        return "a list of lines"

    def parse(self, value: object) -> str:
        if isinstance(value, list):
            value = ";".join(Text.parse(self, each) or START for each in value)
        lines = map(words_of, re.split(r"[;\n]", super().parse(value)))
        return "; ".join(", ".join(words) for words in lines if words)


def _sizes(name: str, default: str | None, description: str) -> Sizes:
    return Sizes(name, default, description, 1 if name.endswith("raises") else 0.001, 1000)


def _replacement(key: str) -> Sizes:
    player, street, kind = key.split("_")
    return _sizes(key, None, f"{player.upper()}'s sizes on the {street}, in place of {kind}")


PARAMETERS = (
    Board("board", None, "the cards on the table, which say whether play starts on the flop, turn or river"),
    Number("board_weight", 1, f"a weight for averages; {ALL_FLOPS} multiplies it by each flop's count", 0, 10**12),
    Range("oop_range", None, "the range of the player who is out of position (OOP), and acts first"),
    Range("ip_range", None, "the range of the player who is in position (IP)"),
    Number("pot", 100, "the chips that are in the pot at the start", 0.000001, 10**12),
    Number("stack", 100, "the effective stack: the chips that each player has left", 0, 10**12),
    _sizes("bets", "0.75", "bet sizes, as shares of the pot"),
    _sizes(
        "raises",
        "3",
        "raise sizes, as multiples of the opponent's total on the street, or with % as shares of the pot",
    ),
    *map(_replacement, SIZE_KEYS),
    _sizes("donk_bets", None, "OOP's bet sizes after calling IP on the street before"),
    *(_sizes(key, None, f"those sizes on the {key.split('_')[1]}, in place of donk_bets") for key in DONK_KEYS),
    Share("allin_threshold", 1, "a size that takes this share of the street's starting stack becomes all-in", 0, 1),
    Cap("max_raises", math.inf, "the most raises on one street", 0, math.inf, whole=True),
    Share("rake", 0, "the share of the final pot that the house takes", 0, 0.5),
    Cap("rake_cap", math.inf, "the most rake, in chips", 0, math.inf),
    Locks(
        "locks",
        "",
        "node locks, which fix how some hands play. Each has a line, hands and their play, between vertical bars",
    ),
    Lines("report_lines", "", "the decisions that poker_report stores. By default it has all of the first street"),
    Number("accuracy", 0.005, "the exploitability to reach, as a share of the pot", 0.000001, 1),
    Whole(
        "max_iterations",
        10_000,
        "the number of iterations after which to stop, even if accuracy is not reached",
        1,
        10**7,
    ),
    Number("max_gigabytes", 8, "the most memory that one case's tables may take", 0.001, 10_000),
    Choice.of(
        "strategy_street",
        "flop",
        "the last street whose strategy is stored, beside the first",
        {"flop": "no later street", "turn": "up to the turn", "river": "every street"},
    ),
)
