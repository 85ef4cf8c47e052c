"""Quantiles for divisible money, where nearly every order of the deck ends on a wealth of its own.

Each card multiplies the wealth by a factor that depends only on the cards left, so its logarithm is a sum. With each
term rounded to a grid, a state's distribution is an array, and a card only shifts it. Every order's sum is then off by
at most the greatest total rounding along any order, and so is every quantile.
"""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from cutcard.solver.bankroll.lattice import Lattice
from cutcard.solver.bankroll.policy import Policy
from cutcard.solver.bankroll.rules import Rules
from cutcard.solver.betting.distribution import Distribution
from cutcard.solver.core.cancel import check_stop

# A first walk on this grid measures how wide the distributions are. The second's is as fine as these counts allow.
_COARSE_SPACING = 0.02
_POINTS_IN_ALL, _POINTS_IN_A_STATE = 4 * 10**8, 10**6
# A tail is cut where each point has less. All that is cut comes to less than the rounding of a sum of chances.
_NEGLIGIBLE = 1e-22


class _Spread(NamedTuple):
    """The chance of each grid point from `first`, and the least and most that a true sum is above its point."""

    first: int
    chances: np.ndarray
    least: float
    most: float


def quantiles(rules: Rules, deck: Lattice, bankroll: float, policy: Policy) -> tuple[np.ndarray, float]:
    """And the greatest share by which one may be off."""
    states = zip(policy.red_left.tolist(), policy.black_left.tolist(), strict=True)
    fractions = dict(zip(states, policy.fraction.tolist(), strict=True))
    _, _, widths = _walk(rules, deck, fractions, _COARSE_SPACING)
    spacing = _COARSE_SPACING * max(sum(widths) / _POINTS_IN_ALL, max(widths) / _POINTS_IN_A_STATE)
    final, ruin, _ = _walk(rules, deck, fractions, spacing)
    logs = (final.first + np.arange(len(final.chances))) * spacing + (final.least + final.most) / 2
    found = Distribution(np.append(0, bankroll * np.exp(logs)), np.append(ruin, final.chances))
    return found.quantiles(), math.expm1((final.most - final.least) / 2)


def _walk(
    rules: Rules, deck: Lattice, fractions: dict[tuple[int, int], float], spacing: float
) -> tuple[_Spread, float, list[int]]:
    """The final logarithm, the chance of losing everything, and the points that each state held."""
    layer, ruin, widths, payout = {deck.red: _Spread(0, np.ones(1), 0, 0)}, 0.0, [], float(rules.payout)
    for cards in range(deck.cards, rules.cut, -1):
        check_stop()
        arriving = defaultdict(list)
        for red, (first, chances, least, most) in layer.items():
            fraction = fractions[red, cards - red]
            for red_after, count, staked in ((red - 1, red, fraction), (red, cards - red, -fraction)):
                if staked == -1:
                    ruin += count / cards * chances.sum()
                elif count:
                    term = math.log1p(staked * payout if staked > 0 else staked)
                    rounding = term - (shift := round(term / spacing)) * spacing
                    moved = _Spread(first + shift, count / cards * chances, least + rounding, most + rounding)
                    arriving[red_after].append(moved)
        layer = {red: _joined(parts) for red, parts in arriving.items()}
        widths += [len(spread.chances) for spread in layer.values()]
    return _joined(list(layer.values())), ruin, widths


def _joined(parts: list[_Spread]) -> _Spread:
    first = min(part.first for part in parts)
    chances = np.zeros(max(part.first + len(part.chances) for part in parts) - first)
    for part in parts:
        chances[part.first - first :][: len(part.chances)] += part.chances
    matters = chances >= min(_NEGLIGIBLE, chances.max())
    start, end = int(matters.argmax()), len(chances) - int(matters[::-1].argmax())
    return _Spread(
        first + start, chances[start:end], min(each.least for each in parts), max(each.most for each in parts)
    )
