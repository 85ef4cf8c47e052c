"""Reading each case's part of a report: from `poker_report` if that holds the line, or else from the strategy."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import xarray

from cutcard._games.poker.results import naming_case
from cutcard._results.selection import job_of
from cutcard.solver.core.errors import InputError, show
from cutcard.solver.poker.model.cards import parse_cards
from cutcard.solver.poker.model.lines import START, Line, Nodes, NotStoredError, names_a_card
from cutcard.solver.poker.parameters import ALL_FLOPS
from cutcard.solver.poker.results import REPORT, STRATEGY
from cutcard.solver.poker.strategy.lookup import Strategy
from cutcard.solver.poker.strategy.report import report_arrays
from cutcard.storage.layout import CASE
from cutcard.storage.reader import read_groups


class CaseCells(NamedTuple):
    line: str
    player: int
    # Each with its size as a share of the pot.
    actions: dict[str, float]
    # The cards that the line may deal.
    runouts: list[str]
    # The case's board_weight times its board's odds.
    weight: float
    # Columns. A cell is a run-out, a player and a kind of hand that comes here.
    cells: dict[str, np.ndarray]


def cells_by_case(tables: xarray.Dataset, text: str) -> Iterator[CaseCells]:
    _check(tables, text)
    boards, board_weights = tables["board"].values, tables["board_weight"].values
    for index, stored in enumerate(read_groups(tables, REPORT.name)):
        with naming_case(tables, index):
            arrays, line = _with_line(tables, index, stored, parse_cards(boards[index]), text)
        yield _cells(arrays, line, board_weights[index] * arrays["board_odds"][0])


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
    if (arrays := next(read_groups(row, STRATEGY.name))) is None:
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


def _cells(arrays: Mapping[str, np.ndarray], line: Line, weight: float) -> CaseCells:
    nodes, decisions = Nodes(arrays), _decisions(arrays, line)
    own = np.isin(arrays["row_decision"], decisions)
    cells = {name: arrays[name][own] for name in ("chance", "combos", "ev", "equity")}
    cells |= {"player": arrays["row_player"][own], "kind": arrays["row_kind"][own]}
    cells |= {"weight": weight * cells["chance"], "fair_ev": cells["equity"] * nodes.pot(line.node)}
    cells["runout"] = np.searchsorted(decisions, arrays["row_decision"][own])

    # Only the rows of the player who acts have frequencies.
    row_nodes, actions = arrays["decision_node"][arrays["row_decision"]], nodes.sized_labels(line.node)
    counts = nodes.actions[row_nodes] * (nodes.kind[row_nodes] == arrays["row_player"])
    frequency = np.full((own.sum(), len(actions)), np.nan)
    frequency[counts[own] > 0] = arrays["frequency"][own.repeat(counts)].reshape(-1, len(actions))
    cells |= dict(zip(actions, frequency.T, strict=True))
    runouts = arrays["decision_cards"][decisions].astype(str).tolist()
    return CaseCells(nodes.text(line), int(nodes.kind[line.node]), actions, runouts, weight, cells)
