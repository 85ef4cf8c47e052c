"""Strategy charts: a code for each total or pair against each upcard, and what the codes mean under some rules."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from cutcard.solver.blackjack import rules
from cutcard.solver.blackjack.cards import FIRST_CARD, NATURAL, OPENING_OF, RANKS, SECOND_CARD, best_total, hard_total
from cutcard.solver.blackjack.inputs.card_notation import cards_in
from cutcard.solver.core.columns import Columns
from cutcard.solver.core.errors import InputError, show

STAND, HIT, DOUBLE, SPLIT, SURRENDER = range(5)
# The second letter says what to do where the first is not allowed; after P, where doubling after a split is not.
CODES = ("S", "H", "Dh", "Ds", "P", "Ph", "Ps", "Pd", "Rh", "Rs", "Rp")
PAIR_ONLY = np.array(["p" in code.lower() for code in CODES])
ROWS = (
    *(f"hard {total}" for total in range(4, 22)),
    *(f"soft {total}" for total in range(12, 22)),
    *(f"{rank},{rank}" for rank in RANKS),
)
FIRST_PAIR_ROW = ROWS.index("A,A")
_SPELLINGS = {code.lower(): index for index, code in enumerate(CODES)} | {"d": CODES.index("Dh")}
_SECTIONS = {"hard": "hard", "soft": "soft", "pair": "pair", "pairs": "pair", "split": "pair", "splits": "pair"}


def total_row(counts: np.ndarray) -> np.ndarray:
    """For hands as counts of each rank, whether or not they are pairs."""
    best = best_total(counts)
    return np.where(best > hard_total(counts), ROWS.index("soft 12") + best - 12, best - 4)


_CARD = np.eye(10, dtype=int)
OPENING_TOTAL_ROW = total_row(_CARD[FIRST_CARD] + _CARD[SECOND_CARD])
OPENING_ROW = np.where(FIRST_CARD == SECOND_CARD, FIRST_PAIR_ROW + FIRST_CARD, OPENING_TOTAL_ROW)
HITS_OTHERWISE = np.array([code[-1].lower() in "hd" for code in CODES])
_DOUBLES = np.array(["d" in code.lower() for code in CODES])


class Allowed(NamedTuple):
    """What one case's rules allow."""

    double: np.ndarray  # [hand]
    surrender: np.ndarray  # [upcard]
    split: bool
    double_after_split: bool
    split_hit: np.ndarray  # [pair]
    split_double: np.ndarray  # [pair, second card]

    @classmethod
    def under(cls, case: Columns) -> "Allowed":
        splitting = bool(case["max_hands"][0] > 1), bool(case["double_after_split"][0])
        after_split = rules.split_may_hit(case)[0], rules.split_may_double(case)[0]
        return cls(rules.may_double(case)[0], np.logical_or(*rules.surrenders(case))[0], *splitting, *after_split)


def first_actions(codes: np.ndarray, chart: np.ndarray, allowed: Allowed) -> np.ndarray:
    """[hand, upcard], from each hand's code. A pair that may not be split is played as its total in `chart`."""
    names = np.array(CODES)[codes]
    wants_split = np.isin(names, ["P", "Rp"]) | (PAIR_ONLY[codes] & allowed.double_after_split)
    wants_surrender = np.char.startswith(names, "R")
    if not allowed.split:
        codes = np.where(wants_split, chart[OPENING_TOTAL_ROW], codes)
        wants_surrender |= np.char.startswith(np.array(CODES)[codes], "R")
    choices = [
        wants_surrender & allowed.surrender,
        wants_split & allowed.split,
        _DOUBLES[codes] & allowed.double[:, None],
    ]
    actions = np.select(choices, [SURRENDER, SPLIT, DOUBLE], HITS_OTHERWISE[codes].astype(int))
    actions[NATURAL] = STAND
    return actions


def split_actions(codes: np.ndarray, allowed: Allowed) -> np.ndarray:
    """[pair, second card, upcard], from the code of each two-card hand's total."""
    codes = codes[OPENING_OF]
    actions = np.where(_DOUBLES[codes] & allowed.split_double[..., None], DOUBLE, HITS_OTHERWISE[codes])
    return actions * allowed.split_hit[:, None, None]


def packed(chart: np.ndarray) -> str:
    return "".join(f"{code:x}" for code in chart.ravel().tolist())


def unpacked(text: str) -> np.ndarray:
    return np.array([int(digit, 16) for digit in text], np.int8).reshape(len(ROWS), 10)


def header_score(cells: list[str]) -> int:
    return _upcards(cells) is not None


def read_chart(rows: Iterable[tuple[int, list[str]]], place: Callable[[int], str], source: str) -> np.ndarray:
    """[row, upcard]. The rows start at a header of upcards, which may come again for each section."""
    chart, section, upcards = np.full((len(ROWS), 10), -1, np.int8), "hard", None
    for line, cells in rows:
        filled = [cell for cell in cells if cell]
        if (found := _upcards(cells)) is not None or (len(filled) == 1 and filled[0].split()[0].lower() in _SECTIONS):
            upcards, section = found or upcards, _SECTIONS.get(filled[0].split()[0].lower(), section)
            continue
        if upcards is None:
            break
        if min(upcards) and cards_in([*cells, *[""] * 99][min(upcards)]):  # A,7 without quotes
            cells = [*cells[: min(upcards) - 1], ",".join(cells[min(upcards) - 1 :][:2]), *cells[min(upcards) + 1 :]]
        label = cells[min(upcards) - 1]
        try:
            _fill(
                chart,
                _rows_of(label, section),
                label,
                {rank: [*cells, *[""] * 99][column] for column, rank in upcards.items()},
            )
        except InputError as error:
            raise InputError(f"{place(line)}: {error}") from None
    if upcards is None:
        raise InputError(f"{source}: there is no header of upcards. Put 2 ... 9, T and A above the codes.")
    # Strategy cards leave these out.
    for row, codes in (("hard 4", chart[1]), ("hard 21", STAND), ("soft 21", STAND), ("soft 12", HIT)):
        chart[ROWS.index(row)] = np.where(chart[ROWS.index(row)] < 0, codes, chart[ROWS.index(row)])
    if missing := [name for name, row in zip(ROWS[1:], chart[1:], strict=True) if row.min() < 0]:
        raise InputError(
            f"{source}: there is no row for {'; '.join(missing)}. Add each, or a range such as 5-8 or 17+."
        )
    return chart


def _upcards(cells: list[str]) -> dict[int, int] | None:
    """By column, if this row names all ten."""
    ranks = {column: cards[0] for column, cell in enumerate(cells) if len(cards := cards_in(cell) or ()) == 1}
    return ranks if sorted(ranks.values()) == list(range(10)) else None


def _fill(chart: np.ndarray, rows: range, label: str, texts: dict[int, str]) -> None:
    for upcard, text in texts.items():
        cell, code = f"{label} against {RANKS[upcard]}", _SPELLINGS.get(text.lower())
        if code is None:
            raise InputError(f"{cell} is {show(text) if text else 'empty'}. Write one of D, {', '.join(CODES)}.")
        if PAIR_ONLY[code] and rows[0] < FIRST_PAIR_ROW:
            raise InputError(f"{cell} is {text}, and only a pair can be split. Write a pair's label as 8,8.")
        if ((chart[rows, upcard] >= 0) & (chart[rows, upcard] != code)).any():
            raise InputError(f"{cell} is {text}, and an earlier row says otherwise. Keep one of them.")
        chart[rows, upcard] = code


def _rows_of(label: str, section: str) -> range:
    text = " ".join(label.lower().replace("\u2013", "-").split())
    upwards, downwards = r"\+| (or|and) (more|higher|up|over)", r"-| (or|and) (less|lower|under|below)"
    match = re.fullmatch(rf"(>=|≥)?(<=|≤)? ?(.*?)(?:({upwards})|({downwards}))?", text)
    assert match
    up, down, bare = match[1] or match[4], match[2] or match[7], match[3]
    ends = [_one_row(bare, section)]
    if ends[0] is None and len(parts := re.split(r" ?- ?| to ", bare)) == 2:
        ends = [_one_row(parts[0], section)]
        ends.append(_one_row(parts[1], "soft" if ends[0] and ROWS[ends[0]].startswith("soft") else section))
    known = [row for row in ends if row is not None]
    kind = [row for row in range(len(ROWS)) if known and _kind(row) == _kind(known[0])]
    if len(known) < len(ends) or known[-1] not in kind or (kind[0] == FIRST_PAIR_ROW and (up or down or len(ends) > 1)):
        raise InputError(f"{show(label)} is no row of a chart. Write 16, 5-8, 17+, A7, A,7, soft 18 or 8,8.")
    return range(kind[0] if down else min(known), (kind[-1] if up else max(known)) + 1)


def _kind(row: int) -> str:
    return "pair" if row >= FIRST_PAIR_ROW else ROWS[row][:4]


def _one_row(text: str, section: str) -> int | None:
    if match := re.fullmatch(r"(hard|h|soft|s)? ?(\d\d?)", text):
        kind = {"h": "hard", "s": "soft"}[match[1][0]] if match[1] else section
        if (name := f"{kind} {match[2]}") in ROWS:
            return ROWS.index(name)
    cards = cards_in(text.removeprefix("pair ").removeprefix("of ").removesuffix("s")) or ()
    cards *= 2 if len(cards) == 1 and (section == "pair" or text.endswith("s")) else 1
    if len(cards) == 2 and (cards[0] == cards[1] or (0 in cards and "a" in text)):
        return int(OPENING_ROW[OPENING_OF[cards]])
    return None
