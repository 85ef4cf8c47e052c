"""How well a system's tags follow what matters, by the effects of removing one card from the full shoe.

The playing efficiency follows the method of Griffin's The Theory of Blackjack, over insurance and the first decision of
every hand. The gain of its second-best play is taken as linear in the cards that are gone, and so as normal, with a
spread that grows with the depth. Perfect play takes that gain wherever it is positive. An index sees only the part that
the count explains, whose spread is smaller by their correlation. The efficiency is the ratio of the two.
"""

import math

import numpy as np

from cutcard.solver.blackjack.batch import BlackjackSolver
from cutcard.solver.blackjack.cards import NATURAL, PAIRS, TEN
from cutcard.solver.blackjack.plan.decisions import DOUBLE
from cutcard.solver.blackjack.plan.first_decision import ORDERS, SURRENDER
from cutcard.solver.blackjack.plan.hands import all_hands, opening_hands
from cutcard.solver.blackjack.shoes import tables_of_shoes, upcard_chances
from cutcard.solver.blackjack.systems import correlation
from cutcard.solver.blackjack.values.insurance import insurance_gains
from cutcard.solver.core.columns import Columns, take
from cutcard.solver.counting.setting import Setting

_ONE_CARD = np.eye(10, dtype=np.int32)
_ACTIONS = ("stand_ev", "hit_ev", "double_ev", "split_ev")
# A decision has seen its hand and the upcard.
_CARDS_SEEN = 3


def insurance_correlation(setting: Setting) -> float:
    return float(correlation(setting["tags"], -_ONE_CARD[TEN], setting["shoe"]))


class Removals:
    """The values of the full shoe, and of it less a card of each rank."""

    def __init__(self, setting: Setting, solver: BlackjackSolver) -> None:
        self._tags, self._shoe = setting["tags"], setting["shoe"]
        shoes = np.vstack([self._shoe, np.maximum(self._shoe - _ONE_CARD, 0)])
        cases = take(setting.case, np.zeros(len(shoes), int)) | {"shoe": shoes}
        rows, pieces = zip(*solver.solve(cases, ("round_ev", *_ACTIONS)), strict=True)
        order = np.concatenate(rows).argsort()
        values = {name: np.concatenate([each[name] for each in pieces])[order] for name in ("round_ev", *_ACTIONS)}
        self._rounds, self._gains = values["round_ev"], _second_best_gains(setting, shoes, values)

    def betting_correlation(self, tags: np.ndarray) -> float:
        return float(correlation(tags, self._rounds[1:], self._shoe))

    def playing_efficiency(self, cards_dealt: int) -> float:
        size, gone = int(self._shoe.sum()), np.arange(cards_dealt) + _CARDS_SEEN
        gaps, effects = -self._gains[0, :, None], (self._gains[1:] - self._gains[0]).T
        spreads = np.outer(np.sqrt(effects**2 @ self._shoe / size), np.sqrt(gone * (size - 1) / (size - gone)))
        explained = np.abs(correlation(self._tags, effects, self._shoe))[:, None]
        perfect = _mean_gain(gaps, spreads)
        return _mean_gain(gaps, explained * spreads) / perfect if perfect else math.nan


def _second_best_gains(setting: Setting, shoes: np.ndarray, values: Columns) -> np.ndarray:
    """[shoe, decision]: the gain of the play that is second best in the first shoe, times how often it comes up."""
    stand, hit, double, split = (values[name] for name in _ACTIONS)
    splits = np.full_like(stand, np.nan)
    splits[:, PAIRS] = split
    dealt, live = upcard_chances(tables_of_shoes(shoes), all_hands()["cards"][opening_hands()])
    played, giving_up = np.where(setting.decision.checked, live, dealt), setting.decision.options()[SURRENDER]
    unchecked_natural = (played - live) / np.where(played > 0, played, 1)
    surrender = np.where(giving_up.allowed, giving_up.net_win(unchecked_natural), np.nan)
    options = np.array([stand, hit, np.where(setting.allowed.first[DOUBLE], double, np.nan), splits, surrender])
    best, second = np.take_along_axis(options, np.argsort(-options[:, :1], axis=0)[:2], axis=0)
    gains = np.delete((second - best) * ORDERS * played[:1], NATURAL, axis=1)
    insurance = insurance_gains(setting.decision, shoes).sum(axis=1)
    gains = np.column_stack([gains.reshape(len(shoes), -1), insurance * -np.sign(insurance[0])])
    return gains[:, ~np.isnan(gains).any(axis=0)]


def _mean_gain(gaps: np.ndarray, spreads: np.ndarray) -> float:
    """The sum of the means of max(X, 0), for normal X with the means -gaps."""
    z = gaps / np.maximum(spreads, 1e-30)
    beyond = np.vectorize(math.erfc, otypes=[float])(z / math.sqrt(2)) / 2
    return float((spreads * np.exp(-(z**2) / 2) / math.sqrt(2 * math.pi) - gaps * beyond).sum())
