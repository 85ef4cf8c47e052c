"""The chart to show for a case: one that can be played as it is printed, with what it is worth."""

import warnings
from typing import NamedTuple

import numpy as np
import xarray

from cutcard._games.blackjack.rules import format_rules
from cutcard._results.selection import has_parameter
from cutcard.jobs.spec.job_file import complete_case
from cutcard.solver.blackjack.batch import BlackjackSolver
from cutcard.solver.blackjack.cards import FIRST_CARD, RANKS, SECOND_CARD
from cutcard.solver.blackjack.inputs.card_notation import parse_cards
from cutcard.solver.blackjack.kernels.numpy import NumpyKernels
from cutcard.solver.blackjack.parameters import RULE_NAMES, STRATEGIES
from cutcard.solver.blackjack.plan.first_decision import ACTIONS
from cutcard.solver.blackjack.strategy import charts
from cutcard.solver.blackjack.strategy.basic import best_chart
from cutcard.solver.core.columns import Columns
from cutcard.solver.core.errors import InputError, InputWarning


class Playable(NamedTuple):
    chart: np.ndarray
    # A round's value under it; NaN if the shoe may run out.
    value: float
    # The two-card hands that the case's own strategy plays otherwise, in words.
    exceptions: list[str]

    def worth(self, case: xarray.Dataset) -> str:
        if np.isnan(self.value):
            return f"Under {format_rules(case)} the shoe may run out, so this chart has no value"
        return f"This chart has a house edge of {-100 * self.value:.6f}% under {format_rules(case)}"


def stored_chart(case: xarray.Dataset) -> np.ndarray:
    """Empty where there is none."""
    chart = charts.empty_chart()
    for name, rows in (("chart", slice(len(charts.ROWS))), ("variant_chart", slice(len(charts.ROWS), None))):
        if name in case:
            chart[rows] = case[name].sel(upcard=list(RANKS))
    return chart


def playable_chart(case: xarray.Dataset) -> Playable:
    """The case's own chart; or where its strategy has none, the best one for the shoe that it plays for."""
    chart, strategy = stored_chart(case), case.strategy.item() if has_parameter(case, "strategy") else "optimal"
    if chart.max() < 0 and strategy not in STRATEGIES:
        raise InputError(f'the chart {strategy} was not stored. Open that file, or put "chart" among the outputs.')
    if (has_chart := chart.max() >= 0) and "round_ev" in case:
        return Playable(chart, case.round_ev.item(), [])
    columns = _columns_of(case, strategy)
    if not has_chart:
        chart = best_chart(columns)
    columns |= {"strategy": np.array(["chart"], object), "chart_codes": np.array([charts.packed(chart)], object)}
    ((_, own),) = BlackjackSolver(NumpyKernels()).solve(columns, ["round_ev", "best_action"])
    exceptions = []
    if "best_action" in case and not has_chart:
        theirs = case.best_action.sel(upcard=list(RANKS)).values
        for hand, upcard in np.argwhere((theirs != own["best_action"][0]) & (theirs >= 0)):
            cards = f"{RANKS[SECOND_CARD[hand]]},{RANKS[FIRST_CARD[hand]]}"
            exceptions.append(f"{ACTIONS[theirs[hand, upcard]]} {cards} against {RANKS[upcard]}")
    return Playable(chart, float(own["round_ev"][0]), exceptions)


def _columns_of(case: xarray.Dataset, strategy: str) -> Columns:
    """Optimal play goes by the case's very shoe, and a fixed strategy by the full one."""
    given = {name: case[name].item() for name in RULE_NAMES if has_parameter(case, name)}
    shoe, decks = case.shoe.values, case.decks.item()
    removed = parse_cards(text, "remove") if (text := has_parameter(case, "remove") and case.remove.item()) else ()
    before = shoe + np.bincount(np.array(removed, int), minlength=10)
    given |= {"shoe": before.tolist()} if np.isnan(decks) else {"decks": decks}
    with warnings.catch_warnings(action="ignore", category=InputWarning):
        columns = complete_case("blackjack", given)
    return columns | {"shoe": shoe[None], "full_shoe": shoe[None] if strategy == "optimal" else columns["full_shoe"]}
