"""Solving cases of Switch on blackjack's kernels."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from cutcard.solver.blackjack.cards import FIRST_CARD, NATURAL, OPENING_COUNT, OPENING_OF, RANKS, SECOND_CARD
from cutcard.solver.blackjack.kernels.interface import TIE, Kernels, best_of
from cutcard.solver.blackjack.parameters import RULE_COLUMNS
from cutcard.solver.blackjack.plan.decisions import STAND
from cutcard.solver.blackjack.shoes import counts_of, deal_chance, tables_of_shoes
from cutcard.solver.blackjack.stages import Stages
from cutcard.solver.blackjack.strategy.basic import best_chart
from cutcard.solver.blackjack.strategy.charts import ROWS
from cutcard.solver.blackjack.strategy.fixed import strategies_of
from cutcard.solver.blackjack.values.rounds import first_options
from cutcard.solver.blackjack.values.splits import split_values
from cutcard.solver.core.columns import Columns, Pieces, equal_rows, take

_EVERY_HAND = np.arange(OPENING_COUNT)
_HAND_CARDS = np.eye(10, dtype=np.int32)[FIRST_CARD] + np.eye(10, dtype=np.int32)[SECOND_CARD]
# The two hands as dealt and as switched, by the first hand's two cards and then the second hand's.
_A, _B, _C, _D = np.indices((10,) * 4)
_DEALT, _SWITCHED = (OPENING_OF[_A, _B], OPENING_OF[_C, _D]), (OPENING_OF[_A, _D], OPENING_OF[_C, _B])


def beside_each_hand(case: Columns) -> Columns:
    """55 cases of blackjack: the shoe less each two-card hand."""
    return take(case, np.zeros(OPENING_COUNT, int)) | {"shoe": (case["shoe"] - _HAND_CARDS).clip(min=0)}


@dataclass(frozen=True)
class SwitchSolver:
    kernels: Kernels
    groups_per_batch = 1

    def solve(self, cases: Columns, outputs: Collection[str]) -> Pieces:
        """Cases that differ only in their cards share all the work."""
        for rows in equal_rows(cases["shoe"], *(cases[name] for name in RULE_COLUMNS)):
            case = take(cases, rows[-1:])
            kept, switched, played, checked = self._deals(case)
            switches = switched > kept + TIE * played
            found: dict[str, Any] = {
                "round_ev": (np.where(switches, switched, kept) + checked).sum() / 2,
                "switch_prob": played[switches].sum(),
            }
            if {"chart", "variant_chart"} & set(outputs):
                found["chart"], found["variant_chart"] = np.split(best_chart(case), [len(ROWS)])
            cells = tuple(np.array([_cell(cases, row) for row in rows.tolist()]).T)
            stake = np.where((cases["upcard"][rows] != "") & (played[cells] > 0), played[cells], np.nan)
            own = {"keep_ev": kept[cells] / stake, "switch_ev": switched[cells] / stake}
            own["should_switch"] = switches[cells] & ~np.isnan(stake)
            yield rows, own | {name: np.broadcast_to(each, (len(rows), *each.shape)) for name, each in found.items()}

    def _deals(self, case: Columns) -> tuple[np.ndarray, ...]:
        """By the four cards and the upcard, and times their chance: the two hands' value if kept, and if switched; the
        chance that the dealer has no natural; and what the hands net if the dealer has one."""
        shoes = beside_each_hand(case)
        stages = Stages(shoes, strategies_of(shoes))
        tables = self.kernels.hand_tables(stages.request)
        openings = stages.openings(tables, _EVERY_HAND)
        split = split_values(openings, _EVERY_HAND, shoes, stages.weights_of(_EVERY_HAND))
        # These are [the other hand, hand, upcard].
        best, _ = best_of(first_options(openings, openings.values[0], _EVERY_HAND, split, shoes), openings.played)
        plain = best.copy()
        plain[:, NATURAL] = tables[stages.play_of, STAND, NATURAL] - openings.played[:, NATURAL]
        (other_hand,) = deal_chance(tables_of_shoes(counts_of(case)), _HAND_CARDS)

        def of_both(values: np.ndarray, hands: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
            joint = other_hand[:, None, None] * values
            return joint[hands] + joint[hands[::-1]]

        played = of_both(openings.played, _DEALT) / 2
        return of_both(best, _DEALT), of_both(plain, _SWITCHED), played, of_both(openings.checked_value, _DEALT)


def _cell(cases: Columns, row: int) -> list[int]:
    """Any cell will do for a case that names no cards."""
    cards = ",".join(cases[name][row] for name in ("first_hand", "second_hand", "upcard")).split(",")
    return [*map(RANKS.index, cards)] if all(cards) else [0] * 5
