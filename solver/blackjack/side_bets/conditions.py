"""What a line of a side bet may ask. A condition is a subject, which names some cards, and tests of those cards."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np

from cutcard.solver.blackjack.cards import best_total, hard_total
from cutcard.solver.blackjack.side_bets.cards import GROUPS, IS_RED, RANK, SUIT, VALUE, patterns_in
from cutcard.solver.core.errors import InputError, naming, show, suggest

FIRST, SECOND, UPCARD, HOLE_CARD = range(4)
# The places of a subject's cards. Where it has two sets of places, either may pass the tests.
SUBJECTS: dict[str, tuple[tuple[int, ...], ...]] = {
    "player": ((FIRST, SECOND),),
    "either_card": ((FIRST,), (SECOND,)),
    "upcard": ((UPCARD,),),
    "hole_card": ((HOLE_CARD,),),
    "player_and_upcard": ((FIRST, SECOND, UPCARD),),
    "either_card_and_upcard": ((FIRST, UPCARD), (SECOND, UPCARD)),
    "upcard_and_hole_card": ((UPCARD, HOLE_CARD),),
    "all_four": ((FIRST, SECOND, UPCARD, HOLE_CARD),),
}
# The dealer's finished hand, which is always played out.
DEALER = "dealer"
# How finely a test tells cards apart.
BY_VALUE, BY_RANK, BY_KIND = range(3)
_HIGHEST_NUMBER = 40


class Cards(NamedTuple):
    """A subject's cards in many deals. Each array has a row for each deal."""

    # How many it has of each blackjack value.
    values: np.ndarray
    is_suited: np.ndarray
    is_one_colour: np.ndarray
    # Each card's kind. For the dealer's finished hand, only that of the last card, and only its value is meant.
    kinds: np.ndarray

    @classmethod
    def of(cls, kinds: np.ndarray) -> "Cards":
        values = (VALUE[kinds][..., None] == np.arange(10)).sum(axis=1, dtype=np.int8)
        return cls(values, _are_alike(SUIT[kinds]), _are_alike(IS_RED[kinds]), kinds)

    @property
    def size(self) -> np.ndarray:
        return self.values.sum(axis=1)


def _are_alike(traits: np.ndarray) -> np.ndarray:
    return (traits == traits[:, :1]).all(axis=1)


def _has_pair(cards: Cards) -> np.ndarray:
    return (np.diff(np.sort(RANK[cards.kinds])) == 0).any(axis=1)


def _is_straight(cards: Cards) -> np.ndarray:
    """An ace is low or high."""
    low = RANK[cards.kinds]
    return np.any([(np.diff(np.sort(ranks)) == 1).all(axis=1) for ranks in (low, np.where(low, low, 13))], axis=0)


def _holds(cards: Cards, patterns: list[np.ndarray]) -> np.ndarray:
    """A different card fits each pattern."""
    found = np.zeros(len(cards.kinds), bool)
    for places in permutations(range(cards.kinds.shape[1]), len(patterns)):
        found |= np.all([own[cards.kinds[:, place]] for own, place in zip(patterns, places, strict=True)], axis=0)
    return found


def _read_flag(given: object) -> bool:
    if not isinstance(given, bool):
        raise InputError(f"it must be true or false, without quotes, not {show(given)}.")
    return given


def _read_numbers(given: object) -> list[int]:
    if isinstance(given, list):
        return [number for each in given for number in _read_numbers(each)]
    if not (match := re.fullmatch(r"(\d\d?) *(?:(\+)|- *(\d\d?))?", str(given).strip())):
        raise InputError(
            f'it must be a number, a list of numbers, or a range such as "14-20" or "8+", not {show(given)}.'
        )
    return list(range(int(match[1]), 1 + (_HIGHEST_NUMBER if match[2] else int(match[3] or match[1]))))


def _read_cards(given: object) -> list[np.ndarray]:
    if not (patterns := patterns_in(" ".join(map(str, given)) if isinstance(given, list) else str(given))):
        raise InputError('it names no card. Give some, as in "Qh Qh" or "6 7 8".')
    return patterns


def _read_values(given: object) -> list[int]:
    patterns = _read_cards(given)
    if any(own.sum() == 1 for own in patterns):
        raise InputError('values have no suits. Write them as in "6 7 8", with T for any ten-valued card.')
    return [int(VALUE[own.argmax()]) for own in patterns]


def _read_group(given: object) -> Any:
    if (name := str(given).lower()) not in GROUPS:
        raise InputError(f"{show(given)} is no suit or colour. {suggest(given, GROUPS)}")
    return GROUPS[name]


@dataclass(frozen=True)
class Test:
    # From the file's value to what `passes` takes; raises InputError.
    read: Callable[[object], Any]
    passes: Callable[[Cards, Any], Any]
    fineness: int = BY_VALUE


def _flag(holds: Callable[[Cards], np.ndarray], fineness: int = BY_VALUE) -> Test:
    return Test(_read_flag, lambda cards, wanted: holds(cards) == wanted, fineness)


def _number(measure: Callable[[Cards], np.ndarray]) -> Test:
    return Test(_read_numbers, lambda cards, numbers: np.isin(measure(cards), numbers))


_OF_ANY_CARDS = {
    "total": _number(lambda cards: best_total(cards.values)),
    "hard_total": _number(lambda cards: hard_total(cards.values)),
    "soft": _flag(lambda cards: best_total(cards.values) > hard_total(cards.values)),
    "natural": _flag(lambda cards: (best_total(cards.values) == 21) & (cards.size == 2)),
    "bust": _flag(lambda cards: hard_total(cards.values) > 21),
    "values": Test(_read_values, lambda cards, values: (cards.values >= np.bincount(values, minlength=10)).all(axis=1)),
    "suited": _flag(lambda cards: cards.is_suited, BY_KIND),
    "same_colour": _flag(lambda cards: cards.is_one_colour, BY_KIND),
}
TESTS = _OF_ANY_CARDS | {
    "same_rank": _flag(lambda cards: _are_alike(RANK[cards.kinds]), BY_RANK),
    "pair": _flag(_has_pair, BY_RANK),
    "straight": _flag(_is_straight, BY_RANK),
    "cards": Test(_read_cards, _holds, BY_RANK),
    "only": Test(_read_cards, lambda cards, patterns: np.any(patterns, axis=0)[cards.kinds].all(axis=1), BY_RANK),
    "suit": Test(_read_group, lambda cards, group: group[cards.kinds].all(axis=1), BY_KIND),
}
DEALER_TESTS = _OF_ANY_CARDS | {
    "size": _number(lambda cards: cards.size),
    "last_value": Test(_read_values, lambda cards, values: np.isin(VALUE[cards.kinds[:, -1]], values)),
}


@dataclass(frozen=True)
class Condition:
    subject: str
    # It is met if all the tests of any one of these pass. Each test is by its name, with what was read for it.
    alternatives: tuple[dict[str, Any], ...]

    @classmethod
    def read(cls, subject: str, given: object) -> "Condition":
        """From a table of tests, or a list of such tables; raises InputError."""
        if subject not in (*SUBJECTS, DEALER):
            known = "name", "pays", *SUBJECTS, DEALER
            raise InputError(f"a line has no key {show(subject)}. {suggest(subject, known)}")
        tables: list[Any] = given if isinstance(given, list) else [given]
        tests = DEALER_TESTS if subject == DEALER else TESTS
        if not tables or not all(isinstance(table, dict) and table for table in tables):
            raise InputError(f"{subject} must be a table of tests, as in {subject} = {{ total = 20, suited = true }}.")

        def read(name: str, value: object) -> Any:
            if name not in tests:
                raise InputError(f"{subject} has no test {show(name)}. {suggest(name, tests)}")
            with naming(f"{subject}, {name}"):
                return tests[name].read(value)

        spelled = [{name.replace("color", "colour"): value for name, value in table.items()} for table in tables]
        return cls(subject, tuple({name: read(name, value) for name, value in table.items()} for table in spelled))

    @property
    def tests(self) -> dict[str, Test]:
        """Those that it uses."""
        known = DEALER_TESTS if self.subject == DEALER else TESTS
        return {name: known[name] for table in self.alternatives for name in table}

    @property
    def places(self) -> set[int]:
        return {place for places in SUBJECTS.get(self.subject, ()) for place in places}

    @property
    def fineness(self) -> int:
        lists = [own[name] for own in self.alternatives for name in own.keys() & {"cards", "only"}]
        names_a_suit = any(kinds.sum() == 1 for patterns in lists for kinds in patterns)
        return BY_KIND if names_a_suit else max(test.fineness for test in self.tests.values())

    def is_met(self, cards: Cards) -> np.ndarray:
        by_table = [[self.tests[name].passes(cards, read) for name, read in own.items()] for own in self.alternatives]
        return np.any([np.all(passing, axis=0) for passing in by_table], axis=0)
