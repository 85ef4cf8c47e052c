"""What a user's chart costs, cell by cell."""

from typing import Any, NamedTuple

import numpy as np

from cutcard.jobs.spec.job_file import complete_case
from cutcard.solver.blackjack.cards import RANKS
from cutcard.solver.blackjack.strategy import charts
from cutcard.solver.blackjack.strategy.basic import best_chart, gains
from cutcard.solver.core.errors import InputError


class Departure(NamedTuple):
    row: str
    upcard: str
    yours: str
    best: str
    # Per round, in bets, if this cell alone departs from the best chart.
    cost: float


def chart_departures(**parameters: Any) -> list[Departure]:
    """Each cell where the chart that `strategy` names plays otherwise than the best one; the dearest first."""
    case = complete_case("blackjack", parameters)
    if not case["chart_codes"][0]:
        raise InputError('there is no chart to check. Name its file, as in strategy = "chart.csv".')
    yours, best = charts.filled_in(charts.unpacked(case["chart_codes"][0])), best_chart(case)
    # After a double, a code that would otherwise hit stands.
    doubled = yours[charts.first_row(charts.Section(doubles=1)) :]
    doubled[:] = np.array([charts.CODES.index(code.replace("h", "s")) for code in charts.CODES])[doubled]
    costs = -np.take_along_axis(gains(best, case), yours[None].astype(int), 0)[0] * (best >= 0)
    found = [
        Departure(
            (*charts.ROWS, *charts.VARIANT_ROWS)[row],
            RANKS[up],
            charts.CODES[yours[row, up]],
            charts.CODES[best[row, up]],
            costs[row, up].item(),
        )
        for row, up in np.argwhere(costs > 1e-15)
    ]
    return sorted(found, key=lambda each: -each.cost)
