"""The rules of the variants: each one's parameter, its tokens, and what it pays. A new payoff needs only this file.

A hand has an amount to win and an amount to lose: (1, 1) as dealt, and (1, 0) after a free split. A paid double adds
the amount to win to both, and a free one to the first alone. A hand that ends gets back nothing if it loses, the
amount to lose if it pushes, and that with its winnings if it wins.
"""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from cutcard.solver.blackjack.payoffs import PAYOUT
from cutcard.solver.core.columns import Columns, distinct, equals, for_each_row
from cutcard.solver.core.errors import CaseError
from cutcard.solver.core.parameters import Choice, Flag, NumberList, Odds, Whole, number_or_text


@dataclass(frozen=True)
class Bonus(NumberList):
    @property
    def allowed(self) -> str:
        return f"three payouts from {self.lowest} to {self.highest}, such as [1.5, 2, 3]"

    def parse(self, value: object) -> str:
        if (text := super().parse(value)).count(",") != 2:
            raise self.refuse(value, "Give all three, with 1 where there is no bonus.")
        return text

    def parse_text(self, text: str) -> str:
        return self.parse([number_or_text(word) for word in re.findall(r"""[^\s,;\[\]"']+""", text)])

    def lists_text(self, given: list) -> bool:
        return all(isinstance(item, str) and "," in item for item in given)

    def entry(self, value: object) -> str:
        odds = Odds(f"each payout of {self.name}", 1, "", self.lowest, self.highest).parse(value)
        return np.format_float_positional(abs(odds), trim="-")


_TIES = ("push", "lose", "win")
_SUITS = "pay when they win: in mixed suits, in one suit, in spades"
PARAMETERS = (
    Choice("dealer_22", "bust", "a dealer's 22 busts, or pushes every hand still in play", ("bust", "push")),
    Choice("ties", "push", "what the player does with an equal total; two naturals are not affected", _TIES),
    Flag("natural_wins", False, "the player's natural is paid even against the dealer's"),
    Flag("player_21_wins", False, "a hand of 21 stops and wins, even against an unchecked natural"),
    Choice("double_cards", "two", "how many cards a hand may have when it doubles", ("two", "any")),
    Flag("double_rescue", False, "after the card of a double, a hand may give up half of its whole stake"),
    Whole("redoubles", 0, "how often a doubled hand may double its whole stake again", 0, 2),
    Flag("free_double", False, "a two-card hard 9, 10 or 11 doubles with a free bet"),
    Flag("free_split", False, "every hand but the first of a split holds a free bet; tens split at the player's cost"),
    Bonus("bonus_cards", [1, 1, 1], "what a winning 21 of five, six, and seven or more cards pays", 0, 1000),
    Bonus("bonus_678", [1, 1, 1], f"what 6, 7 and 8 {_SUITS}", 0, 1000),
    Bonus("bonus_777", [1, 1, 1], f"what three sevens {_SUITS}", 0, 1000),
    Flag("bonus_after_split", True, "split hands are paid bonuses too; a doubled hand never is"),
)
# The first token of a value is the one that is printed.
TOKENS: dict[str, dict[Any, str]] = {
    "dealer_22": {"bust": "BUST22", "push": "PUSH22 P22"},
    "ties": {"push": "TIESPUSH", "lose": "TIESLOSE", "win": "TIESWIN"},
    "natural_wins": {True: "BJWINS", False: "NOBJWINS"},
    "player_21_wins": {True: "21WINS", False: "NO21WINS"},
    "double_cards": {"any": "DAN", "two": "NDAN NODAN"},
    "double_rescue": {True: "DDR RESCUE", False: "NDDR NODDR NORESCUE"},
    "redoubles": {0: "NRD RD0 NORD", 1: "RD1", 2: "RD2"},
    "free_double": {True: "FREEDOUBLE", False: "NOFREEDOUBLE"},
    "free_split": {True: "FREESPLIT", False: "NOFREESPLIT"},
    "bonus_after_split": {True: "BAS", False: "NBAS NOBAS"},
}
# Each is followed by its payouts, as in B678=1.5-2-3.
BONUS_TOKENS = {"bonus_cards": "B21", "bonus_678": "B678", "bonus_777": "B777"}
NAMED_GAMES = {
    "SP21": "SPANISH LS RSA DSA DAN DDR 21WINS BJWINS B21=1.5-2-3 B678=1.5-2-3 B777=1.5-2-3",
    "FREEBET": "H17 RSA PUSH22 FREEDOUBLE FREESPLIT",
}


def check_combinations(cases: Columns) -> None:
    for free in ("free_double", "free_split"):
        for other in ("double_rescue", "redoubles") if cases[free].any() else ():
            if (both := cases[free] & (cases[other] > 0)).any():
                reason = "no rule says what becomes of a free bet when a hand is rescued or doubled again"
                raise CaseError(int(both.argmax()), f"{free} cannot go with {other}: {reason}. Keep one of them.")
    if (both := cases["free_split"] & ~equals(cases["split_method"], "exact")).any():
        method = cases["split_method"][both.argmax()]
        reason = "that estimate takes all hands to hold the same bet"
        raise CaseError(int(both.argmax()), f"free_split cannot go with split_method {method}: {reason}. Use exact.")


def bonus_payouts(column: np.ndarray) -> np.ndarray:
    """[case, 3]"""
    return for_each_row(lambda texts: np.array([text.split(",") for text in texts], float), column)


class HandRules(NamedTuple):
    """All that a hand's play and payment depend on, once it has its first two cards. Each is a parameter's value."""

    charlie: int
    double: str
    double_after_split: bool
    split_aces: str
    dealer_22: str
    ties: str
    player_21_wins: bool
    double_cards: str
    double_rescue: bool
    redoubles: int
    free_double: bool
    free_split: bool
    bonus_cards: str
    bonus_678: str
    bonus_777: str
    bonus_after_split: bool


def hand_rules(cases: Columns) -> tuple[list[HandRules], np.ndarray]:
    """The distinct ones, and each case's place among them."""
    sample, of_case = distinct(*(cases[name] for name in HandRules._fields))
    places: dict[HandRules, int] = {}
    renumbered = []
    for rules in map(HandRules, *(cases[name][sample].tolist() for name in HandRules._fields)):
        if rules.double_cards == "two":  # then these limit only the first decision
            rules = rules._replace(double="any", double_after_split=True, split_aces="one_card")
        renumbered.append(places.setdefault(rules, len(places)))
    return list(places), np.take(renumbered, of_case)


# How a hand that has ended comes to win.
AT_SHOWDOWN, UNLESS_NATURAL, ALWAYS = range(3)


def how_hands_win(rules: HandRules, hands: np.ndarray) -> np.ndarray:
    """A hand that needs no showdown stops by itself."""
    has_21, is_charlie = hands["standing"] == 0, hands["size"] == rules.charlie
    return np.select([has_21 & rules.player_21_wins, is_charlie], [ALWAYS, UNLESS_NATURAL], AT_SHOWDOWN)


def odds_paid(rules: HandRules, hands: np.ndarray, is_doubled: bool, is_split: bool) -> np.ndarray:
    """What each hand wins for each unit of its amount to win, in mixed suits. suits.py adds the rest."""
    odds, cards, size = np.ones(len(hands)), hands["cards"], hands["size"]
    if is_doubled or (is_split and not rules.bonus_after_split):
        return odds
    by_size, mixed_678, mixed_777 = bonus_payouts(np.array([rules.bonus_cards, rules.bonus_678, rules.bonus_777]))
    long_21 = (hands["standing"] == 0) & (size >= 5)
    odds[long_21] = by_size[np.minimum(size[long_21], 7) - 5]
    odds[cards[:, 5:8].all(axis=1)] = mixed_678[0]
    odds[cards[:, 6] == 3] = mixed_777[0]
    return odds


def showdown_payouts(rules: HandRules) -> np.ndarray:
    """Two payouts: what one unit gets back at even money, and 1 where it wins.

    They come last of a list that is the same for every rule on ties, so that those rules can be solved together.
    """
    pushes_22, payouts = rules.dealer_22 == "push", []
    for ties in _TIES[: _TIES.index(rules.ties) + 1]:
        even_money = (2, {"lose": 0, "push": 1, "win": 2}[ties], 1 if pushes_22 else 2)
        payouts += [even_money, tuple(back == 2 for back in even_money)]
    return np.array(payouts, PAYOUT)
