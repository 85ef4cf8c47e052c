"""The rules of blackjack: what the player may do, and what each ending pays. Each is stated here and nowhere else.

plan/ turns these functions into the graph of a round, which every solver follows. So a new rule of payment or of choice
needs only this file: its parameter, its tokens, and its effect on one of the functions below.

A hand has an amount to win and an amount to lose: (1, 1) as dealt, and (1, 0) after a free split. A paid double adds
the amount to win to both, and a free one to the first alone. A hand that ends gets back nothing if it loses, the
amount to lose if it pushes, and that with its winnings if it wins.

`hands` are records of plan/hands.py, with the fields `cards`, `size` and `standing`.
"""

import re
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from cutcard.solver.blackjack.cards import ACE, TEN, hard_total
from cutcard.solver.blackjack.payoffs import PAYOUT
from cutcard.solver.core.columns import Columns, distinct, equals, for_each_row
from cutcard.solver.core.errors import refuse_where
from cutcard.solver.core.parameters import Choice, Flag, NumberList, Odds, Whole, number_or_text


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
VARIANT_PARAMETERS = (
    Choice.of(
        "dealer_22",
        "bust",
        "what a dealer's 22 does",
        {"bust": "it busts", "push": "it pushes every hand that is still in play"},
    ),
    Choice.of(
        "ties",
        "push",
        "what the player does with a total equal to the dealer's, two naturals aside",
        {"push": "keeps the bet", "lose": "loses it", "win": "wins"},
    ),
    Flag("natural_wins", False, "the player's natural is paid even against the dealer's"),
    Flag(
        "player_21_wins", False, "a hand of 21 wins at once, even against a natural that the dealer has not checked for"
    ),
    Choice.of(
        "double_cards",
        "two",
        "how many cards a hand may have when it doubles",
        {"two": "only its first two", "any": "any number"},
    ),
    Flag("double_rescue", False, "after doubling, the player may surrender half of the doubled stake"),
    Whole("redoubles", 0, "the number of times that a doubled hand may double again", 0, 2),
    Flag("free_double", False, "a two-card hard 9, 10 or 11 doubles with a free bet"),
    Flag("free_split", False, "pairs other than tens split with free bets"),
    Bonus("bonus_cards", [1, 1, 1], "what a winning 21 of five, six, and seven or more cards pays", 0, 1000),
    Bonus("bonus_678", [1, 1, 1], f"what 6, 7 and 8 {_SUITS}", 0, 1000),
    Bonus("bonus_777", [1, 1, 1], f"what three sevens {_SUITS}", 0, 1000),
    Flag("bonus_after_split", True, "split hands are paid bonuses too"),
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
    reason = "no rule says what becomes of a free bet when a hand is rescued or doubled again"
    free_bets = [name for name in ("free_double", "free_split") if cases[name].any()]
    for free, other in product(free_bets, ("double_rescue", "redoubles")):
        refuse_where(cases[free] & (cases[other] > 0), f"{free} cannot go with {other}: {reason}. Keep one of them.")
    refuse_where(
        cases["free_split"] & ~equals(cases["split_method"], "exact"),
        "free_split cannot go with split_method {0}: that estimate takes all hands to hold the same bet. Use exact.",
        cases["split_method"],
    )


def bonus_payouts(column: np.ndarray) -> np.ndarray:
    """[case, 3]"""
    return for_each_row(lambda texts: np.array([text.split(",") for text in texts], float), column)


# The play of a hand. These functions take one set of rules.

# Where a hand comes from.
UNSPLIT, SPLIT_HAND, SPLIT_ACE = range(3)
# What a rescued double gets back, as a share of its stake.
RESCUE_RETURNS = 0.5
_DOUBLING_TOTALS = {"any": range(21), "9-11": range(9, 12), "10-11": range(10, 12), "none": range(0)}


class HandRules(NamedTuple):
    """All that a hand's play and payment depend on. Each is a parameter's value."""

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

    def after_two_cards(self) -> "HandRules":
        """Without the differences that matter only to a hand's first choice, so that such rules share their work."""
        if self.double_cards == "any":
            return self
        return self._replace(double="any", double_after_split=True, split_aces="one_card")


def hand_rules(cases: Columns) -> tuple[list[HandRules], np.ndarray]:
    """The distinct ones, and each case's place among them."""
    sample, of_case = distinct(*(cases[name] for name in HandRules._fields))
    return [*map(HandRules, *(cases[name][sample].tolist() for name in HandRules._fields))], of_case


def may_hit(rules: HandRules, hands: np.ndarray, origin: int) -> np.ndarray:
    gets_one_card = origin == SPLIT_ACE and rules.split_aces == "one_card"
    return (how_hands_win(rules, hands) == AT_SHOWDOWN) & (not gets_one_card)


def may_double(rules: HandRules, hands: np.ndarray, origin: int, doubles: int = 0) -> np.ndarray:
    """`doubles` is how often the hands have doubled already."""
    if doubles:
        return may_hit(rules, hands, UNSPLIT) & _in_range("any" if doubles <= rules.redoubles else "none", hands)
    by_origin = True, rules.double_after_split, rules.double_after_split and rules.split_aces == "double"
    by_size = (hands["size"] == 2) | (rules.double_cards == "any")
    by_total = _in_range(rules.double, hands) | doubles_free(rules, hands)
    return may_hit(rules, hands, origin) & by_origin[origin] & by_size & by_total


def doubles_free(rules: HandRules, hands: np.ndarray) -> np.ndarray:
    return rules.free_double & (hands["size"] == 2) & _in_range("9-11", hands)


def may_rescue(rules: HandRules, hands: np.ndarray) -> np.ndarray:
    """For hands that have doubled."""
    return rules.double_rescue & may_hit(rules, hands, UNSPLIT)


def _in_range(double: str, hands: np.ndarray) -> np.ndarray:
    """A hand of 11 or less with an ace is soft, and so in no range of hard totals."""
    has_no_ace = hands["cards"][:, ACE] == 0
    return np.isin(hard_total(hands["cards"]), _DOUBLING_TOTALS[double]) & (has_no_ace | (double == "any"))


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


# The start of a round. These functions take many cases, and their arrays broadcast to [case, hand, upcard].

_IS_ACE, _IS_TEN = np.arange(10) == ACE, np.arange(10) == TEN


class Settlement(NamedTuple):
    """A choice that is paid with no more cards than the dealer's hole card. Its amounts are net wins."""

    offered: np.ndarray
    unbeaten: np.ndarray | float
    against_natural: np.ndarray | float
    # Any other choice is not made where the dealer checks and finds a natural.
    comes_before_check: np.ndarray | bool = False


def checked_upcards(cases: Columns) -> np.ndarray:
    """[case, upcard]: the dealer looks for a natural before the player acts."""
    rule = cases["hole_card"][:, None]
    return (_IS_ACE & (rule != "enhc")) | (_IS_TEN & (rule == "peek"))


def paid_at_once(cases: Columns, hands: np.ndarray) -> Settlement:
    """The unsplit two-card hands that need no showdown if they stand: naturals."""
    pays, always = cases["blackjack_pays"][:, None, None], cases["natural_wins"][:, None, None]
    return Settlement((hands["standing"] == 0)[:, None], pays, pays * always)


def surrender(cases: Columns, hands: np.ndarray) -> Settlement:
    rule = cases["surrender"][:, None, None]
    is_early = (rule == "early") | ((rule == "early_ten") & ~_IS_ACE)
    return Settlement(is_early | (rule == "late"), -0.5, np.where(is_early, -0.5, -1), is_early)


# A bet beside the hand, of this share of the first bet.
INSURANCE_STAKE = 0.5


def insurance(cases: Columns, hands: np.ndarray) -> Settlement:
    """It pays 2 to 1 if the dealer has a natural."""
    return Settlement(_IS_ACE, -INSURANCE_STAKE, 2 * INSURANCE_STAKE, comes_before_check=True)


def hand_limits(cases: Columns) -> np.ndarray:
    """[case, pair]: the most hands that the pair may become."""
    limit = cases["max_hands"][:, None]
    return np.where(_IS_ACE & ~cases["resplit_aces"][:, None], np.minimum(limit, 2), limit)


def free_splits(cases: Columns) -> np.ndarray:
    """[case, pair]: every hand but the first holds a free bet."""
    return cases["free_split"][:, None] & ~_IS_TEN
