"""Counting systems, and the one definition of the count.

The running count is its start plus the tags of all the cards seen. A system whose tags add up to zero over a deck is
balanced, and goes by the true count: 52 times the running count, over the unseen cards. Any other system goes by the
running count itself.

By default the count starts so as to end, after the last card, where a single deck's would. So cards that a shoe lacks,
such as a Spanish deck's tens, count as if they had been seen. A true count ends at 0, and so does Red 7.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from cutcard.solver.blackjack.cards import ACE, ONE_DECK, RANKS
from cutcard.solver.blackjack.inputs.card_notation import cards_in
from cutcard.solver.blackjack.side_bets.cards import IS_RED, VALUE
from cutcard.solver.core.errors import InputError, show
from cutcard.solver.core.parameters import Whole

# From A to T.
SYSTEMS = {
    "Hi-Lo": (-1, 1, 1, 1, 1, 1, 0, 0, 0, -1),
    "KO": (-1, 1, 1, 1, 1, 1, 1, 0, 0, -1),
    "Hi-Opt I": (0, 0, 1, 1, 1, 1, 0, 0, 0, -1),
    "Hi-Opt II": (0, 1, 1, 2, 2, 1, 1, 0, 0, -2),
    "Omega II": (0, 1, 1, 2, 2, 2, 1, 0, -1, -2),
    "Zen": (-1, 1, 1, 2, 2, 2, 1, 0, 0, -2),
    "Halves": (-1, 0.5, 1, 1, 1.5, 1, 0.5, 0, -0.5, -1),
    # A red seven counts 1 and a black one 0. This is their mean.
    "Red 7": (-1, 1, 1, 1, 1, 1, 0.5, 0, 0, -1),
}
RED_SEVEN, SEVEN = "Red 7", RANKS.index("7")
# What a side count of aces usually adds to the running count for each surplus ace.
USUAL_ACE_ADJUSTMENTS = {"Hi-Opt I": 1, "Hi-Opt II": 2, "Omega II": 2}
DECK_ESTIMATE = Whole(
    "deck_estimate",
    26,
    "for the true count, the unseen cards are rounded to a multiple of this. 26 is half a deck",
    1,
    104,
)
System = str | Sequence[float]
# The effects of removal on one deck, in percent, from Griffin's The Theory of Blackjack. They serve only to tell in
# which order, and with which sign, tags were meant.
USUAL_EFFECTS = np.array([-0.61, 0.38, 0.44, 0.55, 0.69, 0.46, 0.28, 0, -0.18, -0.51])
_GOOD_CORRELATION, _FAR_BETTER = 0.8, 0.15
_LABELLED_TAG = re.compile(r"([^:=]+?)\s*[:=]\s*([+-]?[\d./]+)[\s,;]*")
# Ordinary systems are told apart this far on either side of their neutral count.
_USUAL_REACH = 20
# This keeps rounding from moving a count that is a whole number.
_MARGIN = 1e-9


@dataclass(frozen=True, eq=False)
class Count:
    tags: np.ndarray
    is_true: bool
    start: float
    # The unseen cards are rounded to the nearest multiple of this.
    deck_estimate: int
    # The running count is taken as this much more for each of those.
    per_unseen_card: float = 0

    @classmethod
    def usual(
        cls, system: System, tags: np.ndarray, shoe: np.ndarray, deck: np.ndarray, deck_estimate: int, by: str = "usual"
    ) -> "Count":
        """The three arrays go by the ten ranks, or all by the 52 kinds of card. `by` is usual, true or running."""
        of_one_deck = tags @ ONE_DECK if len(tags) == len(RANKS) else tags.sum()
        is_balanced = bool(min(abs(of_one_deck), abs(tags @ deck)) < _MARGIN)
        is_true = is_balanced if by == "usual" else by == "true"
        end = 0 if is_true or _is_red_seven(system) else of_one_deck
        return cls(tags, is_true, float(round(end - tags @ shoe, 9)) + 0, deck_estimate)

    def with_side_count(self, adjustment: float, shoe: np.ndarray, deck: np.ndarray) -> "Count":
        """With so much added for each unseen ace beyond the aces' share of the unseen cards."""
        tags, start = tags_for_bets(self.tags, adjustment), self.start + adjustment * shoe[ACE]
        return replace(self, tags=tags, start=start, per_unseen_card=-adjustment * deck[ACE] / deck.sum())

    def of(self, tags_seen: np.ndarray, unseen: np.ndarray) -> np.ndarray:
        """The count, rounded down, once cards with this sum of tags are seen."""
        start, divisor = self._start_and_divisor(unseen)
        return np.floor((start + tags_seen) / divisor + _MARGIN).astype(int)

    def least_tags(self, count: np.ndarray, unseen: np.ndarray) -> np.ndarray:
        """The sum of tags from which the count is this or more."""
        start, divisor = self._start_and_divisor(unseen)
        return (count - _MARGIN) * divisor - start

    def _start_and_divisor(self, unseen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rounded = np.maximum((2 * unseen + self.deck_estimate) // (2 * self.deck_estimate), 1) * self.deck_estimate
        return self.start + self.per_unseen_card * rounded, rounded / 52 if self.is_true else np.ones_like(unseen)

    def span(self, shoe: np.ndarray) -> range:
        """The counts that bets and indices tell apart. They move with the start, and widen with larger tags."""
        largest = float(np.abs(self.tags).max())
        scale = max(1, whole_tags(self.tags)[1], largest if largest > 2 else 1)
        reach, imbalance = math.ceil(_USUAL_REACH * scale), self.tags @ ONE_DECK
        if self.is_true:
            return range(-reach, reach + 1)
        middle = round(self.start + self.tags @ shoe - np.clip(imbalance, -4 * scale, 4 * scale))
        # The count of a system that is far from balanced tells something all the way from its start.
        ends = [middle, round(self.start)] if abs(imbalance) > 4 * scale else [middle]
        return range(min(ends) - reach, max(ends) + reach + 1)


def _is_red_seven(system: System) -> bool:
    return isinstance(system, str) and system_named(system) == RED_SEVEN


def tags_by_card(system: System, tags: np.ndarray) -> np.ndarray:
    """From a system's tags by rank to the 52 kinds of card."""
    return np.where((VALUE == SEVEN) & _is_red_seven(system), IS_RED, tags[VALUE])


def tags_for_bets(tags: np.ndarray, ace_adjustment: float) -> np.ndarray:
    """With a side count of aces, each ace that is seen takes the adjustment off the count."""
    return tags - ace_adjustment * (np.arange(10) == ACE)


def whole_tags(tags: np.ndarray) -> tuple[np.ndarray, Fraction]:
    """The least whole numbers in the tags' proportions, and what 1 of those stands for."""
    fractions = [Fraction(str(round(tag, 9))) for tag in tags.tolist()]
    numerators, denominators = zip(*(each.as_integer_ratio() for each in fractions), strict=True)
    unit = Fraction(math.gcd(*numerators), math.lcm(*denominators))
    return np.array([int(each / unit) for each in fractions]), unit


def best_index(gains: np.ndarray, counts: range) -> tuple[int, int]:
    """Given the gains [way to play, count] of an index at each count: the best way, and its index.

    Of equally good ones, that is the first way, and the count nearest the middle.
    """
    best = np.argwhere(gains >= gains.max() - 1e-14).tolist()
    way, place = min(best, key=lambda at: (at[0], abs(at[1] - len(counts) // 2)))
    return way, counts[place]


def correlation(tags: np.ndarray, effects: np.ndarray, shoe: np.ndarray) -> np.ndarray:
    """Over the cards of the shoe. `effects` is [..., rank]; where they are all the same, this is 0."""
    share = shoe / shoe.sum()
    tags, effects = tags - tags @ share, effects - (effects @ share)[..., None]
    spreads = np.sqrt(tags**2 @ share * (effects**2 @ share))
    return (tags * effects) @ share / np.where(spreads > 0, spreads, 1)


def system_named(text: str) -> str | None:
    def key(name: str) -> str:
        letters = re.sub(r"[\s_-]|wong|count", "", name.lower())
        return letters.replace("ii", "2").replace("opti", "opt1").replace("seven", "7")

    return {key(name): name for name in SYSTEMS}.get(key(text))


def tags_of(system: System) -> np.ndarray:
    """From a name, from ten tags, or from tags with their ranks."""
    given: Any = system
    if isinstance(system, str):
        text = re.sub("[\u2212\u2013]", "-", system)
        if name := system_named(text):
            return np.array(SYSTEMS[name], float)
        given = _labelled_tags(text) if re.search("[:=]", text) else re.findall(r"[^\s,;\[\]]+", text)
    try:
        tags = np.array([float(Fraction(str(tag))) for tag in given])
    except (TypeError, ValueError, ArithmeticError):
        tags = np.empty(0)
    if tags.shape != (10,) or not (np.abs(tags) <= 1000).all() or not np.ptp(tags):
        raise InputError(
            f"{show(system)} is no counting system. Give one of {', '.join(SYSTEMS)}; ten tags from A to T; or tags "
            'with their ranks, as in "2-6:+1, T:-1, A:-1". They must not all be the same, and none may pass 1,000.'
        )
    if not re.search("[:=]", str(system)) and _is_in_the_other_order(tags):
        raise InputError(
            f"the tags {show(system)} are read from A to T, and make far better sense from 2 to A. Say which is meant "
            f'by giving their ranks: "{_with_ranks(np.roll(tags, 1))}", or else "{_with_ranks(tags)}".'
        )
    return tags


def written_tags(tags: np.ndarray) -> str:
    """As `tags_of` reads them."""
    return _with_ranks(tags) if _is_in_the_other_order(tags) else ",".join(map(_as_text, tags))


def tags_with_labels(text: str) -> list[tuple[str, str]]:
    """Each label of a text such as `2-6:+1, T/A:-1`, with its tag. Empty if the text is no such list."""
    entries = [] if _LABELLED_TAG.sub("", text).strip() else _LABELLED_TAG.findall(text)
    return [
        (label, tag)
        for labels, tag in entries
        for label in re.split(r"[\s,;/]+", re.sub(r"\s*-\s*", "-", labels.strip(" ,;").lower()))
    ]


def _labelled_tags(text: str) -> list[str]:
    """A rank that is left out has the tag 0. Empty if a label is wrong."""
    tags: dict[int, str] = {}
    for label, tag in tags_with_labels(text):
        if not all(ends := [cards_in(end) or () for end in label.split("-")]):
            return []
        # An ace is low at the start of a range, and high at its end.
        ranks = ends[0] if len(ends) == 1 else [rank % 10 for rank in range(ends[0][0], (ends[-1][0] or 10) + 1)]
        if not ranks or any(tags.setdefault(rank, tag) != tag for rank in ranks):
            return []
    return [tags.get(rank, "0") for rank in range(10)]


def _is_in_the_other_order(tags: np.ndarray) -> bool:
    as_given, other = (abs(float(correlation(each, USUAL_EFFECTS, ONE_DECK))) for each in (tags, np.roll(tags, 1)))
    return bool(other > max(_GOOD_CORRELATION, as_given + _FAR_BETTER))


def _with_ranks(tags: np.ndarray) -> str:
    return ", ".join(f"{rank}:{_as_text(tag)}" for rank, tag in zip(RANKS, tags, strict=True) if tag)


def _as_text(tag: float) -> str:
    return np.format_float_positional(tag + 0, trim="-")
