"""The dealer's plan with the payouts in it, laid out for dealer.py.

What a bin pays to one standing differs from what it pays to the standing above only in the terms of two endings. So a
group keeps a single array of bins, and goes down the standings by steps. A step adds two terms to one bin:

    paid[bin] += coefficient * products[prefix] + coefficient' * products[prefix']

The loops are short and many, so their index work matters. Every index here is therefore the place of a vector's first
lane in a flat array, ready to use.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cutcard.solver.blackjack.kernels.cpu.lanes import LANES
from cutcard.solver.blackjack.payoffs import PAYOUT, STANDINGS, ending_weights, needs_22
from cutcard.solver.blackjack.plan.dealer import MOST_DEALER_CARDS, dealer_plan
from cutcard.solver.blackjack.plan.hands import run_bounds
from cutcard.solver.blackjack.shoes import SPAN

# `factor` is at [rank, cards of it that the dealer already has].
PRODUCT = np.dtype([("parent", "u2"), ("factor", "u2")], align=True)
STEP = np.dtype([("coefficients", "f8", (2,)), ("prefixes", "u2", (2,)), ("bin", "u2")], align=True)
# `pair_factor` is at [other cards, pair cards].
CELL = np.dtype([(name, "u2") for name in ("first_bin", "end_bin", "inner_factor", "pair_factor")], align=True)


class Steps(NamedTuple):
    upcards: np.ndarray  # as in DealerPlan
    products: np.ndarray  # PRODUCT
    cells: np.ndarray  # CELL
    steps: np.ndarray  # STEP, by payout, upcard and standing
    first_steps: np.ndarray  # where each of those starts, then their count


@lru_cache(maxsize=128)
def steps_of(pair_rank: int, hit_soft_17: bool, payouts: tuple[tuple[float, ...], ...]) -> Steps:
    records = np.array(list(payouts), PAYOUT)
    dealer = dealer_plan(pair_rank, hit_soft_17, needs_22(records))
    products, cells = np.zeros(len(dealer.prefixes), PRODUCT), np.zeros(len(dealer.cells), CELL)
    products["parent"] = LANES * dealer.prefixes["parent"]
    products["factor"] = LANES * (MOST_DEALER_CARDS * dealer.prefixes["rank"].astype(int) + dealer.prefixes["seen"])
    cells["first_bin"], cells["end_bin"] = LANES * dealer.cells["first_bin"], LANES * dealer.cells["end_bin"]
    cells["inner_factor"] = LANES * dealer.cells["inner_cards"]
    cells["pair_factor"] = LANES * (SPAN * dealer.cells["other_cards"] + dealer.cells["pair_cards"])

    bins, endings = dealer.terms["bin"].astype(int), dealer.terms["ending"]
    upcards = np.searchsorted(dealer.upcards["first_bin"], bins, side="right") - 1
    changes = np.diff([ending_weights(payout) for payout in records], axis=1, prepend=0)[..., endings]
    payout, standing, term = np.nonzero(changes)
    sections = (payout * 10 + upcards[term]) * STANDINGS + standing

    # Each term's place among those that go to its bin in its section. An odd one out is paired with a zero.
    bounds = run_bounds(sections * len(dealer.bins) + bins[term])
    turn, side = np.divmod(np.arange(len(term)) - bounds[:-1].repeat(np.diff(bounds)), 2)
    step_of, opening = np.cumsum(side == 0) - 1, side == 0
    steps = np.zeros(opening.sum(), STEP)
    steps["coefficients"][step_of, side] = changes[payout, standing, term] * dealer.terms["orderings"][term]
    steps["prefixes"][step_of, side] = LANES * dealer.terms["prefix"][term]
    steps["bin"] = LANES * (bins - dealer.upcards["first_bin"][upcards])[term[opening]]
    # The bins take turns, so that no step waits for the one before.
    order = np.lexsort((turn[opening], sections[opening]))
    first_steps = np.searchsorted(sections[opening][order], np.arange(len(records) * 10 * STANDINGS + 1))
    return Steps(dealer.upcards, products, cells, steps[order], first_steps)
