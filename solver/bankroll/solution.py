"""What each method of solving gives back."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cutcard.solver.bankroll.policy import Policy
from cutcard.solver.betting.distribution import Distribution

ANSWER = np.dtype([(name, "f8") for name in ("value", "mean", "variance", "ruin_prob", "first_move", "cutoff_error")])


class Solved(NamedTuple):
    """Some of the starts that were asked for."""

    which: np.ndarray
    answers: np.ndarray  # ANSWER
    # From an index into `which`. Works only if the method was told to keep the policy.
    policy: Callable[[int], Policy]
    # Set by a method that knows it without the policy; such a method solves one start at a time.
    distribution: Distribution | None = None
