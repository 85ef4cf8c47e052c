"""What a case of a side bet consists of."""

from functools import lru_cache
from typing import ClassVar

import numpy as np

from cutcard.solver.blackjack import parameters as blackjack
from cutcard.solver.blackjack.side_bets.bets import MOST_PAY, bet_of
from cutcard.solver.blackjack.side_bets.cards import CARDS, by_value, deck_of, patterns_in
from cutcard.solver.blackjack.side_bets.deals import deals_of
from cutcard.solver.blackjack.side_bets.parameters import BetName, PayTable, completed
from cutcard.solver.blackjack.systems import DECK_ESTIMATE, system_named
from cutcard.solver.core.columns import Columns, distinct, equals, for_each_row, take
from cutcard.solver.core.errors import CaseError, refuse_where
from cutcard.solver.core.given import Given
from cutcard.solver.core.parameters import Axis, Parameter, Text, Whole, as_number
from cutcard.solver.counting import parameters as counting
from cutcard.solver.side_bet.tags import MOST_LEVEL, card_tags

BEST = "best"
_MOST_DECKS_COUNTED = 12
# To give one of these is to ask how well the bet can be counted.
OF_COUNTING = ("level", "bet_from", "cards_dealt", "penetration", "deck_estimate", "players", "perfect")


class SuitedShoe(blackjack.Shoe):
    axis: ClassVar[Axis] = Axis("card", CARDS, "a rank and a suit; T is the pip ten")

    @property
    def allowed(self) -> str:
        return f"52 whole numbers from 0 to {blackjack.MAX_DECKS} (As, Ah, Ad, Ac, 2s ... Kc)"

    @property
    def unset(self) -> tuple[int, ...]:
        return (0,) * len(CARDS)

    def parse(self, value: object) -> tuple[int, ...]:
        numbers = [*map(as_number, value)] if isinstance(value, list) else []
        counts = [
            int(each) for each in numbers if each is not None and 0 <= each <= blackjack.MAX_DECKS and not each % 1
        ]
        if not len(numbers) == len(counts) == len(CARDS) or not any(counts):
            raise self.refuse(value)
        return tuple(counts)


class SuitedRemoval(blackjack.Removal):
    @property
    def allowed(self) -> str:
        return "cards with their suits, such as Qh,5s,5d"

    def parse(self, value: object) -> str:
        patterns = patterns_in(",".join(map(str, value)) if isinstance(value, list) else str(value))
        if any(kinds.sum() > 1 for kinds in patterns):
            raise self.refuse(value, "Add s, h, d or c to each.")
        return ",".join(CARDS[kinds.argmax()] for kinds in patterns)


class SideBetSystem(counting.CountingSystem):
    @property
    def allowed(self) -> str:
        return (
            "best, a system such as Hi-Lo, 10 or 13 tags from the ace up, or labelled tags such as 2-9:+1, T:-2, Qh:-6"
        )

    def parse(self, value: object) -> str:
        text = Text.parse(self, ",".join(map(str, value)) if isinstance(value, list) else value).strip()
        if text.lower() in ("", BEST):
            return text.lower()
        card_tags(text)
        return system_named(text) or text


_OF_BLACKJACK = {each.name: each for each in blackjack.PARAMETERS}
PARAMETERS: tuple[Parameter, ...] = (
    BetName("bet", "", "the side bet"),
    PayTable(
        "pays", [], "what each line pays, to one, in the bet's order. By default it has its usual table", -1, MOST_PAY
    ),
    counting.FINITE_DECKS,
    _OF_BLACKJACK["deck"],
    SuitedShoe("shoe", None, "the number of cards of each kind in the shoe, in place of decks"),
    SuitedRemoval("remove", "", "cards that are taken out of the shoe"),
    _OF_BLACKJACK["hit_soft_17"],
    SideBetSystem("system", "", "the tags to count the bet with. With best, cutcard finds them"),
    Whole("level", 2, "the largest tag that the system best may use", 1, MOST_LEVEL),
    counting.count_parameter("bet_from", "your own trigger: the count from which the bet is made"),
    counting.CARDS_DEALT,
    blackjack.PENETRATION,
    DECK_ESTIMATE,
    counting.PLAYERS,
    Whole("perfect", 0, "the number of shoes to sample, for the win with perfect knowledge", 10, 10**6, 0),
    counting.SEED,
    Text("line_names", "", "other names for the lines, with vertical bars between them"),
)


def settle(cases: Columns, given: Given) -> Columns:
    refuse_where(given["shoe"] & given["decks"], "decks and shoe are both given. Keep one of them.")
    has_own_tags = given["system"] & (cases["system"] != BEST)
    refuse_where(
        given["level"] & has_own_tags & {"level", "system"}.isdisjoint(given.swept),
        "level is for the system best. Leave one of them out.",
    )
    is_counted = np.any([given.without(key, "system") for key in OF_COUNTING], axis=0)
    return {"system": np.where(is_counted, BEST, cases["system"]).astype(object)}


def complete(cases: Columns) -> Columns:
    """Gives every case its `shoe` and its `pays`, and adds the bet's `document`."""
    refuse_where(equals(cases["bet"], ""), f"no bet is named. Give bet as {PARAMETERS[0].allowed}.")
    names, documents, pays = completed(cases["bet"], cases["pays"])
    own_names = for_each_row(lambda some: np.array([*map(_line_names, some)], object), documents)
    has_names = cases["line_names"] != ""
    for row in np.flatnonzero(has_names).tolist():
        if cases["line_names"][row].count("|") != pays[row].count(","):
            raise CaseError(row, "line_names must have a name for each line, with | between them. Or leave it out.")
    found = {"bet": names, "document": documents, "pays": pays}
    cases = cases | found | {"line_names": np.where(has_names, cases["line_names"], own_names)} | _the_shoe(cases)
    return cases | _the_cut(cases)


@lru_cache(maxsize=256)
def _line_names(document: str) -> str:
    return "|".join(line.name.replace("|", "/") for line in bet_of(document).lines)


def _the_shoe(cases: Columns) -> Columns:
    has_shoe = cases["shoe"].sum(axis=1) > 0
    decks = np.where(has_shoe, np.nan, np.nan_to_num(cases["decks"], nan=blackjack.DECKS.default))
    one_deck = np.where(equals(cases["deck"], "spanish")[:, None], deck_of("spanish"), deck_of("standard"))
    shoes = np.where(has_shoe[:, None], cases["shoe"], np.nan_to_num(decks)[:, None] * one_deck).astype(np.int32)
    for row in np.flatnonzero(~equals(cases["remove"], "")).tolist():
        np.subtract.at(shoes[row], [*map(CARDS.index, cases["remove"][row].split(","))], 1)
        if shoes[row].min() < 0:
            raise CaseError(row, f"remove takes more of {CARDS[shoes[row].argmin()]} than the shoe has. Remove fewer.")
    return {"decks": decks, "shoe": shoes}


def _the_cut(cases: Columns) -> Columns:
    found = {name: cases[name].copy() for name in ("cards_dealt", "penetration")}
    is_counted = ~equals(cases["system"], "")
    is_large = cases["shoe"].sum(axis=1) > len(CARDS) * _MOST_DECKS_COUNTED
    refuse_where(is_counted & is_large, f"a side bet is counted in up to {_MOST_DECKS_COUNTED} decks. Give fewer.")
    if len(rows := np.flatnonzero(is_counted)):
        some = take(cases, rows)
        try:
            cut = counting.the_cut(some | {"shoe": by_value(some["shoe"]), "hands": np.ones(len(rows), int)})
        except CaseError as error:
            raise CaseError(int(rows[error.index]), str(error)) from None
        for name, column in found.items():
            column[rows] = cut[name]
    return found


def check_cards(cases: Columns) -> None:
    """The last round, too, must have as many cards as the bet can look at."""
    sample, place = distinct(cases["document"], cases["hit_soft_17"])
    most = [deals_of(bet_of(str(cases["document"][row])), bool(cases["hit_soft_17"][row])).most_cards for row in sample]
    left, needed = cases["shoe"].sum(axis=1) - np.nan_to_num(cases["cards_dealt"] - 1), np.take(most, place)
    refuse_where(left < needed, "this bet may take {0} cards, and only {1:.0f} are left. Leave more.", needed, left)
