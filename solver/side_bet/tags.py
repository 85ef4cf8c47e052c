"""Tags for the 52 kinds of card: as people write them, and the best ones of a level."""

import re
from contextlib import suppress
from fractions import Fraction

import numpy as np

from cutcard.solver.blackjack.side_bets.cards import CARDS, GROUPS, RANK, RANK_NAMES, VALUE, patterns_in
from cutcard.solver.blackjack.systems import SYSTEMS, system_named, tags_by_card, tags_of, tags_with_labels, whole_tags
from cutcard.solver.core.errors import InputError, show

MOST_TAG, MOST_LEVEL = 12, 6
_IS_TEN_VALUED, _PIP_TEN = VALUE.max() == VALUE, RANK_NAMES.index("T")


def card_tags(text: str) -> np.ndarray:
    """[kind], from a system's name, from 10, 13 or 52 tags that start with the ace's, or from labelled tags."""
    plain = re.sub("[\u2212\u2013]", "-", text)
    words = re.findall(r"[^\s,;\[\]]+", plain)
    has_labels, tags = re.search("[:=]", plain), np.zeros(1)
    if system_named(plain) or (len(words) == 10 and not has_labels):
        tags = tags_by_card(plain, tags_of(plain))
    else:
        with suppress(ValueError, ArithmeticError, LookupError):
            tags = _labelled_tags(plain) if has_labels else _bare_tags(words)
    if not np.ptp(tags) or np.abs(whole_tags(tags)[0]).max() > MOST_TAG or np.abs(tags).max() > MOST_TAG:
        raise InputError(
            f"{show(text)} is no counting system. Give best; one of {', '.join(SYSTEMS)}; 10 or 13 tags, from the ace "
            'up; or tags with their cards, as in "2-9:+1, T:-2, Qh:-6" or "hearts:-1, spades:+1". Tags must be in the '
            f"proportions of whole numbers up to {MOST_TAG}, and not all the same."
        )
    return tags


def _bare_tags(words: list[str]) -> np.ndarray:
    """One for each of the 13 ranks, or for each card."""
    places = {len(RANK_NAMES): RANK, len(CARDS): np.arange(len(CARDS))}[len(words)]
    return np.array([float(Fraction(word)) for word in words])[places]


def _labelled_tags(text: str) -> np.ndarray:
    """A narrower label overrules a wider one. So T is every ten-valued card that has no label of its own."""
    given = [(_kinds_labelled(label), float(Fraction(tag))) for label, tag in tags_with_labels(text)]
    tags, widths = np.zeros(len(CARDS)), np.full(len(CARDS), np.inf)
    for kinds, tag in sorted(given, key=lambda each: -each[0].sum()):
        if (kinds & (widths == kinds.sum()) & (tags != tag)).any():
            raise ValueError(text)
        tags[kinds], widths[kinds] = tag, kinds.sum()
    return tags


def _kinds_labelled(label: str) -> np.ndarray:
    if label in GROUPS:
        return np.asarray(GROUPS[label])
    first, *others = patterns_in(label)
    if "-" in label:  # An ace is low at the start of a range, and high at its end.
        lowest, highest = RANK[first.argmax()], RANK[others[-1].argmax()] or len(RANK_NAMES)
        first = np.isin(RANK, np.arange(lowest, highest + 1) % len(RANK_NAMES))
    elif others:
        raise ValueError(label)
    has_only_pip_tens = (first & _IS_TEN_VALUED).tolist() == (RANK == _PIP_TEN).tolist()
    return first | (_IS_TEN_VALUED & has_only_pip_tens)


def best_tags(effects: np.ndarray, deck: np.ndarray, level: int, count: int) -> list[np.ndarray]:
    """Some balanced tags up to that level: those that correlate best with the effects of removal, the best first.

    The correlation is the sum of tag * effect over the root of the sum of the squared tags. So for each sum of tags and
    each sum of squares, only the greatest sum of products is kept, while cards that are alike are tagged in turn.
    """
    effects = np.where(deck > 0, effects - effects @ deck / deck.sum(), 0)
    if (scale := np.abs(effects).max()) < 1e-12:
        return []
    keys = np.column_stack([VALUE, (effects / scale).round(7) + 0, deck])
    group_of = np.unique(keys, axis=0, return_inverse=True)[1].ravel()
    sizes, products = np.bincount(group_of, deck).astype(int), np.bincount(group_of, effects * deck)
    sizes //= np.gcd.reduce(sizes)
    reach, tags = level * sizes.sum(), sorted(range(-level, level + 1), key=abs)
    best, choices = np.full((2 * reach + 1, level * reach + 1), -np.inf), []
    best[reach, 0] = 0
    for size, product in zip(sizes, products, strict=True):
        before, best, choice = best, np.full_like(best, -np.inf), np.zeros(best.shape, np.int8)
        for tag in tags:
            tried = np.roll(before, (size * tag, size * tag**2), axis=(0, 1)) + tag * product
            choice[tried > best], best = tag, np.maximum(best, tried)
        choices.append(choice)
    correlations, found = best[reach, 1:] / np.sqrt(np.arange(1, best.shape[1])), []
    for squares in 1 + np.argsort(-correlations, kind="stable")[:count]:
        if best[reach, squares] > 0:
            total, chosen = reach, []
            for size, choice in zip(sizes[::-1], choices[::-1], strict=True):
                chosen.append(tag := int(choice[total, squares]))
                total, squares = total - size * tag, squares - size * tag**2
            found.append(np.array(chosen[::-1], float)[group_of])
    return found
