"""Single hands, as the layers above see them."""

import numpy as np

from cutcard.solver.blackjack import game as blackjack
from cutcard.solver.blackjack.parameters import settle
from cutcard.solver.blackjack.results import NO_ACTION
from cutcard.solver.core.columns import Columns
from cutcard.solver.core.game import Game, Result
from cutcard.solver.hand import parameters
from cutcard.solver.hand.batch import HandSolver, check_hands
from cutcard.solver.hand.options import ACTIONS

_MEANINGS = (
    "standing",
    "taking one card, and then playing on by the strategy",
    "doubling",
    "splitting, summed over all the hands that result",
    "surrendering",
    "rescuing a doubled hand",
)
RESULTS = (
    *(
        Result(f"{action}_ev", f"the value of {words}; NaN where that is not allowed, or the shoe may run out")
        for action, words in zip(ACTIONS, _MEANINGS, strict=True)
    ),
    Result(
        "best_action",
        "the action with the greatest value; none where the shoe may run out",
        dtype=np.int8,
        flags=((NO_ACTION, "none"), *enumerate(ACTIONS)),
    ),
)


def work_keys(cases: Columns) -> tuple[np.ndarray, np.ndarray]:
    """A batch has one upcard."""
    upcards = parameters.first_ranks(cases["upcard"])
    return upcards.astype(np.int8), np.column_stack([cases["shoe"], upcards])


HAND = Game(
    "hand",
    parameters.PARAMETERS,
    RESULTS,
    parameters.complete,
    work_keys,
    lambda backend: HandSolver(blackjack.solver_for(backend).kernels.on_host),
    check_size=check_hands,
    # A query is less work than a launch on a GPU.
    gpu_use=None,
    shorthand=blackjack.RULES,
    settle=settle,
    cautions=blackjack.cautions,
    draws=blackjack.BLACKJACK.draws,
)
