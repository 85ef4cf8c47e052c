"""The distribution of the final wealth, and its quantiles."""

from typing import NamedTuple

import numpy as np

from cutcard.solver.core.game import Field, Result
from cutcard.solver.core.parameters import Axis

LEVELS = np.array([0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99])
# A sum of chances that falls this little short of a level has only been rounded.
_ROUNDING = 1e-12

QUANTILES = Result(
    "quantiles",
    "the least final wealth whose chance, with that of all below it, reaches the level",
    (Axis("quantile_level", (), "the chance of this final wealth or less", lambda cases: LEVELS),),
)
DISTRIBUTION_FIELDS = (
    Field("wealth", "outcome", "a final wealth, in rising order"),
    Field("probability", "outcome", "its chance"),
)


class Distribution(NamedTuple):
    wealth: np.ndarray
    probability: np.ndarray

    def quantiles(self, levels: np.ndarray = LEVELS) -> np.ndarray:
        """Infinite at a level that the chances do not add up to."""
        places = self.probability.cumsum().searchsorted(levels - _ROUNDING)
        return np.append(self.wealth.astype(np.float64), np.inf)[places]
