"""Tables with columns that name parameters. Where those vary, each row is a query with its own shoe and rules."""

from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cutcard._games.blackjack.compare.their_table import FINEST, MISSING, decimal_in, is_number, precision_of
from cutcard.jobs.spec.job import NAME, Job, Listed, as_column, case_keys, find_parameter
from cutcard.jobs.spec.job_file import complete_case
from cutcard.jobs.spec.named_files import NamedFiles
from cutcard.jobs.tabular.case_table import cases_in, plain_name
from cutcard.jobs.tabular.cells import Cells
from cutcard.jobs.tabular.sheets import Sheet
from cutcard.solver.blackjack.cards import RANKS
from cutcard.solver.blackjack.game import BLACKJACK
from cutcard.solver.blackjack.inputs.card_notation import cards_in
from cutcard.solver.blackjack.inputs.named_columns import action_in, named_columns
from cutcard.solver.core.backends import Backend
from cutcard.solver.core.errors import InputError, naming, show
from cutcard.solver.hand.game import HAND
from cutcard.solver.hand.options import ACTIONS

# What a value may be of. The last is that of the best action.
MEANINGS = (*ACTIONS, "best")
_BEST = len(ACTIONS)
_RANK_HEADINGS = {plain_name(rank) for rank in RANKS}


class Values(NamedTuple):
    """Each field has an entry for each of the user's values."""

    rows: np.ndarray
    meanings: np.ndarray
    values: np.ndarray
    precision: np.ndarray


def parameter_columns(sheet: Sheet) -> dict[int, str]:
    """By place. A column `double` or `surrender` that holds numbers has that action's values."""
    names, named = [*map(plain_name, sheet.header[1])], named_columns(sheet.header[1]).named
    has_shoe = {"hand", "upcard"} <= named.keys() and set(names) >= _RANK_HEADINGS
    return {
        place: name
        for place, name in enumerate(names)
        if (name in case_keys(HAND) and name not in ("hand", "upcard", NAME.name))
        or (has_shoe and name in _RANK_HEADINGS)
        if not (name in ACTIONS and all(text.lower() in MISSING or is_number(text) for text in sheet.column(place)))
    }


def has_queries(sheet: Sheet) -> bool:
    """False for one table of two-card hands, whose conventions can be searched."""
    columns, named = parameter_columns(sheet), named_columns(sheet.header[1]).named
    varying = [name for at, name in columns.items() if len({*sheet.column(at)}) > 1 or name not in case_keys(BLACKJACK)]
    if not {"hand", "upcard"} <= named.keys() or "solved_by" in sheet.header[1]:
        for name in varying:
            raise InputError(
                f"{sheet.place(sheet.header[0])}: the column {name} names a parameter, and differs from row to row. "
                "Give a table for each of its values, or a row for each query, with the columns hand and upcard."
            )
        return False
    has_choices = "best_action" in map(plain_name, sheet.header[1])
    return bool(varying) or has_choices or any(len(cards_in(hand) or ()) > 2 for hand in sheet.column(named["hand"]))


def with_own_parameters(sheet: Sheet, parameters: dict[str, Any]) -> dict[str, Any]:
    """With those that a table's columns give for all its rows."""
    found, cells = dict(parameters), Cells(sheet, ())
    for place, name in parameter_columns(sheet).items():
        if text := "".join(sheet.column(place)[:1]):
            with naming(f"{sheet.source}, column {sheet.header[1][place]}"):
                value = cells.read(parameter := find_parameter(BLACKJACK, name), text)
            if name == "rules" or found.get(name) is None:
                found[name] = f"{found.get(name) or ''} {value}".strip() if name == "rules" else value
            elif parameter.parse(found[name]) != value:
                raise InputError(
                    f"{sheet.source}: the column {name} has {show(text)}, and {show(found[name])} is given too. Keep "
                    "one of them."
                )
    headings = [f"shoe_{rank}" for rank in RANKS]
    if set(headings) <= set(sheet.header[1]):  # An export has the very shoe, which may be a sampled one.
        shoe = find_parameter(BLACKJACK, "shoe")
        counts = [int(float(sheet.column(sheet.header[1].index(heading))[0])) for heading in headings]
        if counts != complete_case(BLACKJACK.name, found)[shoe.name][0].tolist():
            found |= {shoe.name: counts, "remove": None} | (
                {"decks": None} if found.get("strategy") == "optimal" else {}
            )
    return found


def without_parameters(sheet: Sheet) -> Sheet:
    if not (columns := parameter_columns(sheet)) or "solved_by" in sheet.header[1]:
        return sheet
    return sheet.with_columns({place: name for place, name in enumerate(sheet.header[1]) if place not in columns})


def _meaning_of(text: str) -> int | None:
    name = plain_name(text).removesuffix("_ev").removeprefix("ev_")
    if name in (*MEANINGS, "ev", "value"):
        return MEANINGS.index(name) if name in MEANINGS else _BEST
    return "shdpr".index(play) if (play := action_in(text)) else None


class Queries:
    def __init__(self, sheet: Sheet, folder: Path, parameters: dict[str, Any]) -> None:
        named, self._sheet = named_columns(sheet.header[1]).named, sheet
        self._keys = parameter_columns(sheet) | {named[name]: name for name in ("hand", "upcard")}
        self._lines = [line for line, _ in sheet.rows()]
        listed, files = cases_in(sheet.with_columns(self._keys), HAND), NamedFiles(HAND)
        listed = replace(listed, columns=files.in_columns(listed.columns, folder))
        self.job = Job(HAND, HAND.default_outputs, listed, files.in_columns(self._shared(listed, parameters), Path()))
        self.job.check_shorthand()

    def _shared(self, listed: Listed, parameters: dict[str, Any]) -> dict[str, np.ndarray]:
        given = {name: value for name, value in parameters.items() if value not in (None, "")}
        for name in given.keys() & listed.columns.keys():
            raise InputError(
                f"{self._sheet.source}: {name} is a column, and is given beside the file too. Keep one of them."
            )
        keys = {name: find_parameter(HAND, name) for name in given}
        return {name: as_column(keys[name], [keys[name].parse(value)]) for name, value in given.items()}

    def solve(self, backend: Backend) -> np.ndarray:
        """[row, meaning]"""
        found, start, solver = np.empty((self.job.case_count, len(MEANINGS))), 0, HAND.solver(backend)
        for cases in self.job.chunks(check_size=True):
            for rows, results in solver.solve(cases, self.job.outputs):
                found[start + rows, :_BEST] = np.transpose([results[f"{action}_ev"] for action in ACTIONS])
            start += len(cases["hand"])
        found[:, _BEST] = np.fmax.reduce(found[:, :_BEST], axis=1)
        return found

    def _others(self) -> dict[int, str]:
        return {at: plain_name(name) for at, name in enumerate(self._sheet.header[1]) if name and at not in self._keys}

    def _action(self, text: str, row: int) -> int:
        if (meaning := _meaning_of(text)) is None:
            raise InputError(
                f"{self._sheet.place(self._lines[row])}: {show(text)} is no action. Write {', '.join(ACTIONS)}."
            )
        return meaning

    def _action_column(self) -> int | None:
        """That which says what a column of values is of."""
        named = named_columns(self._sheet.header[1]).named
        has_both = {"action", "value"} <= named.keys()
        return named["action"] if has_both and self._others().get(named["action"]) != "best_action" else None

    def values(self) -> Values:
        found: list[tuple[int, int, Decimal, bool]] = []
        actions = None if (place := self._action_column()) is None else self._sheet.column(place)
        for place, name in self._others().items():
            if (meaning := _meaning_of(name)) is not None and place not in self._choice_columns():
                for row, text in enumerate(self._sheet.column(place)):
                    if text.lower() not in MISSING:
                        own = self._action(actions[row], row) if actions and name in ("ev", "value") else meaning
                        number = decimal_in(self._sheet.place(self._lines[row]), text)
                        found.append((row, own, number, text.endswith("%")))
        if not found:
            return Values(*np.zeros((4, 0), int))
        rows, meanings, numbers, in_percent = zip(*found, strict=True)
        scales = np.where(in_percent, 0.01, 1)
        precision = np.maximum(scales * precision_of([*numbers]), FINEST)
        return Values(np.array(rows), np.array(meanings), scales * np.array(numbers, float), precision)

    def _choice_columns(self) -> list[int]:
        return [
            place
            for place, name in self._others().items()
            if name in ("best_action", "best", "action", "play") and place != self._action_column()
            if not any(map(is_number, self._sheet.column(place)))
        ]

    def choices(self) -> list[tuple[int, int]]:
        """Each row that names its best action, and that action."""
        cells = (pair for place in self._choice_columns() for pair in enumerate(self._sheet.column(place)))
        return [(row, self._action(text, row)) for row, text in cells if text.lower() not in (*MISSING, "none")]

    def unread(self) -> list[str]:
        read = {self._action_column(), *self._choice_columns()}
        return [
            self._sheet.header[1][at]
            for at, name in self._others().items()
            if at not in read and _meaning_of(name) is None
        ]

    def label(self, row: int) -> tuple[str, str]:
        """The hand with its place, and the upcard."""
        hand, upcard = (self.job.listed.columns[name][row] for name in ("hand", "upcard"))
        return f"{hand} ({self._sheet.unit} {self._lines[row]})", upcard
