"""A side bet under a count. Its value is a sum of W(M), so its mean in each state is a sum over terms."""

import math
from typing import NamedTuple

import numpy as np

from cutcard.solver.blackjack.side_bets.bets import Bet
from cutcard.solver.blackjack.side_bets.deals import deals_of
from cutcard.solver.core.game import Result
from cutcard.solver.counting.chances import tables_of
from cutcard.solver.counting.kernels.numpy import NumpyKernels
from cutcard.solver.counting.states import States

# A count that fewer rounds than this reach is no trigger.
_LEAST_SHARE = 1e-9


class Counted(NamedTuple):
    trigger: float
    trigger_is_highest: bool
    share_bet: float
    mean_edge: float
    win_per_100: float


# Those, as results.
COUNTED = (
    Result("trigger", "the count from which the side bet is made; NaN if no count gives it an edge"),
    Result(
        "trigger_is_highest",
        "the side bet is made at the trigger and below, and not at the trigger and above",
        dtype=np.bool_,
    ),
    Result("share_bet", "the share of all rounds in which the side bet is made"),
    Result("mean_edge", "the side bet's mean edge in those rounds"),
    Result("win_per_100", "the units that a side bet of 1 wins in 100 rounds"),
)


def outcome_chances(bet: Bet, hit_soft_17: bool, states: States) -> tuple[np.ndarray, np.ndarray]:
    """[outcome, depth, column]: each outcome's chance in each state. And [outcome, line]: how often a line pays."""
    deals = deals_of(bet, hit_soft_17, tuple(states.card_tags.tolist()))
    in_class = np.vstack([states.card_tags[:, None] == states.class_tags, np.zeros(len(states.class_tags), bool)])
    (chances,) = deals.deal_chances(states.cards[None]).T
    is_possible = chances != 0
    terms, term_of = np.unique(in_class[deals.kinds[is_possible]].sum(axis=1), axis=0, return_inverse=True)
    amounts, found = np.zeros((len(terms), len(deals.paid))), np.zeros((len(deals.paid), *states.shape))
    np.add.at(amounts, (term_of.ravel(), deals.outcomes[is_possible]), chances[is_possible])
    tables = tables_of(NumpyKernels(), states.pile(states.running), [*map(tuple, terms[::-1].tolist())])
    for own, (table, first) in zip(amounts[::-1], tables if len(terms) else (), strict=True):
        for outcome in np.flatnonzero(own):
            found[outcome] += own[outcome] * table[:, first : first + len(states.running)]
    return found * states.per_shoe, deals.paid


def edges_of(chances: tuple[np.ndarray, np.ndarray], pays: np.ndarray) -> np.ndarray:
    """[depth, column], from `outcome_chances`."""
    by_state, paid = chances
    return np.tensordot(paid @ pays + 1, by_state, 1) - 1


def counted(states: States, shares: np.ndarray, edges: np.ndarray, trigger: float = math.nan) -> Counted:
    """`shares` are of the rounds in each state in which the bet may be made. The trigger is by default the best."""
    lowest = states.counts.min()
    by_count = np.array([np.bincount(states.counts.ravel() - lowest, (shares * each).ravel()) for each in (1, edges)])
    counts = lowest + np.arange(by_count.shape[1])
    triggers = counts[by_count[0] > _LEAST_SHARE] if math.isnan(trigger) else np.array([trigger])
    # [is below, trigger, share or win]
    sums = np.array([counts >= triggers[:, None], counts <= triggers[:, None]]) @ by_count.T
    if math.isnan(trigger):
        if sums[..., 1].max(initial=0) <= 0:
            return Counted(math.nan, False, 0, math.nan, 0)
        is_below, place = np.unravel_index(sums[..., 1].argmax(), sums.shape[:2])
    else:
        is_below, place = np.intp((counts - np.average(counts, weights=by_count[0])) @ by_count[1] < 0), np.intp(0)
    share, win = sums[is_below, place]
    return Counted(float(triggers[place]), bool(is_below), share, win / share if share else math.nan, 100 * win)
