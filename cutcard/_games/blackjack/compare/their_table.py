"""Reading someone's table of values: a grid, or rows of hand, upcard, action and value."""

import re
from collections import Counter
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cutcard.jobs.tabular.sheets import Row, Sheet, open_sheet
from cutcard.solver.blackjack.cards import OPENING_OF, PAIRS
from cutcard.solver.blackjack.inputs.card_notation import cards_in
from cutcard.solver.blackjack.results import ACTIONS
from cutcard.solver.core.errors import InputError, show

SPLIT = ACTIONS.index("split")
_ACTION_WORDS = {word: index for index, name in enumerate(ACTIONS) for word in (name, f"{name}_ev", "shdpr"[index])}
_ACTION_WORDS |= {"double_down": 2, "dbl": 2, "sp": SPLIT}
_COLUMNS = {
    "hand": ("hand", "pair", "player", "player_hand", "cards"),
    "upcard": ("upcard", "up_card", "up", "dealer", "dealer_upcard", "dealer_card"),
    "action": ("action", "play", "decision"),
    "value": ("value", "ev", "expectation", "expected_value", "split_ev", "ev_%", "ev_(%)"),
}
_MISSING = ("", "-", "--", "n/a", "na", "nan", "x", "?")
_FINEST = 1e-12


class Reading(NamedTuple):
    """One way to understand the table. Arrays have an entry for each cell."""

    # What was assumed, in words.
    assumed: tuple[str, ...]
    actions: np.ndarray
    hands: np.ndarray
    upcards: np.ndarray
    values: np.ndarray
    # One unit of the last printed digit.
    precision: np.ndarray


_Cell = tuple[int, int, int, str, int]  # action, hand, upcard, text, row


def readings(path: Path) -> list[Reading]:
    """More than one where the table does not say which way round it is, or whether it is in percent."""
    sheet = open_sheet(path, _header_score)
    rows = [(line, _spread(cells)) for line, cells in (sheet.header, *sheet.rows())]
    header = [_word(cell) for cell in rows[0][1]]
    named = {key: index for key, words in _COLUMNS.items() for index, cell in enumerate(header) if cell in words}
    if named.keys() >= {"hand", "upcard", "value"}:
        layouts = {"": _listed(sheet, rows[1:], named)}
    elif len(header) == 4 and header[2] in _ACTION_WORDS:
        layouts = {"": _listed(sheet, rows, dict(zip(_COLUMNS, range(4), strict=True)))}
    else:
        layouts = _grids(sheet, rows)
    return [reading for assumed, cells in layouts.items() for reading in _scaled(sheet, assumed, cells)]


def _word(cell: str) -> str:
    return "_".join(cell.lower().split())


def _spread(cells: list[str]) -> list[str]:
    """A table pasted from a forum has only spaces between its cells."""
    return cells[0].split() if len(cells) == 1 else cells


def _header_score(cells: list[str]) -> int:
    cells = _spread(cells)
    named = sum(_word(cell) in words for cell in cells for words in _COLUMNS.values())
    # With a decimal comma, a value such as 6,45 reads as cards too, but hardly ever as a pair.
    labels = [cards_in(cell) or () for cell in cells[1:] if cell and cell[0] != "-"]
    is_header = len(labels) == sum(map(bool, cells[1:])) and all(len(set(cards)) == 1 for cards in labels)
    return 20 * named if named > 2 else len(set(labels)) * is_header


def _hand(sheet: Sheet, line: int, text: str, splits: bool) -> int:
    cards = cards_in(text) or ()
    if splits and len(cards) == 1:
        cards *= 2
    if len(cards) != 2 or (splits and cards[0] != cards[1]):
        wanted = "a pair, such as 8,8 or AA" if splits else "a hand of two cards, such as T,6"
        raise InputError(f"{sheet.place(line)}: {show(text)} is not {wanted}. If it became a date, write it as 88.")
    return int(OPENING_OF[cards])


def _upcard(sheet: Sheet, line: int, text: str) -> int:
    if len(cards := cards_in(text) or ()) != 1:
        raise InputError(f"{sheet.place(line)}: {show(text)} is not an upcard. Write A, 2 ... 9, or T.")
    return cards[0]


def _joined(cells: list[str], width: int, at: int) -> list[str]:
    """8,8 without quotes has fallen into two cells."""
    if len(cells) == width + 1 and len(cards_in(",".join(cells[at : at + 2])) or ()) == 2:
        return [*cells[:at], ",".join(cells[at : at + 2]), *cells[at + 2 :]]
    return cells


def _listed(sheet: Sheet, rows: list[Row], named: dict[str, int]) -> list[_Cell]:
    found, width = [], len(_spread(sheet.header[1]))
    for line, cells in rows:
        cells = [*_joined(cells, width, named["hand"]), *[""] * width]
        if any(cells[width:]):
            raise InputError(f"{sheet.place(line)}: there are more cells than the header has. Check the commas.")
        action = _ACTION_WORDS.get(_word(cells[named["action"]])) if "action" in named else SPLIT
        if action is None:
            raise InputError(
                f"{sheet.place(line)}: {show(cells[named['action']])} is no action. Write {', '.join(ACTIONS)}."
            )
        hand, upcard = (
            _hand(sheet, line, cells[named["hand"]], action == SPLIT),
            _upcard(sheet, line, cells[named["upcard"]]),
        )
        found.append((action, hand, upcard, cells[named["value"]], line))
    return found


def _grids(sheet: Sheet, rows: list[Row]) -> dict[str, list[_Cell]]:
    (top, header), *body = rows
    if len(rows) == 10 and not _header_score(header) and all(len(cells) == 10 for _, cells in rows):
        return {
            f"{side} down the side, aces {'last' if shift else 'first'}": [
                (
                    SPLIT,
                    PAIRS[(cell[turn] + shift) % 10],
                    (cell[1 - turn] + shift) % 10,
                    rows[cell[0]][1][cell[1]],
                    rows[cell[0]][0],
                )
                for cell in np.ndindex(10, 10)
            ]
            for turn, side in enumerate(("pairs", "upcards"))
            for shift in (0, 1)
        }
    first = next((index for index, cell in enumerate(header) if cards_in(cell)), None)
    if first is None or not body:
        raise InputError(
            f"{sheet.source}: no table is found. Give a grid of split values with pairs on one side and upcards on "
            "the other, or the columns hand, upcard, action and value."
        )
    labels, margin = [cell for cell in header[first:] if cell], max(first - 1, 0)
    if len(labels) % 2 == 0 and labels[::2] == labels[1::2]:  # 8,8 without quotes
        labels = [f"{label},{label}" for label in labels[::2]]
    cells = []
    for line, row in body:
        side, *values = _joined(row[margin:], len(labels) + 1, 0)
        if any(values[len(labels) :]):
            raise InputError(
                f"{sheet.place(line)}: there are {len(values)} values for {len(labels)} columns. Give one each."
            )
        cells += [(((line, side), (top, label)), text) for label, text in zip(labels, values, strict=False)]
    has_pairs = [any(len(cards_in(where[turn][1]) or ()) > 1 for where, _ in cells) for turn in (0, 1)]
    return {
        "" if any(has_pairs) else f"{side} down the side": [
            (SPLIT, _hand(sheet, *where[turn], splits=True), _upcard(sheet, *where[1 - turn]), text, where[0][0])
            for where, text in cells
        ]
        for turn, side in enumerate(("pairs", "upcards"))
        if has_pairs[turn] or not any(has_pairs)
    }


def _scaled(sheet: Sheet, assumed: str, cells: list[_Cell]) -> list[Reading]:
    cells = [cell for cell in cells if cell[3].lower() not in _MISSING]
    if not cells:
        raise InputError(f"{sheet.source}: the table has no values. Fill in at least one.")
    numbers = [_decimal(sheet, line, text) for *_, text, line in cells]
    actions, hands, upcards = np.array([cell[:3] for cell in cells]).T
    values, precision = np.array(numbers, float), _precision(numbers)
    in_percent = np.array([cell[3].endswith("%") for cell in cells])
    scales = (
        {"": np.where(in_percent, 0.01, 1)} if in_percent.any() else {"": np.ones(1), "in percent": np.full(1, 0.01)}
    )
    return [
        Reading(
            tuple(filter(None, (assumed, words))),
            actions,
            hands,
            upcards,
            values * scale,
            np.maximum(precision * scale, _FINEST),
        )
        for words, scale in scales.items()
    ]


def _decimal(sheet: Sheet, line: int, text: str) -> Decimal:
    plain = text.replace("\u2212", "-").replace(",", ".").removesuffix("%").strip()
    if not re.fullmatch(r"[+-]?(\d{1,4}\.?\d*|\.\d+)(e[+-]?0*\d\d?)?", plain, re.IGNORECASE | re.ASCII):
        raise InputError(f"{sheet.place(line)}: {show(text)} is not a value. Write a number, or leave the cell empty.")
    return Decimal(plain)


def _precision(numbers: list[Decimal]) -> np.ndarray:
    """Zeros at the end may have been trimmed, so the table as a whole says how many decimals or digits it prints."""
    decimals = [-int(number.as_tuple().exponent) for number in numbers]
    usual, count = Counter(decimals).most_common(1)[0]
    digits = max(len(number.as_tuple().digits) for number in numbers)
    most = usual if count > 0.6 * len(numbers) else max(decimals)
    return np.array([10.0 ** -min(most, digits - 1 - number.adjusted() if number else most) for number in numbers])
