"""How well a system's tags follow what matters, by the effects of removing one card.

The playing efficiency is by the method of Griffin's The Theory of Blackjack. A play's gain over the chart is taken as
linear in the cards that are gone, and so as normal, with a spread that grows with the depth. Perfect play takes it
wherever it is positive. An index sees only the part of it that the count explains, whose spread is smaller by their
correlation. The efficiency is the ratio of the two gains, over all plays and depths.
"""

import math

import numpy as np

from cutcard.solver.blackjack.batch import BlackjackSolver
from cutcard.solver.blackjack.cards import TEN
from cutcard.solver.blackjack.kernels.numpy import NumpyKernels
from cutcard.solver.blackjack.strategy.basic import gains
from cutcard.solver.blackjack.strategy.charts import CODES, ROWS
from cutcard.solver.blackjack.systems import correlation
from cutcard.solver.counting.setting import Setting

_ONE_CARD = np.eye(10, dtype=np.int32)


def insurance_correlation(setting: Setting) -> float:
    return float(correlation(setting["tags"], -_ONE_CARD[TEN], setting["shoe"]))


def betting_correlation(setting: Setting) -> float:
    ((_, results),) = BlackjackSolver(NumpyKernels()).solve(setting.case, ["removal_effect"])
    return float(correlation(setting["tags"], np.nan_to_num(results["removal_effect"][0]), setting["shoe"]))


class PlayingGains:
    def __init__(self, setting: Setting) -> None:
        shoe, codes = setting["shoe"], [CODES.index(code) for code in ("S", "H", "Dh", "Ds", "P", "Rh")]

        def by_play(left: np.ndarray) -> np.ndarray:
            """[code, cell]; insurance is one more cell, in which each code takes it."""
            cells = gains(setting.chart, setting.case | {"full_shoe": left[None]})[codes, : len(ROWS)].reshape(
                len(codes), -1
            )
            insurance = left[0] / left.sum() * (3 * left[TEN] / (left.sum() - 1) - 1) / 2
            return np.column_stack([cells, np.full(len(codes), insurance)])

        full = by_play(shoe)
        # In each cell, the nearest play that is not the chart's.
        nearest = np.where(np.abs(full) > 1e-15, full, -np.inf)
        cells = np.flatnonzero(np.isfinite(nearest.max(axis=0)))
        chosen = nearest.argmax(axis=0)[cells], cells
        removed = np.transpose([by_play(np.maximum(shoe - card, 0))[chosen] for card in _ONE_CARD])
        self._size, self._gaps, effects = int(shoe.sum()), np.abs(full[chosen]), removed - full[chosen][:, None]
        self._spreads = np.sqrt(effects**2 @ shoe / self._size)
        self._correlations = np.abs(correlation(setting["tags"], effects, shoe))

    def efficiency(self, cards_dealt: int) -> float:
        # A decision comes with some three cards of its round seen.
        gone = np.arange(cards_dealt) + 3
        spreads = self._spreads[:, None] * np.sqrt(gone * (self._size - 1) / (self._size - gone))
        by_index, perfect = (_gain(self._gaps[:, None], share * spreads) for share in (self._correlations[:, None], 1))
        return by_index / perfect if perfect else math.nan


def _gain(gaps: np.ndarray, spreads: np.ndarray) -> float:
    """The sum of the means of max(X, 0), for normal X with the means -gaps."""
    z = gaps / np.maximum(spreads, 1e-30)
    beyond = np.vectorize(math.erfc, otypes=[float])(z / math.sqrt(2)) / 2
    return float((spreads * np.exp(-(z**2) / 2) / math.sqrt(2 * math.pi) - gaps * beyond).sum())
