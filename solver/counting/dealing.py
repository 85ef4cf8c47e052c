"""The rounds at each table that shares a setting, from those of a lone hand."""

from collections.abc import Collection
from functools import cache, cached_property, partial

import numpy as np

from cutcard.solver.counting.full_shoe import FullShoe, full_shoe_of
from cutcard.solver.counting.indices import Indices
from cutcard.solver.counting.round_lengths import RoundLengths
from cutcard.solver.counting.rounds import LoneRounds, Rounds, lone_rounds, value_amounts
from cutcard.solver.counting.seating import Seating
from cutcard.solver.counting.setting import Setting
from cutcard.solver.counting.side_count import SideCount


class Dealing:
    def __init__(self, plays: Setting, tables: Collection[Seating]) -> None:
        self.plays, self._tables = plays, tables
        self._side_count = SideCount(plays) if plays["ace_adjustment"] else None
        # The states of everything here are those of this setting.
        self.bets = self._side_count.bets if self._side_count else plays
        self._lengths = RoundLengths(self.bets, self.bets.states)
        self._visits_at = cache(self._lengths.visits)

    @cached_property
    def full_shoe(self) -> FullShoe:
        return full_shoe_of(self.plays)

    @cached_property
    def by_chart(self) -> LoneRounds:
        return lone_rounds(self.bets, (), self.full_shoe, self._tables)

    def lone(self, indices: Indices, tables: Collection[Seating]) -> LoneRounds:
        """With a side count, the indices are not taken to change where rounds start."""
        if not indices:
            return self.by_chart
        if not self._side_count:
            return lone_rounds(self.plays, indices, self.full_shoe, tables)
        values = self.by_chart.values
        amounts_of = partial(value_amounts, full_shoe=self.full_shoe, with_product=len(values) > 2)
        return self.by_chart._replace(values=values + self._side_count.gains(indices, amounts_of, len(values)))

    def over_hands(self, table: Seating, values: np.ndarray) -> np.ndarray:
        return values if table.is_lone else table.over_hands(self.bets.states, self._lengths.cards_drawn, values)

    def rounds(self, table: Seating, lone: LoneRounds) -> Rounds:
        """Of the sum of the counter's hands, with 1 on each."""
        states, (mean, square, *product) = self.bets.states, self.over_hands(table, lone.values)
        hands = table.hands_in(states)
        square = hands * square + (hands * (hands - 1) * product[0] if table.hands > 1 else 0)
        visits = lone.visits[table] if table.is_lone else self._visits_at(table, lone.indices)
        return Rounds(states, hands * mean, square, visits)

    def weights(self, table: Seating, bets: np.ndarray) -> np.ndarray:
        """From the sums of the bets in each state, to those in the states for plays over each such state's chance."""
        played = bets if table.is_lone else table.where_played(self.bets.states, self._lengths.cards_drawn, bets)
        weights = played * self.bets.states.per_shoe
        return self._side_count.for_plays(weights) if self._side_count else weights
