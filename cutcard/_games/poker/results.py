"""One case's strategy, and one decision in it with the chips around it."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import xarray

from cutcard._results.one_case import one_case
from cutcard._results.selection import Results, column, has_parameter, names_of, varied
from cutcard.solver.core.errors import InputError
from cutcard.solver.poker.model.cards import names
from cutcard.solver.poker.model.lines import Line, amount_text
from cutcard.solver.poker.model.tree import PLAYERS
from cutcard.solver.poker.results import STRATEGY
from cutcard.solver.poker.strategy.decision import Decision
from cutcard.solver.poker.strategy.lookup import Strategy
from cutcard.storage.layout import CASE

# Too long to repeat on every row of a table.
_LONG_TEXTS = ("oop_range", "ip_range", "report_lines")


def poker_strategy(results: Results, case: int | None = None) -> Strategy:
    """One case's strategy. `results` is a file, or what `solve` or `load` returns, with "poker_strategy" in it."""
    row, arrays = one_case(results, case, "poker", STRATEGY.name)
    return Strategy(row["board"].item(), arrays)


class Situation(NamedTuple):
    """A decision of one case."""

    row: xarray.Dataset
    strategy: Strategy
    line: Line
    decision: Decision

    @property
    def pot(self) -> float:
        """With the bets of this street."""
        return self.strategy.nodes.pot(self.line.node)

    @property
    def street_pot(self) -> float:
        return float(self.strategy.nodes.street_pot[self.line.node])

    @property
    def street_stack(self) -> float:
        """What each player had behind when this street began."""
        return self.row["stack"].item() - (self.street_pot - self.row["pot"].item()) / 2

    def chips(self) -> dict[str, float]:
        oop, ip = self.strategy.nodes.totals(self.line.node)
        # What an all-in leaves is only rounding.
        stacks = [left if (left := self.street_stack - total) > 1e-9 * self.pot else 0.0 for total in (oop, ip)]
        return {"current_pot": self.pot, "to_call": abs(oop - ip), "oop_stack": stacks[0], "ip_stack": stacks[1]}

    def heading(self) -> list[str]:
        after = f", after {self.strategy.nodes.text(self.line)}" if self.line.node else ""
        pot, to_call, oop_stack, ip_stack = map(amount_text, self.chips().values())
        return [
            f"{PLAYERS[self.decision.player].upper()} to act on {names(self.decision.board)}{after}",
            f"pot {pot}, to call {to_call}; stacks OOP {oop_stack}, IP {ip_stack}",
        ]


def situation_of(results: Results, line: str, case: int | None = None) -> Situation:
    row, arrays = one_case(results, case, "poker", STRATEGY.name)
    strategy = Strategy(row["board"].item(), arrays)
    found = strategy.nodes.find(line, strategy.cards)
    return Situation(row, strategy, found, strategy.decision(found))


def case_labels(tables: xarray.Dataset, always: Collection[str], never: Collection[str] = ()) -> dict[str, np.ndarray]:
    """The columns that tell the cases apart, for a table with many rows to a case."""
    wanted = {*always, "name", *varied(tables)} - {*_LONG_TEXTS, *never}
    return {name: column(tables, name) for name in [CASE, *names_of(tables, "parameter")] if name in {CASE, *wanted}}


def describe(tables: xarray.Dataset) -> str:
    """What changes the meaning of the play, for tables and plots to name."""
    facts = []
    if has_parameter(tables, "rake") and (rakes := set(tables["rake"].values.tolist())) != {0}:
        rake, caps = f"{100 * min(rakes):g}% rake", set(tables["rake_cap"].values.tolist())
        if min(caps) < np.inf:
            rake += f" up to {min(caps):g}"
        facts.append(f"with {rake}" if len(rakes) == len(caps) == 1 else "with rakes that differ")
    if has_parameter(tables, "locks") and any(tables["locks"].values):
        facts.append("with locks")
    if "converged" in tables and (short := np.count_nonzero(~tables["converged"].values)):
        facts.append(f"short of the accuracy in {short:,} of {tables.sizes[CASE]:,} cases")
    return f"Solved {', '.join(facts)}" if facts else ""


@contextmanager
def naming_case(tables: xarray.Dataset, index: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if tables.sizes[CASE] == 1:
            raise
        raise InputError(f"case {tables[CASE].values[index]} ({tables['board'].values[index]}): {error}") from None
