"""Which conventions explain someone's table."""

import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from cutcard._games.blackjack.compare import queries
from cutcard._games.blackjack.compare.their_table import BEST, BEST_UNSPLIT, MEANINGS, SPLIT, Reading, readings
from cutcard._games.blackjack.rules import format_rules
from cutcard.jobs.spec.job_file import complete_case, job_from_dict
from cutcard.jobs.tabular.sheets import Sheet, read_sheet
from cutcard.solver.blackjack.batch import BlackjackSolver
from cutcard.solver.blackjack.cards import FIRST_CARD, PAIRS, RANKS, SECOND_CARD
from cutcard.solver.blackjack.game import BLACKJACK, RULES, solver_for
from cutcard.solver.blackjack.inputs.blocks import header_score
from cutcard.solver.blackjack.plan.decisions import STAND
from cutcard.solver.blackjack.plan.first_decision import SURRENDER, FirstDecision
from cutcard.solver.blackjack.strategy.charts import OPENING_TOTAL_ROW, ROWS
from cutcard.solver.blackjack.values.explain import WEIGHTINGS, splits_by_weighting
from cutcard.solver.core.backends import Backend, select_backend
from cutcard.solver.core.columns import Columns
from cutcard.solver.core.errors import InputError, InputWarning, as_path, show
from cutcard.solver.core.parameters import as_number

_SEARCHED: dict[str, list[Any]] = {
    "hole_card": ["peek", "enhc", "peek_ace"],
    "split_method": ["exact", "griffin", "refined"],
    "split_strategy": ["cdz-", "cdp1", "cdp"],
    "max_hands": [4, 2, 3, 5, 6, 7, 8],
    "resplit_aces": [False, True],
    "split_aces": ["one_card", "hit", "double"],
}
_OUTPUTS = ("stand_ev", "hit_ev", "double_ev", "split_ev")


class Difference(NamedTuple):
    hand: str
    upcard: str
    action: str
    theirs: float
    ours: float


@dataclass(frozen=True)
class Comparison:
    """What `compare` found."""

    cells: int
    # What had to be guessed about the table's layout.
    assumed: tuple[str, ...]
    # Under the rules as they were stated, with defaults for the rest. The largest comes first.
    differences: list[Difference]
    # The nearest combination. Each convention has all the values that the table cannot tell apart, the best first.
    # Beside parameters there are `conditional` (on no natural) and `weighting`, one of WEIGHTINGS.
    # It is empty for a file of queries.
    conventions: dict[str, list[Any]]
    # Under that combination.
    remaining: list[Difference]
    # Those that were stated, beside the table or in it. They are empty for a file of queries.
    rules: str = ""

    @property
    def agrees(self) -> bool:
        return not self.differences


def compare(
    table: str | os.PathLike[str],
    *,
    tolerance: float | None = None,
    sheet: str | None = None,
    backend: str = "auto",
    threads: int | None = None,
    **parameters: Any,
) -> Comparison:
    """Check a table of blackjack values under these parameters, and search the conventions that they leave out.

    A cell agrees within `tolerance`, or by default within one unit of its last printed digit.
    """
    if tolerance is not None and not (as_number(tolerance) or 0) > 0:
        raise InputError(f"tolerance must be a number above 0, not {show(tolerance)}.")
    path = as_path(table, "table")

    def read(own: Sheet) -> tuple[Sheet, list[list[Reading]]]:
        return own, [] if queries.has_queries(own) else readings(queries.without_parameters(own))

    chosen_sheet, possible = read_sheet(path, header_score, read, sheet, "--sheet NAME")
    if not possible:
        return _compare_queries(
            queries.Queries(chosen_sheet, path.parent, parameters), tolerance, select_backend(backend, threads, None)
        )
    parameters = queries.with_own_parameters(chosen_sheet, parameters)
    case = complete_case(BLACKJACK.name, parameters)
    stated = {key for key, value in parameters.items() if value is not None} | set(
        RULES.read(parameters.get("rules") or "")
    )
    if case["free_split"][0]:  # which has no estimates
        stated.add("split_method")
    sweep = {key: values for key, values in _SEARCHED.items() if key not in stated}
    with warnings.catch_warnings(action="ignore", category=InputWarning):  # those on the user's own keys are given
        job = job_from_dict({"game": BLACKJACK.name, "case": [parameters], "sweep": sweep})
    cases = job.cases(np.arange(job.case_count))
    decision = FirstDecision(cases)
    tables, naturals = _candidates(solver_for(select_backend(backend, threads)), cases, decision)

    def values_for(reading: Reading) -> np.ndarray:
        """[conditional or not, weighting, case, cell]"""
        values = tables[:, :, reading.actions, reading.hands, reading.upcards]
        natural = naturals[:, reading.hands, reading.upcards]
        if_natural = np.where(reading.actions == STAND, decision.checked_net[:, reading.hands, reading.upcards], -1)
        return np.array([values, (1 - natural) * values + natural * if_natural])

    def misfit(reading: Reading) -> float:
        return float(np.nan_to_num(np.abs(values_for(reading)[0, 0, 0] - reading.values), nan=1).clip(max=1).mean())

    assumed, *arrays = zip(*(min(block, key=misfit) for block in possible), strict=True)
    reading = Reading(tuple(dict.fromkeys(chain(*assumed))), *map(np.concatenate, arrays))
    _check_totals(reading, tables[0, 0], table)
    ours, allowed = values_for(reading), reading.precision if tolerance is None else tolerance
    errors = np.nan_to_num(np.abs(ours - reading.values), nan=1) / allowed
    # A logarithm, so that one wrong cell cannot outweigh ninety-nine right ones.
    loss = np.log(np.maximum(errors, 1)).sum(axis=-1)
    shape = (2, len(WEIGHTINGS), *map(len, sweep.values()))
    nearest = np.argwhere((loss <= loss.min() + 1e-3).reshape(shape))
    # Of equally good combinations, the one with the fewest departures from the defaults.
    best = nearest[np.count_nonzero(nearest, axis=1).argmin()]
    choices: dict[str, list[Any]] = {"conditional": [True, False], "weighting": list(WEIGHTINGS)}
    conventions = _conventions(choices | sweep, nearest, best)
    first, chosen = (0,) * len(shape), tuple(best)
    differences = [
        _differences(reading, ours.reshape(*shape, -1)[at], errors.reshape(*shape, -1)[at]) for at in (first, chosen)
    ]
    return Comparison(
        len(reading.values), reading.assumed, differences[0], conventions, differences[1], format_rules(parameters)
    )


def _compare_queries(theirs: queries.Queries, tolerance: float | None, backend: Backend) -> Comparison:
    """A best action agrees if it is worth as much as the best. No conventions are searched."""
    (rows, meanings, values, precision), choices = theirs.values(), theirs.choices()
    if not len(rows) and not choices:
        raise InputError(
            f"{theirs.job.listed.place(0)}: there are no values to check. Add columns such as stand_ev, hit_ev or "
            "best_action."
        )
    ours = theirs.solve(backend)
    is_right = np.abs(ours[rows, meanings] - values) <= (1 + 1e-6) * (precision if tolerance is None else tolerance)
    found = [
        Difference(*theirs.label(row), queries.MEANINGS[meaning], value, ours[row, meaning].item())
        for row, meaning, value in zip(*(each[~is_right].tolist() for each in (rows, meanings, values)), strict=True)
    ]
    for row, action in choices:
        if not ours[row, action] >= ours[row, -1] - (tolerance or 1e-12):
            found.append(
                Difference(*theirs.label(row), f"{queries.MEANINGS[action]} as best", *ours[row, [action, -1]].tolist())
            )
    found.sort(key=lambda cell: -np.nan_to_num(abs(cell.theirs - cell.ours), nan=np.inf))
    assumed = "queries", *(f"leaving out the column {show(heading)}" for heading in theirs.unread())
    return Comparison(len(rows) + len(choices), assumed, found, {}, found)


def _candidates(solver: BlackjackSolver, cases: Columns, decision: FirstDecision) -> tuple[np.ndarray, np.ndarray]:
    """[weighting, case, action, hand, upcard], and the chance of a checked natural [case, hand, upcard]."""
    tables = np.zeros((len(WEIGHTINGS), len(cases["shoe"]), len(MEANINGS), len(FIRST_CARD), 10))
    splits, naturals = splits_by_weighting(solver.kernels, cases)
    tables[:, :, SURRENDER] = decision.options()[SURRENDER].net_win(naturals * ~decision.checked)
    for rows, results in solver.solve(cases, _OUTPUTS):
        for action in range(SPLIT):
            tables[:, rows, action] = results[_OUTPUTS[action]]
        splits[:, rows] += 0 * results["split_ev"]  # NaN where the shoe may run out
    tables[:, :, SPLIT][:, :, PAIRS] = splits
    allowed = decision.allowed()
    unsplit = [np.where(own, tables[:, :, action], -np.inf) for action, own in enumerate(allowed) if action != SPLIT]
    tables[:, :, BEST_UNSPLIT] = np.max(unsplit, axis=0)
    tables[:, :, BEST] = tables[:, :, BEST_UNSPLIT]
    tables[:, :, BEST][:, :, PAIRS] = np.fmax(splits, tables[:, :, BEST][:, :, PAIRS])
    return tables, naturals * decision.checked


def _check_totals(reading: Reading, ours: np.ndarray, source: object) -> None:
    for cell in np.flatnonzero(reading.by_total):
        row = OPENING_TOTAL_ROW[reading.hands[cell]]
        if (
            np.ptp(ours[reading.actions[cell], row == OPENING_TOTAL_ROW, reading.upcards[cell]])
            > reading.precision[cell]
        ):
            raise InputError(
                f"{source}: this table is by totals, and in this shoe the value of {ROWS[row]} depends on its cards. "
                "Label the rows by their two cards, such as T,6; or if it is for the infinite deck, add INFD."
            )


def _conventions(choices: Mapping[str, list[Any]], nearest: np.ndarray, best: np.ndarray) -> dict[str, list[Any]]:
    found = {}
    for axis, (key, values) in enumerate(choices.items()):
        alike = nearest[np.delete(nearest == best, axis, axis=1).all(axis=1), axis].tolist()
        found[key] = [values[index] for index in sorted(alike, key=lambda index: index != best[axis])]
    return found


def _differences(reading: Reading, ours: np.ndarray, errors: np.ndarray) -> list[Difference]:
    wrong = np.flatnonzero(errors > 1 + 1e-6)
    return [
        Difference(
            f"{RANKS[FIRST_CARD[reading.hands[cell]]]},{RANKS[SECOND_CARD[reading.hands[cell]]]}",
            *(RANKS[reading.upcards[cell]], MEANINGS[reading.actions[cell]]),
            *(reading.values[cell].item(), ours[cell].item()),
        )
        for cell in wrong[np.argsort(-np.abs(reading.values - ours)[wrong], kind="stable")]
    ]
