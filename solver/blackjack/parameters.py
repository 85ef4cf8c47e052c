"""What a blackjack case consists of."""

import math
import re
from typing import ClassVar

import numpy as np

from cutcard.solver.blackjack import rules, suits
from cutcard.solver.blackjack.cards import RANKS, decks_named
from cutcard.solver.blackjack.inputs import blocks
from cutcard.solver.blackjack.inputs.card_notation import parse_cards
from cutcard.solver.blackjack.inputs.vocabulary import COLUMNS, heading_in, play_in
from cutcard.solver.blackjack.strategy import chart_files, charts
from cutcard.solver.core.columns import Columns, distinct, equals, for_each_row, is_repeated, repeated, take
from cutcard.solver.core.errors import CaseError, refuse_where
from cutcard.solver.core.given import Given
from cutcard.solver.core.parameters import (
    Axis,
    Choice,
    Flag,
    Odds,
    OptionalWhole,
    Parameter,
    Share,
    TableFile,
    Text,
    Whole,
    as_number,
    number_or_text,
)
from cutcard.solver.core.tables import Table

STRATEGIES = ("optimal", "total", "full_shoe")
MAX_DECKS = 1000
MAX_OF_A_RANK = 16 * MAX_DECKS
GIVE_DECKS = "Beside the shoe, give the decks that it was dealt from, as in decks = 6."


class Decks(OptionalWhole):
    @property
    def unset(self) -> float:
        return math.nan

    def parse(self, value: object) -> float:
        if isinstance(value, str) and value.lower() in ("inf", "infinite"):
            return math.inf
        if isinstance(value, float) and 0 < value < self.highest and not value.is_integer():
            raise self.refuse(value, "For part of a deck, give the ten counts as shoe.")
        return super().parse(value)


class Shoe(Parameter):
    dtype = np.int32
    is_list = True
    axis: ClassVar[Axis] = Axis("rank", RANKS, "card rank; T is any ten-valued card")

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


class Removal(Text):
    is_list = True

    @property
    def allowed(self) -> str:
        return "cards, such as 5,5,T"

    def lists_text(self, given: list) -> bool:
        return all(isinstance(item, str) for item in given)

    def parse(self, value: object) -> str:
        whole = isinstance(value, list) or type(value) is int
        text = super().parse(",".join(map(str, np.atleast_1d(np.array(value, object)))) if whole else value)
        if "-" in text:
            raise self.refuse(value, "Name each card, with commas between.")
        return ",".join(RANKS[card] for card in parse_cards(text, self.name)) if text.strip() else ""


class Strategy(TableFile):
    @property
    def allowed(self) -> str:
        return f"{', '.join(STRATEGIES)}, or the name of a .csv or .xlsx chart"

    def parse(self, value: object) -> str:
        if self.names_file(text := super().parse(value)):
            return text
        if (word := "_".join(text.lower().split())) not in STRATEGIES:
            raise self.refuse(value)
        return word

    def header_score(self, cells: list[str]) -> int:
        return blocks.header_score(cells)

    def reads_column(self, heading: str) -> bool:
        return heading_in(heading) in COLUMNS or bool(play_in(heading))

    def with_table(self, name: str, table: Table) -> str:
        """`complete` parts the two again."""
        return f"{charts.packed(chart_files.read_chart(table))}\0{name}"


DECKS = Decks(
    "decks",
    6,
    "the number of decks in the shoe. With inf, cards are drawn with replacement",
    1,
    MAX_DECKS,
    also=math.inf,
)
PENETRATION = Share(
    "penetration",
    None,
    "the share of the shoe in front of the cut card, which is 75% unless you give it or cards_dealt",
    0.001,
    1,
)
PARAMETERS = (
    DECKS,
    Shoe("shoe", None, "the number of cards of each rank in the shoe, in place of decks"),
    Flag("hit_soft_17", False, "the dealer hits soft 17"),
    Choice.of(
        "hole_card",
        "peek",
        "when the dealer checks for a natural",
        {
            "peek": "under an ace or a ten",
            "enhc": "never, which is the European rule of no hole card",
            "peek_ace": "under an ace only",
        },
    ),
    Choice.of(
        "double",
        "any",
        "which two-card hands may double",
        {"any": "all of them", "9-11": "hard 9 to 11", "10-11": "hard 10 and 11", "none": "no hand"},
    ),
    Flag("double_after_split", True, "split hands may double too"),
    Whole("max_hands", 4, "the most hands that a pair may be split into. With 1, there is no splitting", 1, 8),
    Flag("resplit_aces", False, "aces may be split again"),
    Choice.of(
        "split_aces",
        "one_card",
        "what split aces may do",
        {"one_card": "take one card each", "hit": "hit too", "double": "hit, and double where other split hands may"},
    ),
    Choice.of(
        "surrender",
        "none",
        "when the player may give up half the bet",
        {
            "none": "never",
            "late": "unless the dealer has a natural",
            "early": "even against a natural",
            "early_ten": "early, but never against an ace",
        },
    ),
    Odds("blackjack_pays", 1.5, "what a natural wins, such as 3:2 or 1.2", 0, 100),
    Whole(
        "charlie",
        0,
        "a hand of this many cards wins unless the dealer has a natural. With 0, there is no such rule",
        5,
        10,
        0,
    ),
    Choice.of(
        "split_strategy",
        "cdz-",
        "how split hands are played",
        {
            "cdz-": "as the same cards would be without a split",
            "cdp1": "allowing for the first pair card that is gone",
            "cdp": "allowing for every such card",
        },
    ),
    Choice.of(
        "split_method",
        "exact",
        "how the value of a split is summed",
        {
            "exact": "with no approximation",
            "griffin": "by Griffin's estimate",
            "refined": "by a refinement of that estimate",
        },
    ),
    Strategy(
        "strategy",
        "optimal",
        "how hands are played: optimal is best for the very shoe and hand, full_shoe is best for the hand in a full "
        "shoe, and total is basic strategy",
    ),
    Removal("remove", "", "cards that are taken out of the shoe"),
    Choice.of(
        "deck", "standard", "the kind of deck", {"standard": "52 cards", "spanish": "48 cards, without the pip tens"}
    ),
    *rules.VARIANT_PARAMETERS,
)
# Those that say neither what is in the shoe nor who plays it.
RULE_NAMES = tuple(each.name for each in PARAMETERS if each.name not in ("decks", "shoe", "strategy", "remove"))
# The columns of a complete case that say how it is paid.
RULE_COLUMNS = (*RULE_NAMES, "suit_decks")
# Those that the values of two-card hands depend on: all but the ones that say only how split hands are summed.
TWO_CARD_COLUMNS = tuple(name for name in RULE_COLUMNS if name not in ("max_hands", "resplit_aces", "split_method"))


def distinct_rules(cases: Columns) -> tuple[Columns, np.ndarray]:
    """A case for each distinct set of rules, and each case's place among those."""
    sample, place = distinct(*(cases[name] for name in RULE_COLUMNS))
    return take(cases, sample), place


def cards_dealt_at(penetration: np.ndarray | float, size: np.ndarray | int) -> np.ndarray:
    """To the nearest card."""
    return np.maximum(np.floor(penetration * size + 0.5), 1)


def settle(cases: Columns, given: Given) -> Columns:
    """Beside a shoe, decks is of use only to a fixed strategy or to suits. A sweep may set those beside others."""
    if not {"strategy", *suits.BONUSES}.isdisjoint(given.swept) or np.isnan(cases["decks"]).all():
        return {}
    has_use = np.isin(cases["strategy"], STRATEGIES[1:]) | suits.suits_matter(cases)
    has_both = cases["shoe"].any(axis=1) & ~np.isnan(cases["decks"])
    fix = "Keep one of them, or choose the strategy total or full_shoe."
    refuse_where(has_both & ~has_use, f"decks and shoe are both given. {fix}")
    return {}


def complete(cases: Columns) -> Columns:
    """Give every finite case its `shoe`, and `decks` its default where there is no shoe.

    Adds columns that are not stored: the `full_shoe` that a fixed strategy is made for, a user's `chart_codes`, and
    the `suit_decks` that suits are drawn from.
    """
    rules.check_combinations(cases)
    has_shoe = cases["shoe"] @ np.ones(10, np.int32) > 0
    decks = cases["decks"]
    if np.isnan(decks).any():
        decks = np.where(has_shoe | ~np.isnan(decks), decks, DECKS.default)
    one_deck, rows = for_each_row(decks_named, cases["deck"]), slice(None)
    if is_repeated(decks) and is_repeated(one_deck):
        rows = slice(1)
    from_decks = np.nan_to_num(decks[rows], posinf=0)[:, None] * one_deck[rows]
    from_decks = np.broadcast_to(from_decks.astype(np.int32), one_deck.shape)
    shoes = cases["shoe"].copy() if has_shoe.all() else np.where(has_shoe[:, None], cases["shoe"], from_decks)
    full_shoes = np.where(np.isnan(decks)[:, None], shoes, from_decks) if np.isnan(decks).any() else from_decks
    if (too_many := shoes > full_shoes).any():
        message = "shoe has more of a rank than decks holds. Give more decks."
        refuse_where(too_many.any(axis=1) & np.isfinite(decks), message)
    if (removes := ~equals(cases["remove"], "")).any():
        shoes -= for_each_row(card_counts, cases["remove"])
        for index in np.flatnonzero(removes & ((shoes.min(axis=1) < 0) | ~shoes.any(axis=1))).tolist():
            left = " ".join(map(str, shoes[index]))
            raise CaseError(
                index,
                f"remove takes more cards than a finite shoe can spare, and leaves {left} (A to T). Remove fewer.",
            )
    chart_codes, strategies = for_each_row(_codes_and_names, cases["strategy"]).T
    return cases | {
        "decks": decks,
        "shoe": shoes,
        "strategy": strategies,
        "full_shoe": full_shoes,
        "chart_codes": chart_codes,
        "suit_decks": _suit_decks(cases, full_shoes, one_deck, decks),
    }


def card_counts(texts: np.ndarray) -> np.ndarray:
    """[case, rank], from checked lists of cards."""
    return np.array([[*map(text.count, RANKS)] for text in texts], np.int32)


def _suit_decks(cases: Columns, full_shoes: np.ndarray, one_deck: np.ndarray, decks: np.ndarray) -> np.ndarray:
    """0 where suits do not matter, and for the infinite deck; -1 where the decks are not known."""
    if not (matter := suits.suits_matter(cases)).any():
        return repeated(np.zeros(1, int), len(decks))
    found = np.where(np.isinf(decks), 0, full_shoes[:, 0] // 4)
    found[np.isnan(decks) & (full_shoes != found[:, None] * one_deck).any(axis=1)] = -1
    refuse_where((found < 0) & suits.depends_on_suits(cases["bonus_777"]), f"bonus_777 depends on suits. {GIVE_DECKS}")
    return found * matter


def _codes_and_names(strategies: np.ndarray) -> np.ndarray:
    both = np.column_stack([np.full(len(strategies), "", object), strategies])
    for index in np.flatnonzero(~np.isin(strategies, STRATEGIES)).tolist():
        both[index] = strategies[index].split("\0")
    return both
