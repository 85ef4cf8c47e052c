"""Values that no result table holds: a split laid out, and other engines' conventions."""

from collections.abc import Iterator
from dataclasses import replace
from math import comb
from typing import NamedTuple

import numpy as np

from cutcard.solver.blackjack import rules
from cutcard.solver.blackjack.cards import PAIRS
from cutcard.solver.blackjack.kernels.interface import Kernels
from cutcard.solver.blackjack.plan.hands import all_hands, opening_hands
from cutcard.solver.blackjack.shoes import tables_of_shoes, upcard_chances
from cutcard.solver.blackjack.stages import Stages
from cutcard.solver.blackjack.strategy.fixed import strategies_of
from cutcard.solver.blackjack.values.splits import estimate_parts, split_values
from cutcard.solver.core.columns import Columns

# Which draws after a split are weighted for the hole card, which is known not to make a natural.
WEIGHTINGS = ("all", "resplits", "none")


class SecondCards(NamedTuple):
    # "s" for a card of the pair's rank, and "n" for any other.
    cards: str
    hands: int
    # By split method: the sequence's chance, and the value of all its hands.
    methods: dict[str, tuple[float, float]]


def lay_out_split(kernels: Kernels, case: Columns, pair: int, upcard: int) -> list[SecondCards]:
    case = case | {"split_method": np.array(["exact"])}
    stages, limit = Stages(case, strategies_of(case), every_removal=True), int(rules.hand_limits(case)[0, pair])
    openings = stages.openings(kernels.hand_tables(stages.request), np.zeros(1, int))
    is_free = bool(rules.free_splits(case)[0, pair])
    # [the hand is not the first, removal, second card]
    values = np.array([openings.split_hands[bet][0, :, pair, :, upcard] for bet in (0, int(is_free))])
    values /= openings.played[0, PAIRS[pair], upcard]
    chances = openings.split_played[0, :, pair, :, upcard].sum(axis=1) / openings.played[0, PAIRS[pair], upcard]
    any_second, other_second = values.sum(axis=2), values.sum(axis=2) - values[:, :, pair]
    checked = rules.checked_upcards(case)
    parts = estimate_parts(openings, np.zeros(1, int), checked, checked, limit)

    def without_pairs(series: np.ndarray, pairs: int, others: int) -> float:
        return sum((-1) ** i * comb(others, i) * series[pairs + i] for i in range(others + 1))

    found = []
    for cards in _sequences(limit):
        pairs, others = cards.count("s"), cards.count("n")
        hands = [(other_second, others - 1)] * others + [(any_second, others)] * (pairs + 2 - others)
        total = sum(without_pairs(own[min(place, 1)], pairs, rest) for place, (own, rest) in enumerate(hands))
        chance = without_pairs(chances, pairs, others)
        methods = {"exact": (chance, total / chance) if chance > 1e-14 else (0.0, np.nan)}
        chance = 1.0
        for place, card in enumerate(cards):
            draw = parts.pair_chance(cards[:place].count("s"), cards[:place].count("n"))
            chance *= draw[card == "n"][0, pair, upcard]
        for method, known in () if is_free else (("griffin", others * (pairs + 2 < limit)), ("refined", others)):
            value = known * parts.other_second + (pairs + 2 - known) * parts.any_second
            methods[method] = chance, value[0, pairs, pair, upcard]
        found.append(SecondCards(cards, pairs + 2, methods))
    return found


def _sequences(limit: int, cards: str = "") -> Iterator[str]:
    if cards.count("s") + 2 in (limit, cards.count("n")):
        yield cards
    else:
        yield from _sequences(limit, cards + "n")
        yield from _sequences(limit, cards + "s")


def splits_by_weighting(kernels: Kernels, cases: Columns) -> tuple[np.ndarray, np.ndarray]:
    """Split values [weighting, case, pair, upcard], and the chance of a natural for the dealer [case, hand, upcard].

    The cases share their shoe and the dealer's rules.
    """
    stages, everyone = Stages(cases, strategies_of(cases), every_removal=True), np.arange(len(cases["shoe"]))
    sample, rule_set = stages.rule_sets(everyone)
    right, weights = stages.openings(kernels.hand_tables(stages.request), sample), stages.weights_of(everyone)
    with np.errstate(divide="ignore", invalid="ignore"):
        by_bet = [np.nan_to_num(each / right.split_played) * right.split_dealt for each in right.split_hands]
        plain = replace(right, split_hands=by_bet, split_played=right.split_dealt, played=right.dealt)
        checked = rules.checked_upcards(cases)
        never = np.zeros_like(checked)
        values = [
            split_values(openings, rule_set, cases, weights, weighted) / openings.played[rule_set][:, PAIRS]
            for openings, weighted in ((right, (checked, checked)), (plain, (checked, never)), (plain, (never, never)))
        ]
        dealt, live = upcard_chances(tables_of_shoes(stages.counts), all_hands()["cards"][opening_hands()])
        return np.array(values), (1 - live / dealt)[stages.shoe_of]
