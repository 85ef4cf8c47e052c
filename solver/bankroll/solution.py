"""What each method of solving gives back, and the limits that it works within."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cutcard.solver.bankroll.policy import Policy
from cutcard.solver.core.errors import InputError

MAX_TABLE_BYTES = 2 * 10**9
# A kept stake is held twice: in the table, and in the policy cut from it.
BYTES_PER_KEPT_MOVE = 12

ANSWER = np.dtype([(name, "f8") for name in ("value", "mean", "variance", "ruin_prob", "first_move", "cutoff_error")])


class TooLargeError(InputError):
    """A case is past a limit. The message says which."""


class Distribution(NamedTuple):
    wealth: np.ndarray
    probability: np.ndarray


class Solved(NamedTuple):
    """Some of the starts that were asked for."""

    which: np.ndarray
    answers: np.ndarray  # ANSWER
    # From an index into `which`. Works only if the method was told to keep the policy.
    policy: Callable[[int], Policy]
    # Set by a method that knows it without the policy; such a method solves one start at a time.
    distribution: Distribution | None = None


def check_bytes(size: float) -> None:
    if size > MAX_TABLE_BYTES:
        gigabytes = f"{size / 1e9:,.1f} GB" if size < 1e15 else "over a million GB"
        raise TooLargeError(f"its table takes {gigabytes}, and the limit is {MAX_TABLE_BYTES / 1e9:g} GB")
