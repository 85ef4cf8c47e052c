"""Simple rules for betting. Each gives the moves of one layer, for states in order of red cards."""

from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from cutcard.solver.bankroll.rules import Rules
from cutcard.solver.betting.money import times


def kelly_shares(rules: Rules, cards: int, reds: Iterable[int]) -> list[Fraction]:
    """The signed share of wealth to stake, on the commoner colour or else on red; or on red, if only that may be."""
    shares = []
    for red in reds:
        on_red = rules.red_only or 2 * red >= cards
        chance = Fraction(red if on_red else cards - red, cards)
        share = min(max(chance - (1 - chance) / rules.payout, Fraction(0)) * rules.kelly_fraction, Fraction(1))
        shares.append(share if on_red else -share)
    return shares


def when_certain(rules: Rules, cards: int, red: np.ndarray, wealth: np.ndarray) -> np.ndarray:
    return _legal(rules, wealth) * rules.allowed((red == cards).astype(int) - (red == 0))


def flat(rules: Rules, cards: int, red: np.ndarray, wealth: np.ndarray) -> np.ndarray:
    return _legal(rules, np.minimum(wealth, rules.flat_bet)) * rules.allowed(np.sign(2 * red - cards))


def kelly(rules: Rules, cards: int, red: np.ndarray, wealth: np.ndarray) -> np.ndarray:
    reds, firsts = np.unique(red, return_index=True)
    shares = kelly_shares(rules, cards, reds.tolist())
    stakes = [times(part, abs(share)) for part, share in zip(np.split(wealth, firsts[1:]), shares, strict=True)]
    return _legal(rules, np.concatenate(stakes)) * np.where(rules.red_only | (2 * red >= cards), 1, -1)


def one_colour(rules: Rules, cards: int, red: np.ndarray, wealth: np.ndarray) -> np.ndarray:
    """The best play in a deck of one colour: the least stake that wins as much as the greatest."""
    winnings = rules.winnings(_legal(rules, wealth))
    return (
        np.maximum(rules.stake_to_win(winnings), rules.min_bet)
        * (winnings > 0)
        * rules.allowed(np.where(red > 0, 1, -1))
    )


def _legal(rules: Rules, stakes: np.ndarray) -> np.ndarray:
    return rules.capped(stakes) * (stakes >= rules.min_bet)
