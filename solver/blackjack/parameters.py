"""What a blackjack case consists of."""

import math
import re
from dataclasses import dataclass

import numpy as np

from solver.blackjack.cards import ONE_DECK, RANKS
from solver.errors import CaseError
from solver.game import Columns
from solver.parameters import Axis, Choice, Flag, Odds, Parameter, Whole, as_number, number_or_text

MAX_DECKS = 1000
MAX_OF_A_RANK = 16 * MAX_DECKS


@dataclass(frozen=True)
class Decks(Whole):
    dtype = np.float64

    @property
    def unset(self) -> float:
        return math.nan

    def parse(self, value: object) -> float:
        if isinstance(value, str) and value.lower() in ("inf", "infinite"):
            return math.inf
        if isinstance(value, float) and 0 < value < self.highest and not value.is_integer():
            raise self.refuse(value, "For part of a deck, give the ten counts as shoe.")
        return super().parse(value)


@dataclass(frozen=True)
class Shoe(Parameter):
    dtype = np.int32
    is_list = True
    axis = Axis("rank", RANKS, "card rank; T is any ten-valued card")

    @property
    def allowed(self) -> str:
        return f"ten whole numbers from 0 to {MAX_OF_A_RANK} (A, 2 ... 9, T)"

    @property
    def unset(self) -> tuple[int, ...]:
        return (0,) * 10

    def parse(self, value: object) -> tuple[int, ...]:
        if not isinstance(value, list):
            raise self.refuse(value)
        if len(value) != 10:
            raise self.refuse(value, f"That is {len(value)}; tens, jacks, queens and kings count together.")
        for rank, count in zip(RANKS, value, strict=True):
            number = count if type(count) is int else as_number(count)
            if number is None or not 0 <= number <= MAX_OF_A_RANK or number % 1:
                raise self.refuse(value, f"Check the count for {rank}.")
        if not any(value):
            raise self.refuse(value, "The shoe has no cards.")
        return tuple(map(int, value))

    def parse_text(self, text: str) -> tuple[int, ...]:
        cells = re.split(r"\s*[,;]\s*|\s+", text.strip("[]() "))
        return self.parse([number_or_text(cell) for cell in cells])


DECKS = Decks("decks", 6, "full decks in the shoe; inf draws with replacement", 1, MAX_DECKS, also=math.inf)
PARAMETERS = (
    DECKS,
    Shoe("shoe", None, "cards of each rank in the shoe, in place of decks"),
    Flag("hit_soft_17", False, "the dealer hits soft 17"),
    Choice(
        "hole_card",
        "peek",
        "the dealer checks for a natural under an ace or a ten; never; under an ace only",
        ("peek", "enhc", "peek_ace"),
    ),
    Choice("double", "any", "two-card hands that may double; ranges are hard totals", ("any", "9-11", "10-11", "none")),
    Flag("double_after_split", True, "split hands may double, under the same limit"),
    Whole("max_hands", 4, "most hands after splitting; 1 forbids splits", 1, 8),
    Flag("resplit_aces", False, "aces may split into more than two hands"),
    Choice(
        "split_aces",
        "one_card",
        "split aces get one card; may also hit; may also double where split hands may",
        ("one_card", "hit", "double"),
    ),
    Choice(
        "surrender",
        "none",
        "giving up half the bet: never; unless the dealer has a natural; even then; even then, but not against an ace",
        ("none", "late", "early", "early_ten"),
    ),
    Odds("blackjack_pays", 1.5, "what a natural wins; 3:2 is 1.5 and 6:5 is 1.2", 0, 100),
    Whole("charlie", 0, "an unbusted hand of this many cards wins unless the dealer has a natural; 0 is off", 5, 10, 0),
    Choice("split_strategy", "cdz-", "how split hands are played", ("cdz-", "cdp1", "cdp")),
    Choice("split_method", "exact", "how split hands are summed", ("exact", "griffin", "refined")),
)


def complete(cases: Columns) -> Columns:
    """Give every finite case its `shoe`, and `decks` its default where there is no shoe."""
    has_shoe, has_decks = cases["shoe"].any(axis=1), ~np.isnan(cases["decks"])
    if (both := has_shoe & has_decks).any():
        raise CaseError(int(both.argmax()), "decks and shoe are both given. Keep one of them.")
    decks = np.where(has_shoe | has_decks, cases["decks"], DECKS.default)
    full_shoes = np.where(np.isfinite(decks), decks, 0)[:, None] * ONE_DECK
    return cases | {"decks": decks, "shoe": cases["shoe"] + full_shoes.astype(np.int32)}
