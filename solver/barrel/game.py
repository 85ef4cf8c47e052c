"""The barreling game, as the layers above see it. It is a formula, and runs in NumPy on every back end."""

from collections.abc import Collection

import numpy as np

from cutcard.solver.barrel.closed_form import equilibrium
from cutcard.solver.barrel.parameters import PARAMETERS, by_street, complete
from cutcard.solver.core.columns import Columns, Pieces
from cutcard.solver.core.game import Game, Result
from cutcard.solver.core.parameters import Axis

STREET = Axis("street", (), "round of betting, from 1", labels_of=lambda cases: np.arange(cases["streets"].max()) + 1)
RESULTS = (
    Result("ev_hero", "what the hero collects, less what the hero bets"),
    Result("call_freq", "how often the villain calls a bet", (STREET,)),
    Result("bluff_freq", "how often air bets, having bet every earlier street and seen only blanks", (STREET,)),
    Result("nuts_share", "the share of the hero's bets that are the nuts", (STREET,)),
)
_CELLS_PER_PIECE = 2**18


class BarrelSolver:
    groups_per_batch = 1

    def solve(self, cases: Columns, outputs: Collection[str]) -> Pieces:
        count = len(cases["streets"])
        width = cases[STREET.name].shape[1] if STREET.name in cases else int(cases["streets"].max())
        for rows in np.array_split(np.arange(count), -(-count * width // _CELLS_PER_PIECE)):
            bets = by_street(cases["street_bets"][rows], np.nan_to_num(cases["bet"][rows]), width)
            blanks = by_street(cases["blank"][rows], np.ones(len(rows)), width)
            results = equilibrium(cases["streets"][rows], bets, blanks, cases["nuts"][rows])
            yield rows, results | {"ev_hero": results["ev_hero"] * cases["pot"][rows]}


def _work_keys(cases: Columns) -> tuple[np.ndarray, np.ndarray]:
    """No case shares work with another, and a batch is best when it is large."""
    return np.zeros(len(cases["streets"]), np.int8), np.zeros(len(cases["streets"]), np.int8)


BARREL = Game("barrel", PARAMETERS, RESULTS, complete, _work_keys, lambda backend: BarrelSolver(), gpu_use=None)
