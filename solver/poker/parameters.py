"""What a poker case consists of."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from cutcard.solver.core.columns import Columns
from cutcard.solver.core.errors import CaseError, InputError, show
from cutcard.solver.core.parameters import Choice, Number, NumberList, Text, TextFile, Whole, number_or_text
from cutcard.solver.poker.model.cards import (
    HAND_BITS,
    HANDS,
    SWAPPED_HANDS,
    bits_of,
    distinct_flops,
    names,
    parse_cards,
)
from cutcard.solver.poker.model.ranges import parse_range

PLAYERS, STREETS = ("oop", "ip"), ("flop", "turn", "river")
ALL_FLOPS, ALL_IN = "all_flops", "allin"
SIZE_KEYS = tuple(
    f"{player}_{street}_{kind}" for player in PLAYERS for street in STREETS for kind in ("bets", "raises")
)
MAX_SIZES = 30
# From here up, a size without its sign is probably a percentage.
_LIKELY_PERCENT = {"bets": 10, "raises": 20}


@dataclass(frozen=True)
class Board(Text):
    has_sets = True

    @property
    def allowed(self) -> str:
        return f"three to five cards, or {ALL_FLOPS}"

    def parse(self, value: object) -> str:
        text = super().parse(value)
        if text.strip().lower().replace(" ", "_") == ALL_FLOPS:
            return ALL_FLOPS
        try:
            cards = parse_cards(text)
        except InputError as error:
            raise InputError(f"{self.name} {show(text)}: {error}") from None
        if not 3 <= len(cards) <= 5:
            raise self.refuse(value)
        return names(cards)

    def members(self, value: str) -> Sequence[str]:
        return _counted_flops() if value == ALL_FLOPS else [value]


@cache
def _counted_flops() -> list[str]:
    """`complete` moves each count into `board_weight`."""
    return [f"{names(flop)}*{count}" for flop, count in distinct_flops().items()]


@dataclass(frozen=True)
class Range(TextFile):
    @property
    def allowed(self) -> str:
        return "a range, or the name of a .txt file that holds one"

    def parse(self, value: object) -> str:
        text = super().parse(value)
        try:
            if not self.names_file(text):
                parse_range(text)
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from None
        return text


@dataclass(frozen=True)
class Sizes(NumberList):
    @property
    def allowed(self) -> str:
        least = "above 1, up" if self._raises else f"from {self.lowest}"
        return f"a list of {ALL_IN} and numbers {least} to {self.highest}"

    @property
    def _raises(self) -> bool:
        return self.lowest == 1

    def parse(self, value: object) -> str:
        text = super().parse(value)
        if text.count(",") >= MAX_SIZES:
            raise InputError(f"{self.name} has over {MAX_SIZES} sizes. Give fewer.")
        return text

    def entry(self, value: object) -> str:
        if isinstance(value, str):
            word = value.strip().lower()
            if word in (ALL_IN, "a", "all-in", "all_in"):
                return ALL_IN
            if self._raises and word.endswith("%") and not isinstance(share := number_or_text(word[:-1]), str):
                if not 0.1 <= share <= 100 * self.highest:
                    raise InputError(f"{self.name} cannot hold {show(value)}. Give a share of the pot, such as 100%.")
                return f"{share}%"
            number = number_or_text(word.removesuffix("x" if self._raises else "%"))
            if not isinstance(number, str):
                value = float(f"{number}e-2") if word.endswith("%") and 0.001 < number < 1e9 else number
        if self._raises and value == 1:
            raise InputError(f"{self.name} must be {self.allowed}. A raise of 1 is a call.")
        return super().entry(value)


def _sizes(name: str, default: str | None, description: str) -> Sizes:
    return Sizes(name, default, description, 1 if name.endswith("raises") else 0.001, 1000)


def _replacement(key: str) -> Sizes:
    player, street, kind = key.split("_")
    return _sizes(key, None, f"in place of {kind}, for {player.upper()} on the {street}")


PARAMETERS = (
    Board("board", None, "the cards on the table, which say whether play starts on the flop, turn or river"),
    Number("board_weight", 1, f"a weight for averages; {ALL_FLOPS} multiplies it by each flop's count", 0, 10**12),
    Range("oop_range", None, "the hands of the player who is out of position, and acts first"),
    Range("ip_range", None, "the hands of the player who is in position"),
    Number("pot", 100, "the dead money", 0.000001, 10**12),
    Number("stack", 100, "what each player has behind", 0, 10**12),
    _sizes("bets", "0.75", "bet sizes, as shares of the pot"),
    _sizes(
        "raises",
        "3",
        "raise sizes, as multiples of the opponent's total on the street; or with %, as shares of the pot",
    ),
    *map(_replacement, SIZE_KEYS),
    Number("accuracy", 0.005, "the exploitability to reach, as a share of the pot", 0.000001, 1),
    Whole("max_iterations", 10_000, "where to stop if accuracy is not reached", 1, 10**7),
    Number("max_gigabytes", 8, "the most memory that one case's tables may take", 0.001, 10_000),
    Choice("strategy_street", "flop", "the last street that poker_strategy stores; the first always is", STREETS),
)
# Beyond this, float32 cannot tell the pot from nothing beside an all-in.
MAX_STACK_TO_POT = 1000


def complete(cases: Columns) -> Columns:
    """Give each player and street its lists, and refuse ranges that the board leaves no game for."""
    filled = {key: _first_given(cases[key], cases[key.rpartition("_")[2]]) for key in SIZE_KEYS}
    boards, weights = cases["board"].copy(), cases["board_weight"].copy()
    for index, given in enumerate(zip(boards, cases["oop_range"], cases["ip_range"], strict=True)):
        try:
            boards[index], count = _checked_board(*given)
        except InputError as error:
            raise CaseError(index, str(error)) from None
        weights[index] *= count
    if (deep := cases["stack"] > MAX_STACK_TO_POT * cases["pot"]).any():
        raise CaseError(int(deep.argmax()), f"stack is over {MAX_STACK_TO_POT:,} times pot. Give both in one unit.")
    return cases | filled | {"board": boards, "board_weight": weights}


def cautions(given: Columns) -> Iterator[str]:
    for key in (key for key in ("bets", "raises", *SIZE_KEYS) if key in given):
        words = {word for text in set(given[key]) if text for word in text.split(",")}
        least = _LIKELY_PERCENT[key.rpartition("_")[2]]
        if large := sorted(
            size for word in words if not isinstance(size := number_or_text(word), str) and size >= least
        ):
            unit = "the pot" if key.endswith("bets") else "the opponent's bet"
            yield f"{key} has {large[0]}, which is {large[0]} times {unit}. For a share of the pot, write {large[0]}%."
    # A board's text has two letters for each card.
    first = min((len(board.partition("*")[0]) // 2 - 3 for board in given.get("board", ()) if board), default=0)
    for key in SIZE_KEYS:
        if key in given and STREETS.index(key.split("_")[1]) < first:
            yield f"{key} is not used, since the board starts play on the {STREETS[first]}. Leave it out."


def _first_given(own: np.ndarray, general: np.ndarray) -> np.ndarray:
    return np.where(np.equal(own, np.array(None)), general, own)


def live_weights(board: tuple[int, ...], text: str) -> np.ndarray:
    """A range's weights, without the hands that use a card of the board."""
    return parse_range(text) * (HAND_BITS & bits_of(board) == 0)


@lru_cache(maxsize=4096)
def _checked_board(text: str | None, oop_range: str | None, ip_range: str | None) -> tuple[str, int]:
    if text is None or oop_range is None or ip_range is None:
        missing = "board" if text is None else "oop_range" if oop_range is None else "ip_range"
        raise InputError(f"a poker case needs a board, an oop_range and an ip_range. Give {missing}.")
    board, _, count = text.partition("*")
    hands = []
    for name, given in (("oop_range", oop_range), ("ip_range", ip_range)):
        if count and (hand := _tells_suits_apart(given)):
            raise InputError(
                f"{ALL_FLOPS} needs ranges that treat all suits alike, and {name} singles out {hand}. "
                "Name no suits in it, or list the boards."
            )
        hands.append(np.flatnonzero(live_weights(parse_cards(board), given)))
        if not len(hands[-1]):
            raise InputError(f"every hand of {name} uses a card of the board {board}. Change one of them.")
    if not any((HAND_BITS[hands[1]] & HAND_BITS[hand] == 0).any() for hand in hands[0]):
        raise InputError(f"on {board}, every hand of oop_range shares a card with every hand of ip_range. Widen one.")
    return board, int(count or 1)


@lru_cache(maxsize=256)
def _tells_suits_apart(text: str) -> str:
    """A hand that weighs more than one of its twins in other suits, if there is one."""
    weights = parse_range(text)
    uneven = np.flatnonzero((weights > weights[SWAPPED_HANDS]).any(axis=0))
    return names(HANDS[uneven[0]].tolist()) if len(uneven) else ""
