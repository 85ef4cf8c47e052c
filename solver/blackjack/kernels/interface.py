"""What each back end's kernels are asked for."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from cutcard.solver.blackjack.cards import OPENING_COUNT
from cutcard.solver.blackjack.plan.hands import Family

# A later action must be better by this share of the stake, so that rounding never decides an exact tie.
TIE = 1e-13

# A hand table is [option, slot, upcard], in returns. DRAW_ONE is one card and then standing, on a single stake.
STAND, HIT, DRAW_ONE = range(3)
# Slots: the 55 unsplit hands, then [further pair cards removed, pair, second card].
SLOTS_PER_REMOVAL = 100

# One way of playing one shoe. A split hand chooses afresh while fewer than `choosing` further pair cards are gone;
# after that it repeats its last choice, or the unsplit hand's if it has made none.
# Where `policy` is not -1, no hand chooses: each follows a layer of the request's policies, counted from that one.
PLAY = np.dtype([("shoe", "i4"), ("charlie", "i4"), ("choosing", "i4"), ("policy", "i4")], align=True)


def policy_layer(family: Family, removed: int, choosing: int) -> int:
    """A fixed strategy has a layer for unsplit hands, and one for each choice that a split hand would make afresh."""
    return 1 + family.pair_rank * choosing + min(removed, choosing - 1) if family.other_pair_cards and choosing else 0


@dataclass(frozen=True)
class Request:
    counts: np.ndarray  # [shoe, rank]
    hit_soft_17: bool
    plays: np.ndarray  # PLAY, in order of shoe
    # The unsplit family first; each with how many counts of further pair cards (0, 1 ...) to solve it for.
    families: list[tuple[Family, int]]
    policies: np.ndarray  # [layer, upcard, unsplit hand]: hit

    @property
    def slots(self) -> int:
        return OPENING_COUNT + SLOTS_PER_REMOVAL * max((removals for _, removals in self.families[1:]), default=0)


class Kernels(Protocol):
    shoes_per_batch: int

    def hand_tables(self, request: Request) -> np.ndarray:
        """A hand table for each play; zero in the slots that were not asked for."""

    def dealer_outcomes(self, counts: np.ndarray, hit_soft_17: bool) -> np.ndarray:
        """[shoe, upcard, outcome]: the chance of that upcard and that outcome together."""
