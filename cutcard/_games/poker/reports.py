"""Reports for one line, across the cases of a file or across the run-outs of one case.

Every figure is a mean over all the ways that play comes to the decision. Within a case, a way counts by its chance.
Across cases, it counts by its weight: that chance times the case's board_weight times the board's odds given the
ranges. Equity realisation is the EV over the equity's share of the pot, for a total as for a row.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas
import xarray

from cutcard._games.poker.results import case_labels, naming_case
from cutcard._results.one_case import each_case
from cutcard._results.selection import Results, job_of, with_case_axis
from cutcard.solver.core.errors import InputError, show
from cutcard.solver.poker.model.cards import parse_cards
from cutcard.solver.poker.model.hand_kinds import HAND_KINDS
from cutcard.solver.poker.model.lines import ANY, START, Line, Nodes, NotStoredError, names_a_card
from cutcard.solver.poker.model.tree import PLAYERS
from cutcard.solver.poker.parameters import ALL_FLOPS
from cutcard.solver.poker.results import REPORT, STRATEGY
from cutcard.solver.poker.strategy.lookup import Strategy
from cutcard.solver.poker.strategy.report import report_arrays
from cutcard.storage.layout import CASE

TOTAL = "total"
MEASURES = ("ev", "equity", "eqr")


class Report(NamedTuple):
    # A row for each case, run-out, player and kind of hand that comes here.
    cells: pandas.DataFrame
    # A row for each of the report's own rows: what tells it from the others. The cells' `row` is its number.
    labels: pandas.DataFrame
    # For each case: its board_weight times its board's odds.
    case_weights: np.ndarray
    line: str
    player: str
    # Each action, and its size as a share of the pot; NaN if that differs from case to case.
    actions: dict[str, float]

    def overall(self) -> pandas.DataFrame:
        """Both players' whole ranges side by side, for each row and then in total."""
        rows = self.by_kind().query("kind == 'all'")
        places = [*range(len(self.labels)), len(self.labels)]
        by_player = {player: rows[rows.player == player].set_index("row").reindex(places) for player in PLAYERS}
        table = by_player[self.player][["weight", "chance", *self.actions]].fillna({"weight": 0, "chance": 0})
        for player, own in by_player.items():
            table[[f"{measure}_{player}" for measure in MEASURES]] = own[list(MEASURES)]
        return table.reset_index()

    def by_kind(self) -> pandas.DataFrame:
        """For each row and then in total, by player and kind of hand."""
        several = len(self.case_weights) > 1
        total = self._summed(self.cells.assign(row=len(self.labels)), "weight" if several else "chance")
        if several:
            total["chance"] = total.weight / (self.case_weights.sum() or np.nan)
        table = pandas.concat([self._summed(self.cells, "chance"), total], ignore_index=True)
        return table.assign(kind=np.array(HAND_KINDS)[table.kind])

    def labelled(self, table: pandas.DataFrame) -> pandas.DataFrame:
        """With the labels in place of `row`. The first column is text, so that it can say `total`."""
        first = self.labels.columns[0]
        labels = self.labels.reindex(table.row).reset_index(drop=True)
        labels[first] = np.array([*map(str, self.labels[first]), TOTAL], object)[table.row]
        return pandas.concat([labels, table.drop(columns="row").reset_index(drop=True)], axis=1)

    def _summed(self, cells: pandas.DataFrame, by: str) -> pandas.DataFrame:
        """The means over the cells of each row, player and kind, weighted by the column `by`."""
        keys, averaged = [cells.row, cells.player, cells.kind], [*self.actions, "ev", "equity", "fair_ev"]
        table = cells[["weight", "chance"]].groupby(keys).sum()
        # A kind that a decision lacks has no combos there, so combos are a mean over whole decisions.
        whole = cells[by].where(cells.kind == 0).ffill()
        all_hands = table[by].groupby(["row", "player"], sort=False).transform("first")
        table["share"] = table[by] / all_hands
        table["combos"] = (cells.combos * whole).groupby(keys).sum() / all_hands
        sums, weights = (
            each.mul(cells[by], axis=0).groupby(keys).sum() for each in (cells[averaged], cells[averaged].notna())
        )
        table[averaged] = sums / weights
        fair_ev = table.pop("fair_ev")
        table["eqr"] = table.ev / fair_ev.where(fair_ev > 0)
        return table.reset_index()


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


def report_of(tables: xarray.Dataset, text: str) -> Report:
    _check(tables, text)
    boards, board_weights = tables["board"].values, tables["board_weight"].values
    parts, case_weights, texts, players, shares = [], [], set(), set(), dict[str, list[float]]()
    for index, stored in enumerate(each_case(tables, REPORT.name)):
        with naming_case(tables, index):
            arrays, line = _with_line(tables, index, stored, parse_cards(boards[index]), text)
        nodes = Nodes(arrays)
        case_weights.append(board_weights[index] * arrays["board_odds"][0])
        parts.append(_cells(arrays, nodes, line, case_weights[-1]) | {"row": index})
        texts.add(nodes.text(line))
        players.add(PLAYERS[nodes.kind[line.node]])
        for label, share in zip(nodes.labels(line.node), nodes.shares(line.node), strict=True):
            shares.setdefault(label, []).append(share)
    order = sorted(shares, key=lambda label: (label != "fold", label == "allin", min(shares[label])))
    actions = {label: shares[label][0] if np.ptp(shares[label]) < 1e-9 else np.nan for label in order}
    cells = pandas.concat(map(pandas.DataFrame, parts), ignore_index=True).reindex(
        columns=[*dict.fromkeys([*parts[0], *actions])]
    )
    player = players.pop()
    # An action that a case lacks is never taken there.
    cells.loc[cells.player == PLAYERS.index(player), list(actions)] = cells[list(actions)].fillna(0)
    cells["player"] = np.array(PLAYERS)[cells.player]
    labels = pandas.DataFrame(case_labels(tables))
    if len(parts) == 1 and ANY in line.cards:
        labels = pandas.DataFrame({"cards": arrays["decision_cards"][_decisions(arrays, line)].astype(str)})
        cells["row"] = cells.runout
    return Report(cells, labels, np.array(case_weights), texts.pop() if len(texts) == 1 else text, player, actions)


def _check(tables: xarray.Dataset, text: str) -> None:
    if tables.attrs["game"] != "poker" or not tables.sizes[CASE]:
        raise InputError("a poker report needs at least one case of poker. Give some.")
    job = job_of(tables)
    boards = str([part.get("board") for part in (job.get("sweep", {}), *job.get("case", ()))])
    if tables.sizes[CASE] > 1 and ALL_FLOPS in boards.lower().replace(" ", "_") and names_a_card(str(text)):
        raise InputError(f"each of {ALL_FLOPS} stands for its swaps of suits too. Write any for the line's card.")


def _with_line(
    tables: xarray.Dataset, index: int, stored: Mapping[str, np.ndarray] | None, board: tuple[int, ...], text: str
) -> tuple[Mapping[str, np.ndarray], Line]:
    """One case's report, which holds the line: the stored one, or else one made from the strategy."""
    if stored:
        try:
            line = Nodes(stored).find(text, board, any_card=True)
            if len(_decisions(stored, line)) == len(line.spelled_out(board)):
                return stored, line
        except NotStoredError:
            pass
    row = tables.isel({CASE: index})
    if (arrays := next(each_case(row, STRATEGY.name))) is None:
        if not stored:
            raise InputError(f'these results have no report. Solve again with "{REPORT.name}" among the outputs.')
        held = row["report_lines"].item() or "the decisions of the first street"
        raise InputError(f"the report holds only {held}. Solve again with {show(text or START)} in report_lines.")
    strategy = Strategy(row["board"].item(), arrays)
    line = strategy.nodes.find(text, board, any_card=True)
    return report_arrays(strategy, (row["oop_range"].item(), row["ip_range"].item()), [line]), line


def _decisions(arrays: Mapping[str, np.ndarray], line: Line) -> list[int]:
    at_node = np.flatnonzero(arrays["decision_node"] == line.node).tolist()
    return [each for each in at_node if line.fits(parse_cards(arrays["decision_cards"][each].decode()))]


def _cells(arrays: Mapping[str, np.ndarray], nodes: Nodes, line: Line, case_weight: float) -> dict[str, object]:
    node_of_row = arrays["decision_node"][arrays["row_decision"]]
    entries = nodes.actions[node_of_row] * (nodes.kind[node_of_row] == arrays["row_player"])
    decisions = _decisions(arrays, line)
    own = np.isin(arrays["row_decision"], decisions)
    cells = {name: arrays[name][own] for name in ("chance", "combos", "ev", "equity")}
    cells |= {"player": arrays["row_player"][own], "kind": arrays["row_kind"][own]}
    cells |= {"weight": case_weight * cells["chance"], "fair_ev": cells["equity"] * nodes.pot(line.node)}
    cells["runout"] = np.searchsorted(decisions, arrays["row_decision"][own])
    first_entries = (np.cumsum(entries) - entries)[own]
    for action, label in enumerate(nodes.labels(line.node)):
        cells[label] = np.where(entries[own], arrays["frequency"].take(first_entries + action, mode="clip"), np.nan)
    return dict(cells)
