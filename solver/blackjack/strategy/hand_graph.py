"""One shoe's every hand, unsplit and split, on the host: for working out strategies, which the kernels then follow.

It runs in NumPy on every back end, so that all of them follow the very same strategy.
"""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from cutcard.solver.blackjack.cards import OPENING_COUNT, hard_total
from cutcard.solver.blackjack.kernels.interface import SLOTS_PER_REMOVAL, TIE, policy_layer
from cutcard.solver.blackjack.kernels.numpy import stand_returns
from cutcard.solver.blackjack.plan.dealer import dealer_plan
from cutcard.solver.blackjack.plan.hands import Family, run_bounds, split_family, unsplit_family
from cutcard.solver.blackjack.shoes import tables_of_shoes, upcard_chances


class Nodes(NamedTuple):
    """A node is a hand of a family with so many further pair cards gone. They come by falling hard total."""

    # Where each was when the families were end to end.
    source: np.ndarray
    part: np.ndarray
    identity: np.ndarray
    size: np.ndarray
    # [node, rank]; past the last node for a bust.
    child: np.ndarray
    levels: list[slice]
    # The node in each slot of a hand table.
    openings: np.ndarray


def _parts(removals: int) -> list[tuple[Family, int]]:
    return [
        (unsplit_family(), 0),
        *((split_family(pair), removed) for pair in range(10) for removed in range(removals)),
    ]


@cache
def _nodes(removals: int) -> Nodes:
    parts = _parts(removals)
    hands = np.concatenate([family.hands for family, _ in parts])
    part = np.repeat(np.arange(len(parts)), [len(family.hands) for family, _ in parts])
    starts, totals = run_bounds(part), hard_total(hands["cards"])
    source = np.argsort(-totals, kind="stable")
    place = np.append(source.argsort(), len(source))
    child = place[np.where(np.arange(10) < hands["draws"][:, None], hands["child"] + starts[part, None], len(source))]
    openings = np.empty(OPENING_COUNT + SLOTS_PER_REMOVAL * removals, np.intp)
    for (family, removed), start in zip(parts, starts, strict=False):
        openings[family.first_slot + removed * SLOTS_PER_REMOVAL :][: len(family.openings)] = place[
            start + family.openings
        ]
    bounds = run_bounds(totals[source])
    levels = list(map(slice, bounds[:-1], bounds[1:]))
    return Nodes(
        source, part[source], hands["identity"][source], hands["size"][source], child[source], levels, openings
    )


class WholeShoe:
    def __init__(self, counts: tuple[int, ...], hit_soft_17: bool, removals: int) -> None:
        """`counts` are all zero for the infinite deck."""
        self.shoes = tables_of_shoes(np.array([counts]))
        self.nodes, self._parts = _nodes(removals), _parts(removals)
        stand, live = [], []
        for family, removed in self._parts:
            if not removed:
                dealer, count = dealer_plan(family.pair_rank, hit_soft_17), removals if family.other_pair_cards else 1
                stand += [*np.stack([stand_returns(self.shoes[0], family, dealer, up, count) for up in range(10)], -1)]
            gone = (family.other_pair_cards + removed) * (np.arange(10) == family.pair_rank)
            live.append(upcard_chances(self.shoes, family.hands["cards"] + gone)[1][0])
        # [node, upcard], with a last row of zeros for a bust.
        self.stand, self._live = (
            np.vstack([np.concatenate(each)[self.nodes.source], np.zeros(10)]) for each in (stand, live)
        )

    def play(self, hits: np.ndarray, charlie: int, choosing: int = 0, chooses: bool = False) -> np.ndarray:
        """The return of hitting each node and then following `hits[layer, upcard, hand]`, which `chooses` fills."""
        nodes, best, hitting = self.nodes, np.zeros_like(self.stand), np.zeros_like(self.stand)
        layers = np.array([policy_layer(family, removed, choosing) for family, removed in self._parts])[nodes.part]
        own_choice = np.array([not family.other_pair_cards or removed < choosing for family, removed in self._parts])
        for level in nodes.levels:
            draws = int((nodes.child[level] < len(nodes.child)).sum(axis=1).max())
            hitting[level] = best[nodes.child[level, :draws]].sum(axis=1)
            if chooses:
                own = level.start + np.flatnonzero(own_choice[nodes.part[level]])
                hits[layers[own], :, nodes.identity[own]] = hitting[own] > self.stand[own] + TIE * self._live[own]
            chosen = np.where(hits[layers[level], :, nodes.identity[level]], hitting[level], self.stand[level])
            best[level] = np.where(nodes.size[level, None] == charlie, 2 * self._live[level], chosen)
        return hitting

    def hand_tables(self, hitting: np.ndarray) -> np.ndarray:
        """As the kernels give them, for one play."""
        openings = self.nodes.openings
        return np.array([[self.stand[openings], hitting[openings], self.stand[self.nodes.child[openings]].sum(axis=1)]])


whole_shoe = lru_cache(maxsize=24)(WholeShoe)
