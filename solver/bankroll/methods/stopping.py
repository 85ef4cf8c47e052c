"""The objective `stop`: a point for each red card, less one for each black, and the right to quit."""

from collections.abc import Iterator
from math import comb

import numpy as np

from cutcard.solver.bankroll.lattice import Lattice
from cutcard.solver.bankroll.policy import Policy, policy_of_states
from cutcard.solver.bankroll.rules import Rules
from cutcard.solver.bankroll.solution import ANSWER, Solved


def solve(rules: Rules, starts: np.ndarray, keep: bool) -> Iterator[Solved]:
    lattice = Lattice.covering(starts)
    # Summed over all orders, in Python's integers, so that a tie with quitting is exact.
    total, value = lattice.filled(0, object), lattice.filled(0)
    for cards, red, black in lattice.layers(rules.cut):
        orders = np.array([comb(cards, count) for count in red.tolist()], object)
        drawing = orders * (red - black) // cards + total[red - 1, black] + total[red, black - 1]
        total[red, black] = np.maximum(drawing, 0)
        value[red, black] = total[red, black] / orders

    answers = np.full(len(starts), np.nan, ANSWER)
    answers["value"], answers["cutoff_error"] = value[starts["red"], starts["black"]], 0

    def policy(index: int) -> Policy:
        return policy_of_states(Lattice.covering(starts[[index]]), rules.cut, quits=value == 0)

    yield Solved(np.arange(len(starts)), answers, policy)
