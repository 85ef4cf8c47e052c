"""Following a policy forwards through every order of the deck, holding only the states that it reaches."""

from collections.abc import Callable

import numpy as np

from cutcard.solver.bankroll.lattice import Lattice
from cutcard.solver.bankroll.rules import Method, Rules
from cutcard.solver.betting.distribution import Distribution
from cutcard.solver.betting.tables import TooLargeError
from cutcard.solver.core.cancel import check_stop

MAX_LIVE_STATES = 4_000_000
# Its square still fits a float64.
_MOST_WEALTH = 10**150
# Divisible wealths this close, as a share, are one outcome that rounding has divided.
_SAME_WEALTH = 1e-12

# From (cards left, red left, wealth) to signed stakes. The states come in order of red cards and then of wealth.
Moves = Callable[[int, np.ndarray, np.ndarray], np.ndarray]


def walk(
    rules: Rules, deck: Lattice, bankroll: float, moves_at: Moves, is_covered: Moves | None = None
) -> tuple[Distribution, float]:
    """The final wealth; and the chance, which it leaves out, of coming to a state that the policy does not cover."""
    whole, unfollowed = rules.method != Method.DIVISIBLE, 0.0
    red, wealth, probability = np.array([deck.red]), np.array([int(bankroll) if whole else bankroll]), np.ones(1)
    for cards in range(deck.cards, rules.cut, -1):
        check_stop()
        if whole and wealth.dtype != object and int(wealth.max()) * (1 + rules.payout) >= 2**62:
            wealth = wealth.astype(object)
        if is_covered and not (covered := is_covered(cards, red, wealth)).all():
            unfollowed += probability[~covered].sum()
            red, wealth, probability = red[covered], wealth[covered], probability[covered]
        moves = moves_at(cards, red, wealth)
        stakes = np.abs(moves)
        won, lost = wealth + (rules.winnings(stakes) if whole else stakes * float(rules.payout)), wealth - stakes
        chance = np.concatenate([red, cards - red]) / cards
        possible = chance > 0
        red, wealth, probability = _merged(
            np.concatenate([red - 1, red])[possible],
            np.concatenate([np.where(moves > 0, won, lost), np.where(moves > 0, lost, won)])[possible],
            (np.tile(probability, 2) * chance)[possible],
        )
        if len(red) > MAX_LIVE_STATES:
            raise TooLargeError(f"its play reaches over {MAX_LIVE_STATES:,} different states at one card")
        if wealth.max() > _MOST_WEALTH:
            raise TooLargeError(f"its wealth can pass {_MOST_WEALTH:.0e}")
    _, wealth, probability = _merged(np.zeros_like(red), wealth, probability)
    return Distribution(wealth, probability / (probability.sum() + unfollowed)), unfollowed


def _merged(red: np.ndarray, wealth: np.ndarray, probability: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    # Stable sorts are quick here: the wealths come in sorted runs, and int16 is sorted by radix.
    order = np.argsort(wealth, kind="stable")
    order = order[np.argsort(red[order].astype(np.int16), kind="stable")]
    red, wealth = red[order], wealth[order]
    same = _SAME_WEALTH * wealth[1:] if wealth.dtype.kind == "f" else 0
    firsts = np.flatnonzero(np.concatenate([[True], (red[1:] != red[:-1]) | (wealth[1:] - wealth[:-1] > same)]))
    return red[firsts], wealth[firsts], np.add.reduceat(probability[order], firsts)
