"""The dealer's plan with the payouts in it, laid out for dealer.py.

What a bin pays to one standing differs from what it pays to the standing above only in the terms of two endings. So a
group keeps a single array of bins. It fills them for the best standing that it needs, and then goes down the standings.
Either is a section of steps, and a step adds a few terms to one bin:

    paid[bin] += coefficient * products[prefix] + coefficient' * products[prefix'] + ...

The products of the outer ranks serve all ten upcards. A hand then sums the bins that pay its standing anything, one or
two of a cell at a time.

The loops are short and many, so their index work matters. Every index here is therefore the place of a vector's first
lane in a flat array, ready to use.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cutcard.solver.blackjack.kernels.cpu.lanes import LANES
from cutcard.solver.blackjack.payoffs import PAYOUT, STANDINGS, ending_weights, needs_22
from cutcard.solver.blackjack.plan.dealer import (
    MOST_DEALER_CARDS,
    MOST_FOR_AN_UPCARD,
    DealerPlan,
    dealer_plan,
    prefix_trees,
)
from cutcard.solver.blackjack.plan.hands import run_bounds
from cutcard.solver.blackjack.shoes import SPAN

# `factor` is at [rank, cards of it that the dealer already has].
PRODUCT = np.dtype([("parent", "u2"), ("factor", "u2")], align=True)
# A bin, or it and the next. `pair_factor` is at [other cards, pair cards].
PIECE = np.dtype([(name, "u2") for name in ("bin", "inner_factor", "pair_factor")], align=True)
# A payout and an upcard have a section that fills the bins for each standing, and then one that goes down to each.
FILL, DESCEND, SECTIONS = 0, STANDINGS, 2 * STANDINGS
# Long steps load and store a bin less often, and short ones take what is left over.
_LONG, _SHORT = 4, 2


class Sections(NamedTuple):
    steps: np.ndarray  # by payout, upcard and section
    first_steps: np.ndarray  # where each of those starts, then their count


class Steps(NamedTuple):
    bin_counts: np.ndarray  # [upcard]
    products: np.ndarray  # PRODUCT
    pieces: np.ndarray  # PIECE, by payout, upcard and standing; those of two bins come before those of one
    first_pieces: np.ndarray  # where each of those starts, then their count
    long: Sections
    short: Sections


@lru_cache(maxsize=128)
def steps_of(pair_rank: int, hit_soft_17: bool, payouts: tuple[tuple[float, ...], ...]) -> Steps:
    records = np.array(list(payouts), PAYOUT)
    dealer = dealer_plan(pair_rank, hit_soft_17, needs_22(records))
    prefixes, _, prefix_of = prefix_trees(np.zeros(len(dealer.terms), int), dealer.terms["outer"])
    products = np.zeros(len(prefixes), PRODUCT)
    products["parent"] = LANES * prefixes["parent"]
    products["factor"] = LANES * (MOST_DEALER_CARDS * prefixes["rank"].astype(int) + prefixes["seen"])

    bins, endings = dealer.terms["bin"].astype(int), dealer.terms["ending"]
    upcards = np.searchsorted(dealer.upcards["first_bin"], bins, side="right") - 1
    weights = np.array([ending_weights(payout) for payout in records])
    by_section = np.concatenate([weights, np.diff(weights, axis=1, prepend=weights[:, :1])], axis=1)
    payout, section, term = np.nonzero((by_section != 0).take(endings, axis=-1))
    terms = _Terms(
        (payout * 10 + upcards[term]) * SECTIONS + section,
        LANES * (bins - dealer.upcards["first_bin"][upcards])[term],
        LANES * prefix_of[term],
        by_section[payout, section, endings[term]] * dealer.terms["orderings"][term],
    )
    places, counts = terms.places_in_bins()
    in_long_step = places < (counts + _LONG - _SHORT - 1) // _LONG * _LONG
    section_count = len(records) * 10 * SECTIONS
    long = _sections(_Terms(*(each[in_long_step] for each in terms)), _LONG, section_count)
    short = _sections(_Terms(*(each[~in_long_step] for each in terms)), _SHORT, section_count)
    pays = (weights != 0) @ (np.diff(dealer.bins["first_term"]) > 0).T
    return Steps(np.diff(dealer.upcards["first_bin"]), products, *_pieces(dealer, pays), long, short)


def _pieces(dealer: DealerPlan, pays: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`pays[payout, standing, bin]` is whether the bin has any term for that standing."""
    payout, standing, bins = np.nonzero(pays)
    upcard = np.searchsorted(dealer.upcards["first_bin"], bins, side="right") - 1
    cell = np.repeat(np.arange(len(dealer.cells)), dealer.cells["end_bin"] - dealer.cells["first_bin"])[bins]
    section = (payout * 10 + upcard) * STANDINGS + standing
    # Neighbouring bins of one cell form a run, which is cut into twos.
    bounds = run_bounds(
        np.cumsum(
            (np.diff(bins, prepend=0) != 1) | (np.diff(cell, prepend=0) != 0) | (np.diff(section, prepend=0) != 0)
        )
    )
    lengths = np.diff(bounds)
    place = np.arange(len(bins)) - bounds[:-1].repeat(lengths)
    pieces, is_single = np.zeros(len(bins), PIECE), place == lengths.repeat(lengths) - 1
    pieces["bin"] = LANES * (bins - dealer.upcards["first_bin"][upcard])
    pieces["inner_factor"] = LANES * dealer.bins["inner_cards"][bins]
    pieces["pair_factor"] = LANES * (SPAN * dealer.cells["other_cards"] + dealer.cells["pair_cards"])[cell]
    keys = (2 * section + is_single)[place % 2 == 0]
    order = np.argsort(keys, kind="stable")
    return pieces[place % 2 == 0][order], np.searchsorted(keys[order], np.arange(2 * len(pays) * 10 * STANDINGS + 1))


class _Terms(NamedTuple):
    """Those that go to one bin in one section are neighbours."""

    sections: np.ndarray
    bins: np.ndarray
    prefixes: np.ndarray
    coefficients: np.ndarray

    def places_in_bins(self) -> tuple[np.ndarray, np.ndarray]:
        """Each term's place among those neighbours, and how many they are."""
        bounds = run_bounds(self.sections * LANES * MOST_FOR_AN_UPCARD + self.bins)
        counts = np.diff(bounds)
        return np.arange(len(self.bins)) - bounds[:-1].repeat(counts), counts.repeat(counts)


def _sections(terms: _Terms, width: int, section_count: int) -> Sections:
    """Steps of `width` terms each. A bin's last step is padded with zeros."""
    turn, place = np.divmod(terms.places_in_bins()[0], width)
    step_of, is_first = np.cumsum(place == 0) - 1, place == 0
    layout = np.dtype([("coefficients", "f8", (width,)), ("prefixes", "u2", (width,)), ("bin", "u2")], align=True)
    steps = np.zeros(is_first.sum(), layout)
    steps["coefficients"][step_of, place], steps["prefixes"][step_of, place] = terms.coefficients, terms.prefixes
    steps["bin"], sections = terms.bins[is_first], terms.sections[is_first]
    # The bins take turns, so that no step waits for the one before.
    order = np.lexsort((turn[is_first].astype(np.uint16), sections.astype(np.uint16)))
    return Sections(steps.take(order), np.searchsorted(sections[order], np.arange(section_count + 1)))
