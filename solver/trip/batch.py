"""Solving a batch of cases. One table answers every bankroll and every shorter trip under the same rules."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple, Protocol

import numpy as np

from cutcard.solver.betting.distribution import Distribution
from cutcard.solver.betting.pieces import joined
from cutcard.solver.betting.tables import TooLargeError
from cutcard.solver.core.columns import Columns, Pieces
from cutcard.solver.trip.by_round import by_round
from cutcard.solver.trip.endless import ending_of
from cutcard.solver.trip.results import DISTRIBUTION, STATE
from cutcard.solver.trip.rules import Group, Needs, Rules, Start, groups, with_last_round
from cutcard.solver.trip.table.plan import Answers, TripTable, plan_table
from cutcard.solver.trip.table.shape import Shape, check_size, shape_of, size_of

# Each start of a table has a row for its distribution. Past this many places in all, a second table is made.
_MOST_PLACES_FOLLOWED = 10**7


class Kernels(Protocol):
    tables_per_batch: int

    def fill(self, tables: Iterable[TripTable]) -> Iterator[Answers]:
        """For each table in turn, the answers to its queries. Its choices and values are filled as far as needed."""


class _Planned(NamedTuple):
    rules: Rules
    indices: np.ndarray
    starts: list[Start]
    shape: Shape
    table: TripTable
    state_of: np.ndarray


@dataclass(frozen=True)
class TripSolver:
    kernels: Kernels

    @property
    def groups_per_batch(self) -> int:
        return self.kernels.tables_per_batch

    def solve(self, cases: Columns, outputs: Collection[str]) -> Pieces:
        needs = Needs.of(outputs)
        every = list(groups(cases))
        by_table = (
            (plan.indices[query], _table_results(cases, outputs, needs, plan, answers, query))
            for plan, answers in self._filled(with_last_round(every), needs)
            for query in range(len(plan.starts))
        )
        endless = (
            (case, _endless_results(cases, case, rules, start))
            for rules, indices, starts in every
            for case, start in zip(indices, starts, strict=True)
            if start.rounds == np.inf
        )
        pieces = (
            (np.array([case]), {name: np.array([results[name]]) for name in outputs})
            for case, results in chain(by_table, endless)
        )
        return pieces if needs.by_round or DISTRIBUTION.name in outputs else joined(pieces)

    def _filled(self, every: Iterable[Group], needs: Needs) -> Iterator[tuple[_Planned, Answers]]:
        """The kernels take as many tables at a time as they like. `tee` would hold on to dozens that are done with."""
        waiting: deque[_Planned] = deque()

        def tables() -> Iterator[TripTable]:
            for group in every:
                for plan in _plans(*group, needs):
                    waiting.append(plan)
                    yield plan.table

        return ((waiting.popleft(), answers) for answers in self.kernels.fill(tables()))


def _plans(rules: Rules, indices: np.ndarray, starts: list[Start], needs: Needs) -> Iterator[_Planned]:
    """One table; or two halves, by bankroll, if one would be too large or much more work than they."""
    if shape := _shared_shape(rules, starts, needs):
        order = sorted(range(len(starts)), key=starts.__getitem__)
        starts = [starts[index] for index in order]
        yield _Planned(rules, indices[order], starts, shape, *plan_table(rules, starts, shape, needs))
        return
    for half in np.array_split(np.argsort([start.bankroll for start in starts], kind="stable"), 2):
        yield from _plans(rules, indices[half], [starts[index] for index in half], needs)


def _shared_shape(rules: Rules, starts: list[Start], needs: Needs) -> Shape | None:
    if len(starts) == 1:
        return shape_of(rules, starts, needs)
    try:
        shape = shape_of(rules, starts, needs)
        check_size(size := size_of(rules, shape, needs))
    except TooLargeError:
        return None
    places = (shape.highs[0] - shape.lows[0]) / shape.step
    if needs.distribution and len(starts) * places > _MOST_PLACES_FOLLOWED:
        return None
    largest = [Start(shape.rounds, max(start.bankroll for start in starts))]
    alone = size_of(rules, shape_of(rules, largest, needs), needs)
    return shape if size.terms <= len(starts) * alone.terms else None


def _endless_results(cases: Columns, case: int, rules: Rules, start: Start) -> dict[str, Any]:
    final, first_stakes = ending_of(rules, start.bankroll)
    results = _summaries(rules, final, cases["target"][case]) | _first_bets(cases, case, rules, first_stakes)
    return results | {"value": results["target_prob"]}


def _state_index(cases: Columns, case: int, rules: Rules) -> np.ndarray:
    labels = [str(label) for label in cases[STATE.name][case].tolist()]
    return np.array([labels.index(name) for name in rules.wager.states], np.int32)


def _first_bets(cases: Columns, case: int, rules: Rules, stakes: np.ndarray) -> dict[str, Any]:
    if STATE.name not in cases:
        return {}
    bets = np.full(cases[STATE.name].shape[1], np.nan)
    bets[_state_index(cases, case, rules)] = stakes / rules.parts
    return {"first_bet": bets}


def _table_results(
    cases: Columns, outputs: Collection[str], needs: Needs, plan: _Planned, answers: Answers, query: int
) -> dict[str, Any]:
    rules, table, case, start = plan.rules, plan.table, plan.indices[query], plan.starts[query]
    value = answers.values[query]
    results = {"value": min(value, 1.0) if rules.goal < np.inf else value}
    results |= _first_bets(cases, case, rules, table.stakes[answers.first_choices[query, plan.state_of]])
    # What is reported must not depend on the other starts of the table.
    reports_tables = needs.by_round or DISTRIBUTION.name in outputs
    own = shape_of(rules, [start], needs) if reports_tables and len(plan.starts) > 1 else plan.shape
    if needs.distribution:
        results |= _summaries(rules, _distribution(table, answers.finals[query], own), cases["target"][case])
    if needs.by_round:
        results |= by_round(rules, table, plan.state_of, _state_index(cases, case, rules), own, needs)
    return results


def _distribution(table: TripTable, chance: np.ndarray, own: Shape) -> Distribution:
    places = np.flatnonzero((chance > 0) & (table.wealth <= own.last_reported))
    wealth, firsts = np.unique(table.wealth[places], return_index=True)
    probability = np.add.reduceat(chance[places], firsts)
    return Distribution(wealth.astype(np.float64), probability / probability.sum())


def _summaries(rules: Rules, final: Distribution, target: float) -> dict[str, Any]:
    wealth, probability = final = final._replace(wealth=final.wealth / rules.parts)
    # Measured from the likeliest wealth, a small spread of large wealths keeps its digits.
    centre = wealth[probability.argmax()]
    offset = probability @ (wealth - centre)
    return {
        DISTRIBUTION.name: final._asdict(),
        "mean": centre + offset,
        "variance": probability @ (wealth - centre - offset) ** 2,
        "quantiles": final.quantiles(),
        "ruin_prob": min(probability[wealth < min(rules.least_playing, rules.goal) / rules.parts].sum(), 1.0),
        "target_prob": np.nan if np.isnan(target) else min(probability[wealth >= target].sum(), 1.0),
    }
