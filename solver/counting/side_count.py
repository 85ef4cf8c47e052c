"""A side count of aces, which bets go by and plays do not.

The count for bets is one more set of tags, and the chart's value in its states is exact. What the indices gain depends
on the count for plays. In one of its states, that gain is taken as linear in the aces that are gone. The slope is
exact, since the shoes in which one given ace is gone are those of a shoe that lacks it.
"""

from dataclasses import replace
from functools import cached_property
from math import comb

import numpy as np

from cutcard.solver.blackjack.cards import ACE, DECKS
from cutcard.solver.counting.chances import Pile, pile_without
from cutcard.solver.counting.hands import changed, merged
from cutcard.solver.counting.indices import Indices
from cutcard.solver.counting.rounds import sums_by_state
from cutcard.solver.counting.setting import Setting
from cutcard.solver.counting.terms import Amounts

_ONE_ACE = 1 * (np.arange(10) == ACE)


class SideCount:
    def __init__(self, plays: Setting) -> None:
        count = plays.states.count.with_side_count(
            float(plays["ace_adjustment"]), plays.shoe, DECKS[str(plays["deck"])]
        )
        self._plays, self.bets = plays, replace(plays, other_count=count)
        self._aces = np.arange(plays.shoe[ACE] + 1)[:, None, None]

    @cached_property
    def _chances(self) -> np.ndarray:
        """[aces gone, depth, column]: of the states for plays, with that many aces."""
        states, size, aces = self._plays.states, int(self._plays.shoe.sum()), int(self._plays.shoe[ACE])
        others, found = states.class_sizes - states.members[ACE], np.zeros((aces + 1, *states.shape))
        margin = aces * abs(ace_tag := int(states.tags[ACE]))
        running = range(states.running.start - margin, states.running.stop + margin)
        pile = Pile(states.class_tags.tolist(), others.tolist(), states.depths, running)
        without_aces = pile_without(self._plays.kernels, pile, (0,) * len(others))
        for gone, own in enumerate(found[: states.depths]):
            depths = range(gone, states.depths)
            of_aces = [comb(aces, gone) * comb(size - aces, depth - gone) / comb(size, depth) for depth in depths]
            own[gone:] = (
                np.array(of_aces)[:, None] * without_aces[: len(depths), margin - gone * ace_tag :][:, : own.shape[1]]
            )
        return found

    @cached_property
    def _bet_states(self) -> np.ndarray:
        """[aces gone, depth, column]: the place of that state for bets, among them all in a row."""
        plays, bets = self._plays.states, self.bets.states
        running = plays.unit * np.array(plays.running) - float(self._plays["ace_adjustment"]) * self._aces
        columns = ((running / bets.unit).round().astype(int) - bets.running.start).clip(0, bets.shape[1] - 1)
        return np.arange(bets.depths)[:, None] * bets.shape[1] + columns

    def for_plays(self, values: np.ndarray) -> np.ndarray:
        """From values in the states for bets, to their means in the states for plays."""
        return (self._chances * values.ravel()[self._bet_states]).sum(axis=0) * self._plays.states.per_shoe

    def gains(self, indices: Indices, amounts_of: Amounts, rows: int) -> np.ndarray:
        """[row, depth, column]: what the indices add to these quantities, in the states for bets."""
        plays, bets = self._plays.states, self.bets.states
        gains = _gains(self._plays, indices, amounts_of, rows)
        mean, square = ((self._chances * self._aces**power).sum(axis=0) * plays.per_shoe for power in (1, 2))
        covariance = mean * (self._with_an_ace_gone(indices, amounts_of, gains) - gains)
        slopes = covariance / np.where(square - mean**2 > 1e-9, square - mean**2, np.inf)
        by_aces = (
            self._chances * (gain + slope * (self._aces - mean)) for gain, slope in zip(gains, slopes, strict=True)
        )
        sums = [np.bincount(self._bet_states.ravel(), each.ravel(), bets.chance.size) for each in by_aces]
        return np.reshape(sums, (rows, *bets.shape)) * bets.per_shoe

    def _with_an_ace_gone(self, indices: Indices, amounts_of: Amounts, gains: np.ndarray) -> np.ndarray:
        """The gains in those shoes of each state for plays. Where there are none, they are `gains`."""
        plays, found = self._plays.states, gains.copy()
        if plays.depths == 1 or not plays.shoe[ACE]:
            return found
        count = replace(plays.count, start=plays.count.start + plays.count.tags[ACE])
        case = self._plays.case | {"shoe": self._plays.case["shoe"] - _ONE_ACE}
        lacking = replace(self._plays, case=case, depths=plays.depths - 1, other_count=count)
        own = _gains(lacking, indices, amounts_of, len(gains))
        depth, column = np.nonzero(lacking.states.per_shoe)
        places = column + lacking.states.running.start + plays.tags[ACE] - plays.running.start
        is_kept = (places >= 0) & (places < plays.shape[1])
        found[:, depth[is_kept] + 1, places[is_kept]] = own[:, depth[is_kept], column[is_kept]]
        return found


def _gains(setting: Setting, indices: Indices, amounts_of: Amounts, rows: int) -> np.ndarray:
    """Hands that the indices do not touch cancel out."""
    player, by_chart = setting.player(indices), setting.player()
    both = zip(*(each.finished(each.first_decisions()) for each in (player, by_chart)), strict=True)
    hands = [merged(own, changed(charted, ways=-charted["ways"])) for own, charted in both]
    return sums_by_state(setting, hands, player.regions, amounts_of, rows) * setting.states.per_shoe
