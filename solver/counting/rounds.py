"""A round in each state: its mean, its square, and where it leads.

Rounds do not start evenly over the states, so they are followed as a Markov chain from (0, 0). A step is the number of
cards that a round uses and the sum of their tags. For an unsplit round its chance is exact. A split round steps as if
it had one hand, and its other cards are made up for on average: after any step one more card may be seen, with a chance
that gives rounds their true mean length, and its true covariance with their tags. Every step is then a fair way to see
cards, which keeps the true count a martingale.
"""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from cutcard.solver.blackjack.cards import unpack_wide
from cutcard.solver.core.cancel import check_stop
from cutcard.solver.counting.chances import Term, tables_of
from cutcard.solver.counting.full_shoe import FullShoe
from cutcard.solver.counting.hands import NO_PAIR, cards_of
from cutcard.solver.counting.indices import Indices
from cutcard.solver.counting.kernels.interface import Corners
from cutcard.solver.counting.payments import Payments
from cutcard.solver.counting.seating import Seating
from cutcard.solver.counting.setting import Setting
from cutcard.solver.counting.states import Regions, States
from cutcard.solver.counting.terms import Amounts, batches_of

# Fewer than one round in a million takes more cards than this. The chain shares those out among the other steps.
LONGEST_STEP = 16


class ByCount(NamedTuple):
    """For a bet of 1. Where no round starts, all are 0."""

    counts: np.ndarray
    frequency: np.ndarray
    mean: np.ndarray
    square: np.ndarray

    def moments(self, bets: np.ndarray) -> tuple[Any, Any]:
        """m and s, for bets [..., count]."""
        mean = bets @ (self.frequency * self.mean)
        return mean, np.sqrt(np.maximum(bets**2 @ (self.frequency * self.square) - mean**2, 0))


class Rounds(NamedTuple):
    states: States
    # The rest are [depth, column].
    mean: np.ndarray
    square: np.ndarray
    # How many rounds of a shoe start there, if the cut card comes later.
    visits: np.ndarray

    def shares(self, cards_dealt: int) -> np.ndarray:
        """The share of all rounds that start in each state."""
        visits = self.visits * (np.arange(self.states.depths) < cards_dealt)[:, None]
        return visits / visits.sum()

    def by_count(self, cards_dealt: int, counts: range) -> ByCount:
        rounds = self.states.by_count(self.visits[:cards_dealt], counts)
        means = self.means(cards_dealt, counts, np.array([self.mean, self.square]))
        return ByCount(np.array(counts), rounds / rounds.sum(), *means)

    def means(self, cards_dealt: int, counts: range, values: np.ndarray) -> np.ndarray:
        """From [value, depth, column] to [value, count]."""
        visits = self.visits[:cards_dealt]
        rounds = self.states.by_count(visits, counts)
        sums = np.array([self.states.by_count(visits * each[:cards_dealt], counts) for each in values])
        return sums / np.where(rounds > 0, rounds, 1)


def possible_steps(least_tag: int, most_tag: int) -> list[tuple[int, int]]:
    return [
        (cards, tags) for cards in range(4, LONGEST_STEP + 1) for tags in range(cards * least_tag, cards * most_tag + 1)
    ]


class LoneRounds(NamedTuple):
    """Of one hand, alone at the table."""

    # [quantity, depth, column]: the mean of a round, and its square; and perhaps its product with a second hand.
    values: np.ndarray
    # As those of Rounds.
    visits: dict[Seating, np.ndarray]
    # Those that are taken to change where rounds start.
    indices: Indices


def sums_by_state(
    setting: Setting,
    hands: list[np.ndarray],
    regions: Regions,
    amounts_of: Amounts,
    rows: int,
    last_row: Callable[[Term], int] | None = None,
) -> np.ndarray:
    """[row, depth, column]: each quantity's mean over the state's shoes, times the state's chance.

    `hands` are finished, and by upcard. The last quantity may go to a row that depends on its term.
    """
    states, kernels = setting.states, setting.kernels
    sums, corners = np.zeros((rows, *states.shape)), Corners.of(regions.first_columns, states.shape[1])
    for terms, starts, entries in batches_of(setting, hands, amounts_of):
        add_term = kernels.term_adder(sums, entries, corners)
        for place, table in enumerate(tables_of(kernels, states.pile(states.running), terms)):
            check_stop()
            add_term(*table, starts[place], starts[place + 1], last_row(terms[place]) if last_row else rows - 1)
    return sums


def value_amounts(paid: Payments, full_shoe: FullShoe, with_product: bool) -> np.ndarray:
    """[hand, outcome, quantity], for those of `LoneRounds.values`."""
    wins, insurance = paid.wins, paid.insurance_wins
    square = paid.as_hand * wins * (wins + 2 * insurance) + paid.as_round * insurance**2
    square += paid.ways * full_shoe.products(paid)
    return np.stack([paid.mean, square, *([full_shoe.side_by_side(paid)] if with_product else [])], axis=-1)


def lone_rounds(setting: Setting, indices: Indices, full_shoe: FullShoe, tables: Collection[Seating]) -> LoneRounds:
    """With what these tables need of them."""
    states, player, with_product = setting.states, setting.player(indices), any(each.hands > 1 for each in tables)
    hands, count = list(player.finished(player.first_decisions())), 2 + with_product
    values_of = partial(value_amounts, full_shoe=full_shoe, with_product=with_product)
    if not (lone := [each for each in tables if each.is_lone]):
        sums = sums_by_state(setting, hands, player.regions, values_of, count)
        return LoneRounds(sums * states.per_shoe, {}, indices)

    def amounts_of(paid: Payments) -> np.ndarray:
        cards, is_split = cards_of(paid.hands).sum(axis=1, keepdims=True), (paid.hands["pair"] != NO_PAIR)[:, None]
        more_cards = paid.as_hand * cards - paid.as_round * (cards + is_split)
        seen = (unpack_wide(paid.cards) @ mean_tags + mean_tags[paid.hands["upcard"]])[:, None]
        return np.dstack([values_of(paid), more_cards, more_cards * seen, paid.as_round])

    # After the values, the rows are: two on the cards that a step leaves out; all steps that are too long; each other.
    tags, mean_tags, long_steps = states.class_tags.tolist(), states.count.tags / states.unit, count + 2
    rows = {step: row for row, step in enumerate(possible_steps(min(tags), max(tags)), long_steps + 1)}
    taken: dict[tuple[int, int], int] = {}

    def row_of(term: Term) -> int:
        step = sum(term), sum(cards * tag for cards, tag in zip(term, tags, strict=True))
        return taken.setdefault(step, rows[step]) if step in rows else long_steps

    sums = sums_by_state(setting, hands, player.regions, amounts_of, long_steps + 1 + len(rows), row_of)
    *values, more_cards, by_tags = sums[:long_steps] * states.per_shoe
    visits = {each: _visits(states, each.stays_in(states), sums, taken, more_cards, by_tags) for each in lone}
    return LoneRounds(np.array(values), visits, indices)


def _visits(
    states: States,
    stays: np.ndarray,
    sums: np.ndarray,
    steps: dict[tuple[int, int], int],
    more_cards: np.ndarray,
    by_tags: np.ndarray,
) -> np.ndarray:
    """`more_cards` is the mean of the cards that a step leaves out, and `by_tags` that of those times its tags."""
    (depths, width), rows = states.shape, list(steps.values())
    cards, tags = np.transpose(list(steps))
    margin = max(np.abs(tags).max(), np.abs(states.class_tags).max())
    # Those that start a round; and those that first see one more card.
    arrivals = np.zeros((2, depths + LONGEST_STEP + 1, width + 2 * margin))
    visits, waiting = arrivals[:, :, margin : margin + width]
    visits[0, states.running.index(0)] = 1
    columns, reach = np.arange(width) + margin, (LONGEST_STEP + 1) * arrivals.shape[2]
    places = ((cards * arrivals.shape[2] + tags)[:, None] + columns).ravel()
    for depth in range(depths):
        visits[depth] *= stays[depth]
        chances = sums[rows, depth].clip(min=0)
        chances /= np.maximum(chances.sum(axis=0), 1e-300)
        mean = tags @ chances
        variance = np.maximum(tags**2 @ chances - mean**2, 1e-9)
        slope = (by_tags[depth] - more_cards[depth] * mean) / variance
        one_more = (more_cards[depth] + slope * (tags[:, None] - mean)).clip(0, 1)
        for own, share in zip(arrivals, (1 - one_more, one_more), strict=True):
            own[depth:].ravel()[:reach] += np.bincount(places, (chances * share * visits[depth]).ravel(), reach)
        for tag, chance in zip(states.class_tags, states.next_card[:, depth], strict=True):
            arrivals[0, depth + 1, columns + tag] += waiting[depth] * chance
    return visits[:depths]
