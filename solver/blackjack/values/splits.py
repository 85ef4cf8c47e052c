"""Summing the hands of a split, exactly or by the classic estimates. docs/blackjack.md derives the formulas."""

from collections.abc import Callable, Iterator
from functools import cache
from math import comb
from typing import Any, NamedTuple

import numpy as np

from cutcard.solver.blackjack import rules
from cutcard.solver.blackjack.cards import NATURAL_RANK, PAIRS
from cutcard.solver.blackjack.shoes import ALL_RANKS
from cutcard.solver.blackjack.values.openings import Openings
from cutcard.solver.core.columns import Columns

_MAX_HANDS = 8
_SAME_RANK = np.eye(10, dtype=bool)
# [rank, upcard]: as the hole card, this rank makes a natural.
_MAKES_NATURAL = np.arange(10)[:, None] == NATURAL_RANK


def split_values(
    openings: Openings,
    shoes: np.ndarray,
    rule_set: np.ndarray,
    cases: Columns,
    weighted: tuple[np.ndarray, np.ndarray] | None = None,
) -> np.ndarray:
    """[case, pair, upcard], on the scale of the pair's other options. `rule_set` is each case's row of `openings`.

    `weighted` is for imitating other engines: the upcards under which an estimate weights resplits, and second cards,
    for the hole card. By default those that the dealer checks.
    """
    limits, method = rules.hand_limits(cases), cases["split_method"]
    values = np.zeros((len(limits), 10, 10))
    if (exact := method == "exact").any():
        values[exact] = _exact(openings.split_hand, rule_set[exact], limits[exact])
    resplits, second_cards = weighted or [rules.checked_upcards(cases)] * 2
    for limit in range(2, limits.max() + 1):
        if (which := ~exact & (limits == limit).any(axis=1)).any():
            rows = rule_set[which]
            parts = estimate_parts(openings, shoes, rows, resplits[which], second_cards[which], limit)
            estimate = _estimate(parts, limit, method[which] == "refined") * openings.played[rows[:, None], PAIRS]
            values[which] = np.where(limits[which, :, None] == limit, estimate, values[which])
    return values


def endings(limit: int, pair_chance: Callable[[int, int], tuple[Any, Any]]) -> Iterator[tuple[int, int, Any]]:
    """Every way that dealing second cards can end, as (pair cards drawn, other cards drawn, total weight).

    `pair_chance` gives the weights of a pair card and of another card, after so many of each.
    """
    weights = {(0, 0): 1}
    for pairs in range(limit - 1):
        for others in range(pairs + 3):
            if (pairs, others) not in weights:
                continue
            weight = weights[pairs, others]
            if pairs + 2 in (limit, others):
                yield pairs, others, weight
                continue
            pair, other = pair_chance(pairs, others)
            weights[pairs + 1, others] = weights.get((pairs + 1, others), 0) + weight * pair
            weights[pairs, others + 1] = weights.get((pairs, others + 1), 0) + weight * other


@cache
def exact_weights() -> np.ndarray:
    """[further pair cards removed, limit, the second card is of the pair's rank], by inclusion and exclusion."""
    weights = np.zeros((2 * _MAX_HANDS - 3, _MAX_HANDS + 1, 2))
    for limit in range(2, _MAX_HANDS + 1):
        for pairs, others, sequences in endings(limit, lambda *_: (1, 1)):
            free_hands = pairs + 2 - others
            for i in range(others):
                weights[pairs + i, limit, 0] += sequences * others * (-1) ** i * comb(others - 1, i)
            for i in range(others + 1 if free_hands else 0):
                weights[pairs + i, limit] += sequences * free_hands * (-1) ** i * comb(others, i)
    return weights


def second_card_weights(limits: np.ndarray, removals: int) -> np.ndarray:
    """[further pair cards removed, pair, second card]: the exact weights, given each pair's limit."""
    weights = exact_weights()[:removals, limits]
    return np.where(_SAME_RANK, weights[..., 1:], weights[..., :1])


@cache
def pair_weights(limit: int) -> np.ndarray:
    """As `exact_weights`, for two of the hands together and in order: [removed, the one's second card, the other's].

    A hand whose second card is known has another rank there; a free hand has any. The known hands that are not among
    the two are written out by inclusion and exclusion.
    """
    weights, known, free = np.zeros((2 * limit - 3, 2, 2)), np.array([1, 0]), np.array([1, 1])
    for pairs, others, sequences in endings(limit, lambda *_: (1, 1)):
        free_hands = pairs + 2 - others
        mixed = np.outer(known, free) + np.outer(free, known)
        for ways, rest in (
            (free_hands * (free_hands - 1) * np.outer(free, free), others),
            (free_hands * others * mixed, others - 1),
            (others * (others - 1) * np.outer(known, known), others - 2),
        ):
            for i in range(rest + 1 if ways.any() else 0):
                weights[pairs + i] += sequences * ways * (-1) ** i * comb(rest, i)
    return weights


def _exact(split_hand: np.ndarray, rows: np.ndarray, limits: np.ndarray) -> np.ndarray:
    paired = split_hand[:, :, np.arange(10), np.arange(10)]
    unpaired = _sum_second_cards(split_hand * ~_SAME_RANK[:, :, None])
    total = np.zeros((len(rows), 10, 10))
    for removed in range(split_hand.shape[1]):
        weights = exact_weights()[removed, limits]
        total += weights[:, :, :1] * unpaired[rows, removed] + weights[:, :, 1:] * paired[rows, removed]
    return total


class EstimateParts(NamedTuple):
    # The chances [case, pair, upcard] of a pair card and of another, after so many of each.
    pair_chance: Callable[[int, int], tuple[np.ndarray, np.ndarray]]
    # [case, further pair cards removed, pair, upcard]: one hand's value, with any second card and with no pair card.
    any_second: np.ndarray
    other_second: np.ndarray


def estimate_parts(
    openings: Openings, shoes: np.ndarray, rows: np.ndarray, resplits: np.ndarray, second_cards: np.ndarray, limit: int
) -> EstimateParts:
    """`resplits` and `second_cards` are [case, upcard]: those draws are weighted for the hole card."""
    left = shoes["left"][rows]
    depletes = (left[:, ALL_RANKS, 0] - left[:, ALL_RANKS, 1])[:, None, None]
    # [case, rank, upcard]: the cards of each rank that the upcard leaves.
    beside_upcard = np.where(_SAME_RANK, left[:, :10, 1:2], left[:, :10, :1])

    def pair_chance(pairs: int, others: int) -> tuple[np.ndarray, np.ndarray]:
        hidden = resplits[:, None, :] & _MAKES_NATURAL
        of_pair = np.where(_SAME_RANK, left[:, :10, 3 + pairs, None], left[:, :10, 2 + pairs, None])
        naturals = np.where(hidden, of_pair, (hidden * beside_upcard).sum(axis=1, keepdims=True))
        total = left[:, ALL_RANKS, 3 + pairs + others, None, None]
        chance = np.minimum(_draw_chance(of_pair, total, naturals, hidden, depletes * resplits[:, None, :]), 1)
        return chance, 1 - chance

    hidden, known = second_cards[:, None, :] & _MAKES_NATURAL, depletes * second_cards[:, None, :]
    # [case, pair, second card, upcard]: the second card's chances with the pair's rank taken out of the shoe.
    counts = beside_upcard[:, None] * ~_SAME_RANK[:, :, None]
    naturals = (counts * hidden[:, None]).sum(axis=2, keepdims=True)
    shares = _draw_chance(counts, counts.sum(axis=2, keepdims=True), naturals, hidden[:, None], known[:, None])
    # Where those cards cannot supply a harmless hole card, the weighting has no meaning; plain shares stand in.
    shares = np.where(shares.any(axis=2, keepdims=True), shares, counts)
    shares = _ratio(shares, _sum_second_cards(shares)[:, :, None])

    value, played = openings.split_hand[rows, : limit - 1], openings.split_played[rows, : limit - 1]
    any_second = _ratio(_sum_second_cards(value), _sum_second_cards(played))
    other_second = _sum_second_cards(shares[:, None] * _ratio(value, played))
    return EstimateParts(pair_chance, any_second, other_second)


def _estimate(parts: EstimateParts, limit: int, refined: np.ndarray) -> np.ndarray:
    """Griffin's estimate or its refinement, as an expected value."""
    pair_chance, any_second, other_second = parts
    total = np.zeros((len(refined), 10, 10))
    for pairs, others, chance in endings(limit, pair_chance):
        known = np.where(refined | (pairs + 2 < limit), others, 0)[:, None, None]
        total += chance * (known * other_second[:, pairs] + (pairs + 2 - known) * any_second[:, pairs])
    return total


def _draw_chance(
    count: np.ndarray, total: np.ndarray, naturals: np.ndarray, makes_natural: np.ndarray, hole_known: np.ndarray
) -> np.ndarray:
    """The chance of drawing a rank. `hole_known` is 1 where one of the `total` is a hole card that is no natural."""
    not_the_hole_card = np.where(makes_natural, 1, 1 - hole_known / np.maximum(total - naturals, 1))
    return count / np.maximum(total - hole_known, 1) * not_the_hole_card


def _sum_second_cards(values: np.ndarray) -> np.ndarray:
    # A written-out sum adds in the same order whatever the batch's shape; `ndarray.sum` makes no such promise.
    total = values[..., 0, :].copy()
    for second in range(1, 10):
        total += values[..., second, :]
    return total


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return top / np.where(bottom > 0, bottom, np.inf)
