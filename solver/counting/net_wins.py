"""The chance of each net win at each count.

Unsplit rounds are summed exactly. What they leave of the chance, the mean and the square belongs to the split rounds.
Those take their shape from splits.py, which is then tilted by a factor exp(a + b x + c x²) to have all three.
"""

import numpy as np

from cutcard.solver.blackjack.cards import ACE, PAIRS
from cutcard.solver.blackjack.shoes import deal_chance, tables_of_shoes
from cutcard.solver.blackjack.strategy.charts import SPLIT
from cutcard.solver.core.columns import Columns
from cutcard.solver.counting.bets import ByCount
from cutcard.solver.counting.hands import UNSPLIT
from cutcard.solver.counting.indices import Indices
from cutcard.solver.counting.payments import Payments
from cutcard.solver.counting.play import Choices
from cutcard.solver.counting.rounds import sums_by_state
from cutcard.solver.counting.setting import Setting
from cutcard.solver.counting.splits import SplitHands
from cutcard.solver.counting.states import COUNTS

_MOST_STEPS = 100


def possible_net_wins(cases: Columns) -> np.ndarray:
    """Insurance takes half a bet from any of them, or adds one."""
    most, naturals = 4 * int(cases["max_hands"].max()), np.unique(cases["blackjack_pays"])
    return np.unique([*np.arange(-most - 1, most + 1) / 2, *naturals, *(naturals - 0.5).round(12)])


def unsplit_wins(setting: Setting) -> np.ndarray:
    """The natural's two come last, and may repeat others."""
    natural = setting["blackjack_pays"]
    return np.append(np.arange(-5, 5) / 2, [natural, round(natural - 0.5, 12)])


def unsplit_chances(setting: Setting, indices: Indices) -> np.ndarray:
    """[unsplit win, depth, column]"""
    wins = unsplit_wins(setting)

    def amounts_of(paid: Payments) -> np.ndarray:
        nearest = np.abs((paid.wins + paid.insurance_wins)[..., None] - wins).argmin(axis=-1)
        return (paid.as_round * (paid.hands["pair"] == UNSPLIT)[:, None])[..., None] * np.eye(len(wins))[nearest]

    return sums_by_state(setting, indices, amounts_of, len(wins), lambda _: len(wins) - 1) * setting.states.per_shoe


def net_win_chances(
    setting: Setting, indices: Indices, splits: SplitHands, unsplit: np.ndarray, rounds: ByCount, labels: np.ndarray
) -> np.ndarray:
    """[count, label], given the unsplit rounds' chances [unsplit win, count]."""
    chances = np.nan_to_num(unsplit.T).clip(min=0) @ (unsplit_wins(setting)[:, None] == labels)
    shapes, powers = _split_shapes(setting, indices, splits, labels), labels ** np.arange(3)[:, None]
    for place in np.flatnonzero(rounds.frequency):
        left = np.array([1, rounds.mean[place], rounds.square[place]]) - powers @ chances[place]
        if left[0] > 1e-12 and shapes[place].any():
            chances[place] += left[0] * _tilted(shapes[place], powers, left / left[0])
    totals = chances.sum(axis=1, keepdims=True)
    return chances / np.where(rounds.frequency[:, None] > 0, totals, np.nan)


def _split_shapes(setting: Setting, indices: Indices, splits: SplitHands, labels: np.ndarray) -> np.ndarray:
    """[count, label]. A decision's count is not quite the bet's, so every possible play keeps a little weight."""
    play, shapes, card = setting.player(indices).play, np.zeros((len(COUNTS), len(labels))), np.eye(10, dtype=int)
    (dealt,) = deal_chance(tables_of_shoes(setting.states.shoe[None]), 2 * card[:, None] + card)

    def share(choices: Choices, action: int, pair: int, upcard: int) -> np.ndarray:
        _, index, (above, below) = choices.at(PAIRS[pair], np.array(upcard))
        reached = 1 / (1 + np.exp(np.nan_to_num(index - COUNTS - 0.5)))
        return reached * (above == action) + (1 - reached) * (below == action)

    for pair, upcard in np.argwhere((play.first.actions[:, PAIRS] == SPLIT).any(axis=0)).tolist():
        weight = (
            dealt[pair, upcard] * share(play.first, SPLIT, pair, upcard) * share(play.surrender, False, pair, upcard)
        )
        chances, insured = splits.round_wins(pair, upcard), share(play.insurance, True, pair, upcard) * (upcard == ACE)
        wins = np.arange(len(chances)) - len(chances) // 2
        for cost, part in ((0, 1 - insured), (0.5, insured)):
            shapes += np.outer(weight * part, chances @ ((wins - cost)[:, None] == labels))
    return shapes


def _tilted(shape: np.ndarray, powers: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """By Newton's method, in steps that are held short."""
    chances = shape / shape.sum()
    for _ in range(_MOST_STEPS):
        if np.abs(miss := wanted - powers @ chances).max() < 1e-13:
            break
        exponents = np.linalg.lstsq((powers * chances) @ powers.T, miss)[0] @ powers
        chances = chances * np.exp(exponents / max(np.abs(exponents[shape > 0]).max() / 2, 1) * (shape > 0))
    return chances / chances.sum()
