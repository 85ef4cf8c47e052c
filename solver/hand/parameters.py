"""What a query consists of."""

import numpy as np

from cutcard.solver.blackjack import parameters as blackjack
from cutcard.solver.blackjack import rules
from cutcard.solver.blackjack.cards import RANKS
from cutcard.solver.blackjack.inputs.card_notation import parse_cards
from cutcard.solver.core.columns import Columns, equals, for_each_row
from cutcard.solver.core.errors import refuse_where
from cutcard.solver.core.parameters import Flag, Text, Whole


class HandCards(blackjack.Removal):
    @property
    def allowed(self) -> str:
        return "two cards or more, in the order dealt, such as 8,8 or A,2,4"

    def parse(self, value: object) -> str:
        if len(cards := parse_cards(value, self.name)) < 2:
            raise self.refuse(value)
        if sum(cards) + len(cards) > 21:
            raise self.refuse(value, "That hand is bust.")
        return ",".join(RANKS[card] for card in cards)


class Upcard(Text):
    @property
    def allowed(self) -> str:
        return "one card: A, 2 ... 9, or T"

    def parse(self, value: object) -> str:
        if len(cards := parse_cards(value, self.name)) != 1:
            raise self.refuse(value)
        return RANKS[cards[0]]


UPCARD = Upcard("upcard", "", "the dealer's upcard")
PARAMETERS = (
    HandCards("hand", "", "the player's cards, which come out of the shoe like the upcard"),
    UPCARD,
    Flag("after_split", False, "the hand comes from a split of its first card's rank, and the other pair card is gone"),
    Flag("free_bet", False, "the hand comes from a split, and holds a free bet"),
    Whole("doubled", 0, "the number of the hand's last cards that came from doubles", 0, 3),
    *blackjack.PARAMETERS,
)


def first_ranks(texts: np.ndarray) -> np.ndarray:
    return for_each_row(lambda some: np.array([RANKS.index(text[0]) for text in some]), texts)


def complete(cases: Columns) -> Columns:
    """Adds the columns of a complete case of blackjack."""
    refuse_where(
        equals(cases["hand"], "") | equals(cases["upcard"], ""),
        'a case needs a hand and an upcard, as in hand = "T,6" and upcard = "A".',
    )
    cases = blackjack.complete(cases) | {"after_split": cases["after_split"] | cases["free_bet"]}
    held = for_each_row(blackjack.card_counts, cases["hand"])
    first = first_ranks(cases["hand"])[:, None] == np.arange(10)
    size = held.sum(axis=1)
    is_charlie = (cases["charlie"] > 0) & (size >= cases["charlie"])
    refuse_where(is_charlie, "this hand has already won under the charlie rule. Give fewer cards.")
    lacks_cards = size < 2 + cases["doubled"]
    refuse_where(lacks_cards, "a doubled hand has a card for each double, after its first two. Give all its cards.")
    cannot_split = cases["after_split"] & (cases["max_hands"] == 1)
    refuse_where(cannot_split, "max_hands is 1, so no hand comes from a split. Raise it.")
    refuse_where(
        cases["free_bet"] & ~(rules.free_splits(cases) & first).any(axis=1),
        "a free bet comes from a free split, of any pair but tens. Set free_split, or use FREEBET.",
    )
    upcard = for_each_row(blackjack.card_counts, cases["upcard"])
    check_in_shoe(cases, held + upcard + first * cases["after_split"][:, None])
    return cases


def check_in_shoe(cases: Columns, seen: np.ndarray) -> None:
    """`seen` is [case, rank]."""
    is_short = (seen > cases["shoe"]) & cases["shoe"].any(axis=1, keepdims=True)
    for rank, held, lacking in zip(RANKS, cases["shoe"].T, is_short.T, strict=True):
        refuse_where(lacking, f"the shoe has only {{0}} of the rank {rank}. Change the hand.", held)
