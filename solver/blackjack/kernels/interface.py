"""What each back end's kernels are asked for.

A hand table is [root, slot, upcard]: the returns of the two-card hands' options. Its slots are the 55 unsplit hands,
and then [layer, pair, second card]. plan/split_weights.py explains the layers.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from cutcard.solver.blackjack.cards import ACE, NATURAL_RANK, OPENING_COUNT, TEN, WIDE_CARD, unpack_wide
from cutcard.solver.blackjack.plan.decisions import STANDING, Graph
from cutcard.solver.blackjack.plan.hands import Family
from cutcard.solver.blackjack.plan.polynomial import Polynomial
from cutcard.solver.blackjack.plan.split_weights import Layers
from cutcard.solver.blackjack.shoes import deal_chance

# A later option must be better by this share of the stake, so that rounding never decides an exact tie.
TIE = 1e-13
SLOTS_PER_LAYER = 100

# One way of playing one shoe, on one of the request's graphs. A split hand chooses afresh in its first `reoptimised`
# layers; after that it repeats its last choice, or the unsplit hand's if it has made none.
# Where `policy` is not -1, no hand chooses: each follows a page of the request's policies, counted from that one.
# `checked` has a bit for each upcard that the dealer checks, if the graph depends on that.
PLAY = np.dtype([(name, "i4") for name in ("shoe", "graph", "reoptimised", "policy", "checked")], align=True)


def policy_page(family: Family, layer: int, reoptimised: int) -> int:
    """A policy has a page for unsplit hands, and one for each layer in which a split hand chooses afresh."""
    if family.other_pair_cards and reoptimised:
        return 1 + family.pair_rank * reoptimised + min(layer, reoptimised - 1)
    return 0


def policy_pages(reoptimised: int) -> int:
    return 1 + 10 * reoptimised


def best_of(options: Sequence[np.ndarray], stake: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The best option's value and its index; the earlier one wins a tie."""
    best, choice = options[0], np.zeros(stake.shape, dtype=np.int8)
    margin = TIE * stake
    for index, option in enumerate(options[1:], start=1):
        better = option > best + margin
        best = np.where(better, option, best)
        np.maximum(choice, better * np.int8(index), out=choice)
    return best, choice


@dataclass(frozen=True)
class Request:
    counts: np.ndarray  # [shoe, rank]
    hit_soft_17: bool
    plays: np.ndarray  # PLAY, in order of shoe
    # The unsplit family first; each with the layers to solve it in.
    families: list[tuple[Family, Layers]]
    graphs: list[Graph]  # under one rule for the dealer's 22
    policies: np.ndarray  # [page, upcard, option]: it is taken
    # The upcards to solve, and the layers of split hands as [play, layer]. The rest of a table may be left at zero.
    upcards: range
    uses_layer: np.ndarray

    @property
    def payouts(self) -> np.ndarray:
        """The graphs' payouts, up to the last one that any of them uses."""
        last = max(STANDING, *(max(graph.sources) for graph in self.graphs))
        return max((graph.payouts for graph in self.graphs), key=len)[: last - STANDING + 1]

    @property
    def roots(self) -> int:
        return max(graph.roots for graph in self.graphs)

    @property
    def slots(self) -> int:
        return OPENING_COUNT + SLOTS_PER_LAYER * max((len(layers.mixes) for _, layers in self.families[1:]), default=0)


class Deal(NamedTuple):
    """One shoe and upcard, with 0, 1 ... further cards of a pair's rank gone."""

    shoe: np.void  # as `tables_of_shoes` gives it, with the wide span
    hit_soft_17: bool
    with_22: bool
    upcard: int
    is_checked: bool
    pair_rank: int
    removals: int

    def natural_chances(self, packed: np.ndarray) -> np.ndarray:
        """[multiset, removal]: W of the cards, the pair cards that are gone, and an unchecked natural."""
        if self.is_checked or NATURAL_RANK[self.upcard] < 0:
            return np.zeros((1, 1))
        gone = np.arange(self.removals) * WIDE_CARD[self.pair_rank] + WIDE_CARD[ACE] + WIDE_CARD[TEN]
        return deal_chance(np.array([self.shoe]), unpack_wide(packed[:, None] + gone))[0]


class Holdings(NamedTuple):
    """Multisets of cards that a player's hand may end with.

    Those of one kind are paid alike. `weights[holding, class]` is the number of ways in which a hand of each class of
    values/holdings.py comes to it.
    """

    cards: np.ndarray  # packed wide
    kinds: np.ndarray
    weights: np.ndarray

    def pair_weights(self, mixes: np.ndarray) -> np.ndarray:
        """[holding, holding, mix, removal], from `mixes[mix, removal, class, class]`."""
        return np.einsum("ic,jd,mrcd->ijmr", self.weights, self.weights, mixes, optimize=True)


class Kernels(Protocol):
    @property
    def shoes_per_batch(self) -> int: ...

    @property
    def on_host(self) -> "HostKernels":
        """The kernels that run on the processor. For any back end but a GPU's, that is these themselves."""

    def hand_tables(self, request: Request) -> np.ndarray:
        """A hand table for each play; zero in the slots that were not asked for."""

    def dealer_outcomes(self, counts: np.ndarray, hit_soft_17: bool) -> np.ndarray:
        """[shoe, upcard, outcome]: the chance of that upcard and that outcome together."""

    def evaluate(self, polynomial: Polynomial, counts: np.ndarray) -> np.ndarray:
        """Return the polynomial's value for each shoe."""


class HostKernels(Kernels, Protocol):
    def solve(self, request: Request) -> tuple[np.ndarray, list[np.ndarray]]:
        """The hand tables; and for each play, the options [page, upcard, option] that it takes where it comes."""

    def ending_chances(self, deal: Deal, cards: np.ndarray) -> np.ndarray:
        """[multiset, removal, ending]: W of the packed cards, the pair cards that are gone, and the dealer's ending.
        The last ending is the natural."""

    def tally_pairs(self, deal: Deal, holdings: Holdings, mixes: np.ndarray, kinds: int) -> np.ndarray:
        """[kind, kind, mix, ending]: those chances for every ordered pair of holdings, taken together, summed with
        their `pair_weights`. Each mix is symmetric in its two classes."""
