"""Reports for one line, across the cases of a file or across the run-outs of one case.

Every figure is a mean over all the ways that play comes to the decision. Within a case, a way counts by its chance.
Across cases, it counts by its weight: that chance times the case's board_weight times the board's odds given the
ranges. Equity realisation is the EV over the equity's share of the pot, for a total as for a row.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas
import xarray

from cutcard._games.poker.report_cells import CaseCells, cells_by_case
from cutcard._games.poker.results import case_labels
from cutcard._results.selection import Results, with_case_axis
from cutcard.solver.poker.model.hand_kinds import HAND_KINDS
from cutcard.solver.poker.model.tree import PLAYERS

MEASURES = ("ev", "equity", "eqr")


@dataclass(frozen=True)
class Report:
    line: str
    # Who acts.
    player: str
    # Each action, and its size as a share of the pot; NaN if that differs from case to case.
    actions: dict[str, float]
    # The report's rows are run-outs, or else cases. Each has a row of labels; the total is numbered after them.
    by_runout: bool
    labels: pandas.DataFrame
    # Those of every case, each with the `row` that it belongs to.
    cells: pandas.DataFrame
    case_weights: list[float]

    @property
    def heading(self) -> str:
        count, after = len(self.labels), f" after {self.line}" if self.line else ""
        over = f", over {count:,} {'run-outs' if self.by_runout else 'cases'}" if count > 1 else ""
        return f"{self.player.upper()} to act{after}{over}"

    def overall(self) -> pandas.DataFrame:
        """Both players' whole ranges side by side, for each row and then in total."""
        rows, numbers = self.by_kind().query("kind == 'all'"), range(len(self.labels) + 1)
        by_player = {player: rows[rows.player == player].set_index("row").reindex(numbers) for player in PLAYERS}
        table = by_player[self.player][["weight", "chance", *self.actions]].fillna({"weight": 0, "chance": 0})
        for player, own in by_player.items():
            table[[f"{measure}_{player}" for measure in MEASURES]] = own[list(MEASURES)]
        return table.reset_index(names="row")

    def by_kind(self) -> pandas.DataFrame:
        """For each row and then in total, by player and kind of hand."""
        return pandas.concat([self._summed(self.cells, "chance"), self.totals()], ignore_index=True)

    def totals(self) -> pandas.DataFrame:
        """By player and kind of hand."""
        cells = self.cells.assign(row=len(self.labels))
        if len(self.case_weights) == 1:
            return self._summed(cells, "chance")
        totals = self._summed(cells, "weight")
        return totals.assign(chance=totals.weight / sum(self.case_weights))

    def labelled(self, table: pandas.DataFrame) -> pandas.DataFrame:
        """With the labels in place of `row`. The first column is text, so that it can say "total"."""
        first, figures = self.labels.columns[0], table.drop(columns="row").reset_index(drop=True)
        labels = self.labels.reindex(table.row).reset_index(drop=True)
        labels[first] = np.array([*map(str, self.labels[first]), "total"], object)[table.row]
        # A column of the user's own may have any name.
        return labels.rename(columns={name: f"{name}_of_case" for name in figures}).join(figures)

    def _summed(self, cells: pandas.DataFrame, by: str) -> pandas.DataFrame:
        """The means over the cells of each row, player and kind, weighted by the column `by`."""
        keys, averaged = [cells.row, cells.player, cells.kind], cells[[*self.actions, "ev", "equity", "fair_ev"]]
        table = cells[["weight", "chance"]].groupby(keys).sum()
        # The kind "all" comes first. A kind that a decision lacks has no combos there, and that counts in their mean.
        all_in_cell = cells[by].where(cells.kind == 0).ffill()
        all_in_row = table[by].groupby(["row", "player"]).transform("first")
        table["share"] = table[by] / all_in_row
        table["combos"] = (cells.combos * all_in_cell).groupby(keys).sum() / all_in_row
        sums, weights = (each.mul(cells[by], axis=0).groupby(keys).sum() for each in (averaged, averaged.notna()))
        table = table.join(sums / weights).reset_index()
        fair_ev = table.pop("fair_ev")
        names = {"player": np.array(PLAYERS)[table.player], "kind": np.array(HAND_KINDS)[table.kind]}
        return table.assign(eqr=table.ev / fair_ev.where(fair_ev > 0), **names)


def poker_report(results: Results, line: str = "", *, by_kind: bool = False) -> pandas.DataFrame:
    """How the decision after `line` is played, and what it is worth to each player.

    A row is a case; or, for one case and a line with "any" for a card, a run-out. The last has the weighted totals.
    With `by_kind`, each of those has a row for each player and kind of hand.
    """
    report = report_of(with_case_axis(results), line)
    return report.labelled(report.by_kind() if by_kind else report.overall())


def report_frames(tables: xarray.Dataset, line: str = "") -> Iterator[pandas.DataFrame]:
    yield poker_report(tables, line)


def kind_frames(tables: xarray.Dataset, line: str = "") -> Iterator[pandas.DataFrame]:
    yield poker_report(tables, line, by_kind=True)


def report_of(tables: xarray.Dataset, line: str) -> Report:
    cases = list(cells_by_case(tables, line))
    first, actions = cases[0], _all_actions(cases)
    by_runout = len(cases) == 1 and len(first.runouts) > 1
    columns = []
    for number, case in enumerate(cases):
        # An action that a case lacks is never taken there.
        lacking = dict.fromkeys(actions, np.where(case.cells["player"] == case.player, 0, np.nan))
        row = case.cells["runout"] if by_runout else np.full(len(case.cells["runout"]), number)
        columns.append(lacking | case.cells | {"row": row})
    return Report(
        first.line if all(case.line == first.line for case in cases) else line,
        PLAYERS[first.player],
        actions,
        by_runout,
        pandas.DataFrame({"cards": first.runouts} if by_runout else case_labels(tables, ["board"])),
        pandas.DataFrame({name: np.concatenate([each[name] for each in columns]) for name in columns[0]}),
        [case.weight for case in cases],
    )


def _all_actions(cases: list[CaseCells]) -> dict[str, float]:
    sizes: dict[str, list[float]] = {}
    for case in cases:
        for action, size in case.actions.items():
            sizes.setdefault(action, []).append(size)
    order = sorted(sizes, key=lambda action: (action != "fold", action == "allin", min(sizes[action])))
    return {action: sizes[action][0] if np.ptp(sizes[action]) < 1e-9 else np.nan for action in order}
