"""The dealer's finished hands, as index tables that depend on no case.

A term is a multiset D of the dealer's cards, upcard included, with the number of orders in which it can be drawn.
The chance of an ending together with the player's cards H is the sum of orderings(D) * W(H + D) over its terms. Under
a ten, some of the terms that end on 17 are

    cards      orderings
    T,7        1
    T,2,5      2    either card may come first
    T,A,6      1    an ace first would be a natural
    T,A,2,4    4

W is a product over ranks. So for one family the sum takes three steps, each shared by more hands than the next:

    bin   terms that differ only in their outer cards and ending; summed once for a group of hands
    cell  bins that differ only in how many cards are of the inner rank; summed once for a hand
    all   cells; summed for each number of pair cards that a split may have removed
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from cutcard.solver.blackjack.cards import CARD, NATURAL_RANK, PACKED_BITS, best_total, dealer_stops, unpack
from cutcard.solver.blackjack.payoffs import DEALER_NATURAL, ENDINGS, LIVE, TOTAL_21
from cutcard.solver.blackjack.plan.hands import inner_rank_for, outer_cards, run_bounds

OUTCOMES = ("17", "18", "19", "20", "21", "bust", "natural")
_BUST, _NATURAL = OUTCOMES.index("bust"), OUTCOMES.index("natural")
MOST_DEALER_CARDS = 13
# No upcard has more prefixes, bins or cells.
MOST_FOR_AN_UPCARD = 512
_COUNTS = MOST_DEALER_CARDS + 1

FINISH = np.dtype([("orderings", "f8"), ("cards", "u1", (10,)), ("size", "u1")], align=True)
# A node in a prefix tree of outer cards: its parent's cards and one more, after `seen` others of that rank.
PREFIX = np.dtype([("parent", "u2"), ("rank", "u1"), ("seen", "u1")], align=True)
# `outer` is its outer cards, packed, and `prefix` their node.
TERM = np.dtype([("orderings", "f8"), ("outer", "i8"), ("prefix", "u2"), ("bin", "u2"), ("ending", "u2")], align=True)
# A bin's terms come in a run for each of the ENDINGS.
BIN = np.dtype([("first_term", "u2", (ENDINGS + 1,)), ("inner_cards", "u2")], align=True)
# A cell's bins have `inner_cards` cards of the inner rank, one more, and so on.
CELL = np.dtype(
    [(name, "u2") for name in ("first_bin", "end_bin", "inner_cards", "pair_cards", "other_cards")], align=True
)
UPCARD = np.dtype([("first_prefix", "u2"), ("first_bin", "u2"), ("first_cell", "u2")], align=True)


class Finishes(NamedTuple):
    """Every way the dealer can finish."""

    hands: np.ndarray  # FINISH, by upcard and then outcome
    first: np.ndarray  # where each (upcard, outcome) starts, then their count


class Terms(NamedTuple):
    upcards: np.ndarray
    endings: np.ndarray
    cards: np.ndarray  # [term, rank]
    orderings: np.ndarray


class DealerPlan(NamedTuple):
    upcards: np.ndarray  # UPCARD, and an eleventh that marks the ends
    prefixes: np.ndarray  # PREFIX; parents come first, and indices count from the upcard's root
    terms: np.ndarray  # TERM
    bins: np.ndarray  # BIN
    cells: np.ndarray  # CELL; indices count from the upcard's first bin


@cache
def finishes(hit_soft_17: bool) -> Finishes:
    upcards, packed, orderings = np.arange(10), CARD, np.ones(10)
    finished = []
    while len(packed):
        grown = (upcards[:, None] << PACKED_BITS) + packed[:, None] + CARD
        distinct, same = np.unique(grown.ravel(), return_inverse=True)
        upcards, packed = np.divmod(distinct, 1 << PACKED_BITS)
        orderings = np.bincount(same, np.repeat(orderings, 10)).astype(float)
        stops = dealer_stops(unpack(packed), hit_soft_17)
        finished.append((upcards[stops], packed[stops], orderings[stops]))
        upcards, packed, orderings = upcards[~stops], packed[~stops], orderings[~stops]

    upcards, packed, orderings = map(np.concatenate, zip(*finished, strict=True))
    counts = unpack(packed)
    size, total = counts.sum(axis=1), best_total(counts)
    outcome = np.where((total == 21) & (size == 2), _NATURAL, np.minimum(total - 17, _BUST))
    place = upcards * len(OUTCOMES) + outcome
    hands = np.zeros(len(packed), FINISH)
    hands["orderings"], hands["cards"], hands["size"] = orderings, counts, size
    order = np.argsort(place, kind="stable")
    first = np.searchsorted(place[order], np.arange(10 * len(OUTCOMES) + 1))
    return Finishes(hands[order], first.astype(np.uint16))


@cache
def dealer_plan(pair_rank: int, hit_soft_17: bool, with_22: bool = False) -> DealerPlan:
    """The terms in order of upcard, cell, bin and ending, and where each bin and cell starts."""
    upcard, run, counts, orderings = dealer_terms(hit_soft_17, with_22)
    pair_cards, inner_cards = counts[:, pair_rank], counts[:, inner_rank_for(pair_rank)]
    other_cards = counts.sum(axis=1) - pair_cards
    outer = outer_cards(counts, pair_rank)
    prefixes, first_prefix, prefix_of_term = prefix_trees(upcard, outer)

    # Each cell has a bin for every count of the inner rank, from its least to its greatest.
    keys = np.ravel_multi_index((upcard, other_cards, pair_cards), (10, _COUNTS, _COUNTS))
    _, sample, cell = np.unique(keys, return_index=True, return_inverse=True)
    least, most = np.full(len(sample), _COUNTS), np.zeros(len(sample), int)
    np.minimum.at(least, cell, inner_cards)
    np.maximum.at(most, cell, inner_cards)
    # Cells with equally many bins become neighbours, so that a processor predicts where each short loop ends.
    by_size = np.lexsort((most - least, upcard[sample]))
    sample, least, sizes, cell = sample[by_size], least[by_size], (most - least + 1)[by_size], by_size.argsort()[cell]
    first_bins = np.cumsum([0, *sizes])
    bin_upcards = upcard[sample].repeat(sizes)

    upcards = np.zeros(11, UPCARD)
    upcards["first_prefix"], upcards["first_bin"] = first_prefix, run_bounds(bin_upcards)
    upcards["first_cell"] = run_bounds(upcard[sample])
    cells, origins = np.zeros(len(sample), CELL), upcards["first_bin"][upcard[sample]]
    cells["first_bin"] = first_bins[:-1] - origins
    cells["end_bin"] = first_bins[1:] - origins
    cells["inner_cards"] = least
    cells["pair_cards"], cells["other_cards"] = pair_cards[sample], other_cards[sample]

    places = (first_bins[cell] + inner_cards - least[cell]) * ENDINGS + run
    order = np.argsort(places, kind="stable")
    terms, bins = np.zeros(len(order), TERM), np.zeros(len(bin_upcards), BIN)
    terms["orderings"], terms["outer"], terms["prefix"] = orderings[order], outer[order], prefix_of_term[order]
    terms["bin"], terms["ending"] = np.divmod(places[order], ENDINGS)
    bins["first_term"] = np.searchsorted(
        places[order], np.arange(len(bins))[:, None] * ENDINGS + np.arange(ENDINGS + 1)
    )
    bins["inner_cards"] = np.arange(len(bins)) + (least - first_bins[:-1]).repeat(sizes)
    return DealerPlan(upcards, prefixes, terms, bins, cells)


@cache
def finished_terms(hit_soft_17: bool, with_22: bool) -> Terms:
    """Every finished hand with its outcome among those of payoffs.py, where LIVE stands for the other busts."""
    hands, first = finishes(hit_soft_17)
    upcards, outcomes = np.divmod(np.arange(10 * len(OUTCOMES)).repeat(np.diff(first)), len(OUTCOMES))
    total = best_total(hands["cards"])
    endings = np.select([outcomes == _NATURAL, total > 21 + with_22], [DEALER_NATURAL, LIVE], TOTAL_21 + 21 - total)
    return Terms(upcards, endings, hands["cards"], hands["orderings"])


@cache
def dealer_terms(hit_soft_17: bool, with_22: bool = False) -> Terms:
    finished = finished_terms(hit_soft_17, with_22)
    listed = ~np.isin(finished.endings, (DEALER_NATURAL, LIVE))
    # Listing the harmless hole cards, rather than subtracting the natural, keeps a rare "no natural" accurate.
    no_natural = [(up, CARD[up]) for up in range(10) if NATURAL_RANK[up] < 0] + [
        (up, CARD[up] + CARD[hole]) for up in range(10) for hole in range(10) if 0 <= NATURAL_RANK[up] != hole
    ]
    live_upcard, live_cards = np.array(no_natural).T
    live = Terms(live_upcard, np.full_like(live_upcard, LIVE), unpack(live_cards), np.ones(len(live_upcard)))
    return Terms(*(np.concatenate([first, rest[listed]]) for first, rest in zip(live, finished, strict=True)))


def prefix_trees(upcard: np.ndarray, outer: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One tree for each upcard: the nodes, where each tree starts, and each term's node."""

    def top_rank(keys: np.ndarray) -> np.ndarray:
        return np.searchsorted(CARD, keys % (1 << PACKED_BITS), side="right") - 1

    def parent_keys(keys: np.ndarray) -> np.ndarray:
        rank = top_rank(keys)
        return keys - np.where(rank < 0, 0, CARD[rank])

    term_keys = (upcard << PACKED_BITS) + outer
    generations = [term_keys]
    while len(grown := generations[-1][generations[-1] % (1 << PACKED_BITS) > 0]):
        generations.append(parent_keys(grown))
    nodes = np.sort(np.concatenate(generations))
    nodes = nodes[run_bounds(nodes)[:-1]]
    first = run_bounds(nodes >> PACKED_BITS)
    parents = parent_keys(nodes)
    prefixes = np.zeros(len(nodes), PREFIX)
    prefixes["parent"] = np.searchsorted(nodes, parents) - first[nodes >> PACKED_BITS]
    prefixes["rank"] = np.maximum(top_rank(nodes), 0)
    prefixes["seen"] = unpack(parents)[np.arange(len(nodes)), prefixes["rank"]]
    return prefixes, first, np.searchsorted(nodes, term_keys) - first[upcard]
