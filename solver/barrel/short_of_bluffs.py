"""The value where a later street wants more bluffs than an earlier one can carry, so that indifference fails.

What the hero gains beyond the pot, per nut hand, is a concave and piecewise linear function of the air per nut hand.
It is carried back street by street as its corners, and is level past the last one.
"""

import numpy as np


def gain_per_nut_hand(bets: np.ndarray, blanks: np.ndarray, air: float) -> float:
    corners, gains = np.zeros(1), np.zeros(1)
    for bet, blank in zip(bets[::-1], blanks[::-1], strict=True):
        checking = blank * gains
        # The villain gives a betting range the lesser of its gain against a call and against a fold.
        far = corners[-1] + 2 * (1 + checking[-1])
        bluffs = np.append(corners, far)
        called = bet * (1 - bluffs) + (1 + 2 * bet) * np.append(checking, checking[-1])
        last = np.flatnonzero(called > bluffs)[-1]
        over, under = (called - bluffs)[last : last + 2]
        even = bluffs[last] + (bluffs[last + 1] - bluffs[last]) * over / (over - under)
        betting = [(even, even), *zip(bluffs[last + 1 :], called[last + 1 :], strict=True)]
        corners, gains = _rising_hull([*betting, *zip(corners, checking, strict=True)])
    return float(np.interp(air, corners, gains))


def _rising_hull(points: list[tuple[float, float]]) -> np.ndarray:
    """The hero may divide the range between betting and checking, and may give up air."""
    hull = [(0.0, 0.0)]
    for x, y in sorted(points):
        if y <= hull[-1][1]:
            continue
        while len(hull) > 1:
            (x0, y0), (x1, y1) = hull[-2:]
            if x > x1 and (y1 - y0) / (x1 - x0) > (y - y1) / (x - x1):
                break
            hull.pop()
        hull.append((x, y))
    return np.array(hull).T
