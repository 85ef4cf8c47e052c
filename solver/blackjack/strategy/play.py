"""A strategy as a table of decisions, which any shoe can be played by."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np


@dataclass(frozen=True, eq=False)
class FixedPlay:
    # [layer, upcard, option]: it is taken. `policy_layer` says which layer a hand follows.
    policy: np.ndarray
    # [hand, upcard]
    first: np.ndarray
    # [further pair cards removed, pair, second card, upcard]; the last stands for all that follow.
    after_split: np.ndarray
    chart: np.ndarray | None = None

    @property
    def choosing(self) -> int:
        return (len(self.policy) - 1) // 10


class Strategies(NamedTuple):
    """Those of some cases."""

    plays: list[FixedPlay]
    # For each case, its place among them; or -1 where the strategy is optimal.
    of_case: np.ndarray

    def by_row(self, indices: np.ndarray) -> dict[int, FixedPlay]:
        """For those of these cases whose strategy is fixed."""
        return {row: self.plays[place] for row, place in enumerate(self.of_case[indices].tolist()) if place >= 0}
