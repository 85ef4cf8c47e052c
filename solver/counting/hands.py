"""The ways to play a round's hands, each with the region of states in which it is played so.

A hand counts `ways` times in its region. At an index, the hand goes one way in the part of its region that reaches the
index. It goes the other way in the rest, which is written as the whole region less that part: two hands, of which one
has negative ways. Split hands are followed one at a time, and payments.py says how often each counts.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from cutcard.solver.blackjack.cards import (
    FIRST_CARD,
    OPENING_COUNT,
    OPENING_OF,
    SECOND_CARD,
    WIDE_CARD,
    hard_total,
    unpack_wide,
)
from cutcard.solver.blackjack.strategy.charts import DOUBLE, HIT, MOST_CARDS, SPLIT, STAND, SURRENDER, total_row
from cutcard.solver.counting.play import Choices, Play
from cutcard.solver.counting.states import Regions

# Beside a chart's actions: the round ends at once, because the dealer has checked and has a natural.
CHECKED = SURRENDER + 1
UNSPLIT = -1
# All but `ways` says which hand it is. `cards` is packed wide, and leaves out the other hands of a split.
HAND = np.dtype(
    [
        ("cards", "i8"),
        # Where nothing depends on the count, this may hold any label.
        ("region", "i4"),
        ("upcard", "i1"),
        ("pair", "i1"),
        # Its second card is of the pair's rank.
        ("is_paired", "?"),
        ("is_insured", "?"),
        ("action", "i1"),
        ("ways", "f8"),
    ],
    align=True,
)


def cards_of(hands: np.ndarray) -> np.ndarray:
    """[hand, rank]"""
    return unpack_wide(hands["cards"]).astype(np.intp)


def changed(hands: np.ndarray, **fields: np.ndarray | int) -> np.ndarray:
    hands = hands.copy()
    for name, value in fields.items():
        hands[name] = value
    return hands


def merged(*parts: np.ndarray) -> np.ndarray:
    """Equal hands become one, and those whose ways cancel are dropped. They are in order of upcard."""
    hands = np.concatenate(parts)
    rest = hands["upcard"].astype(np.int64) << 32 | hands["region"]
    for name in ("pair", "is_paired", "is_insured", "action"):
        rest = rest * 16 + hands[name]
    order = np.lexsort((hands["cards"], rest))
    firsts = np.flatnonzero(np.diff(rest[order], prepend=-99) | np.diff(hands["cards"][order], prepend=-1))
    hands = changed(hands[order[firsts]], ways=np.add.reduceat(hands["ways"][order], firsts) if len(hands) else 0)
    return hands[hands["ways"] != 0]


def openings() -> np.ndarray:
    """Every two-card hand against every upcard."""
    hands = np.zeros((OPENING_COUNT, 10), HAND)
    hands["cards"], hands["upcard"] = (WIDE_CARD[FIRST_CARD] + WIDE_CARD[SECOND_CARD])[:, None], np.arange(10)
    hands["pair"], hands["ways"] = UNSPLIT, np.where(FIRST_CARD == SECOND_CARD, 1, 2)[:, None]
    return hands.ravel()


def opening_of(hands: np.ndarray) -> np.ndarray:
    held = cards_of(hands) > 0
    return OPENING_OF[held.argmax(axis=1), 9 - held[:, ::-1].argmax(axis=1)]


def split_hands(pairs: np.ndarray) -> np.ndarray:
    """One hand of each split, with each second card."""
    rank, second = cards_of(pairs).argmax(axis=1).repeat(10), np.tile(np.arange(10), len(pairs))
    return changed(pairs.repeat(10), cards=WIDE_CARD[rank] + WIDE_CARD[second], pair=rank, is_paired=rank == second)


def _with_a_card(hands: np.ndarray) -> np.ndarray:
    return changed(hands.repeat(10), cards=(hands["cards"][:, None] + WIDE_CARD).ravel())


@dataclass(frozen=True)
class Player:
    play: Play
    regions: Regions
    shoe: np.ndarray
    tags: np.ndarray
    charlie: int
    # By upcard.
    checked: np.ndarray
    early_surrender: np.ndarray

    def first_decisions(self) -> np.ndarray:
        """The openings, each with its action."""
        hands = self._choose(openings(), "is_insured", lambda some: self.at_first(self.play.insurance, some))
        hands = self._choose(hands, "action", lambda some: self.at_first(self.play.surrender, some))
        gives_up = hands["action"] == 1
        playing = self._choose(hands[~gives_up], "action", lambda some: self.at_first(self.play.first, some))
        return merged(changed(hands[gives_up], action=SURRENDER), playing)

    def decisions_after(self, hands: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """From hands that have their actions, card by card: such hands, and those that have thereby ended."""
        while len(hands):
            action, is_first = hands["action"], (hands["pair"] == UNSPLIT) & (cards_of(hands).sum(axis=1) == 2)
            is_saved = (action == SURRENDER) & self.early_surrender[hands["upcard"]]
            beaten = changed(hands[is_first & self.checked[hands["upcard"]] & ~is_saved], action=CHECKED)
            grown = merged(changed(_with_a_card(hands[action == HIT]), action=STAND))
            grown = grown[(cards_of(grown) <= self.shoe).all(axis=1)]
            cards = cards_of(grown)
            is_over = (hard_total(cards) > 21) | (cards.sum(axis=1) == self.charlie)
            stopping, doubled = hands[(action == STAND) | (action == SURRENDER)], _with_a_card(hands[action == DOUBLE])
            yield hands, np.concatenate([beaten, stopping, doubled, grown[is_over]])
            split = self._choose(split_hands(hands[action == SPLIT]), "action", self.after_split)
            hands = merged(split, self._choose(grown[~is_over], "action", self.later))

    def finished(self, hands: np.ndarray) -> Iterator[np.ndarray]:
        """An upcard at a time."""
        for upcard in range(10):
            yield merged(hands[:0], *(ended for _, ended in self.decisions_after(hands[hands["upcard"] == upcard])))

    def at_first(self, choices: Choices, hands: np.ndarray) -> Choices:
        return choices.at(opening_of(hands), hands["upcard"])

    def after_split(self, hands: np.ndarray) -> Choices:
        second = unpack_wide(hands["cards"] - WIDE_CARD[hands["pair"]]).argmax(axis=1)
        return self.play.after_split.at(hands["pair"], second, hands["upcard"])

    def later(self, hands: np.ndarray) -> Choices:
        cards = cards_of(hands)
        return self.play.later.at(np.minimum(cards.sum(axis=1), MOST_CARDS), total_row(cards), hands["upcard"])

    def seen(self, hands: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The cards that a decision counts beyond those of its state, and the sum of their tags."""
        cards = cards_of(hands)
        return cards.sum(axis=1) + 1, cards @ self.tags + self.tags[hands["upcard"]]

    def _choose(self, hands: np.ndarray, field: str, choices_of: Callable[[np.ndarray], Choices]) -> np.ndarray:
        _, counts, (above, below) = choices_of(hands)
        some = hands[indexed := ~np.isnan(counts)]
        regions = self.regions.reaching(some["region"], counts[indexed], *self.seen(some))
        reaching = changed(some, region=regions)
        parts = (
            changed(hands, **{field: below}),
            changed(reaching, **{field: above[indexed]}),
            changed(reaching, **{field: below[indexed]}, ways=-some["ways"]),
        )
        return np.concatenate([parts[0], *(part[regions != Regions.NOWHERE] for part in parts[1:])])
