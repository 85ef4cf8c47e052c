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
        free = rules.free_splits(cases)[exact].astype(np.intp)
        for bet, split_hand in enumerate(openings.split_hands):
            values[exact] += _exact(split_hand, rule_set[exact], weights_by_bet()[:, bet][:, free, limits[exact]])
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
def exact_weights(first_only: bool = False) -> np.ndarray:
    """[further pair cards removed, limit, the second card is of the pair's rank], by inclusion and exclusion.

    They sum all the hands, or the first alone: the one that takes the first second card of another rank, if any does.
    """
    weights = np.zeros((2 * _MAX_HANDS - 3, _MAX_HANDS + 1, 2))
    for limit in range(2, _MAX_HANDS + 1):
        for pairs, others, sequences in endings(limit, lambda *_: (1, 1)):
            known, unknown = (others > 0, others == 0) if first_only else (others, pairs + 2 - others)
            for i in range(others):
                weights[pairs + i, limit, 0] += sequences * known * (-1) ** i * comb(others - 1, i)
            for i in range(others + 1 if unknown else 0):
                weights[pairs + i, limit] += sequences * unknown * (-1) ** i * comb(others, i)
    return weights


@cache
def weights_by_bet() -> np.ndarray:
    """[removed, the hand's bet is free, the split is free, limit, second card]. The first hand's bet is never free."""
    every, first = exact_weights(), exact_weights(first_only=True)
    return np.array([[every, first], [0 * every, every - first]]).transpose(2, 0, 1, 3, 4).copy()


def second_card_weights(case: Columns, removals: int) -> np.ndarray:
    """[the bet is free, further pair cards removed, pair, second card]: the exact weights under one case's rules."""
    weights = weights_by_bet()[:removals, :, 1 * rules.free_splits(case)[0], rules.hand_limits(case)[0]].swapaxes(0, 1)
    return np.where(_SAME_RANK, weights[..., 1:], weights[..., :1])


@cache
def pair_weights(limit: int, first_only: bool = False) -> np.ndarray:
    """As `exact_weights`, for two of the hands together and in order: [removed, the one's second card, the other's].

    A hand whose second card is known has another rank there; an unknown one has any. The known hands that are not
    among the two are written out by inclusion and exclusion. With `first_only`, the one is the first hand.
    """
    weights, is_known, is_any = np.zeros((2 * limit - 3, 2, 2)), np.array([1, 0]), np.array([1, 1])
    for pairs, others, sequences in endings(limit, lambda *_: (1, 1)):
        rest_of_hands = pairs + 2 - others
        known, unknown = (int(others > 0), int(others == 0)) if first_only else (others, rest_of_hands)
        mixed = known * rest_of_hands * np.outer(is_known, is_any) + unknown * others * np.outer(is_any, is_known)
        for ways, rest in (
            (unknown * (rest_of_hands - 1) * np.outer(is_any, is_any), others),
            (mixed, others - 1),
            (known * (others - 1) * np.outer(is_known, is_known), others - 2),
        ):
            for i in range(rest + 1 if ways.any() else 0):
                weights[pairs + i] += sequences * ways * (-1) ** i * comb(rest, i)
    return weights


def _exact(split_hand: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`weights` is [further pair cards removed, case, pair, the second card is of the pair's rank]."""
    paired = split_hand[:, :, np.arange(10), np.arange(10)]
    unpaired = _sum_second_cards(split_hand * ~_SAME_RANK[:, :, None])
    total = np.zeros((len(rows), 10, 10))
    for removed, own in enumerate(weights[: split_hand.shape[1]]):
        total += own[:, :, :1] * unpaired[rows, removed] + own[:, :, 1:] * paired[rows, removed]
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

    value, played = openings.split_hands[0][rows, : limit - 1], openings.split_played[rows, : limit - 1]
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
