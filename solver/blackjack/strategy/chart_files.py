"""Reading a user's chart."""

import re
from collections.abc import Callable, Iterable

import numpy as np

from cutcard.solver.blackjack.cards import OPENING_OF, RANKS
from cutcard.solver.blackjack.inputs.card_notation import cards_in
from cutcard.solver.blackjack.strategy.charts import (
    CODES,
    FIRST_PAIR_ROW,
    HIT,
    MOST_CARDS,
    OPENING_ROW,
    PAIR_ONLY,
    ROWS,
    SECTIONS,
    STAND,
    TIMES_DOUBLED,
    Section,
    empty_chart,
    first_row,
)
from cutcard.solver.core.errors import InputError, show

_SPELLINGS = {code.lower(): index for index, code in enumerate(CODES)} | {"d": CODES.index("Dh")}
_KINDS = {"hard": "hard", "soft": "soft", "pair": "pair", "pairs": "pair", "split": "pair", "splits": "pair"}
_SECTION_WORDS = re.compile(
    r"\b(?P<cards>\d+)\+?[ -](or more )?cards?( or more)?\b"
    r"|\b(?P<free>free bet)\b"
    r"|\b(?P<doubled>doubled( twice| three times)?)\b"
)


def header_score(cells: list[str]) -> int:
    return _upcards(cells) is not None


def read_chart(rows: Iterable[tuple[int, list[str]]], place: Callable[[int], str], source: str) -> np.ndarray:
    """[row, upcard]. The rows start at a header of upcards, which may come again for each section."""
    chart, kind, title, upcards = empty_chart(), "hard", "", None
    for line, cells in rows:
        filled = [cell for cell in cells if cell]
        first_word = filled[0].split()[0].lower().rstrip(",") if filled else ""
        if (found := _upcards(cells)) is not None or (len(filled) == 1 and first_word in _KINDS):
            upcards = found or upcards
            if first_word in _KINDS:
                kind, title = _KINDS[first_word], " ".join(filled).lower()
            continue
        if upcards is None:
            break
        if min(upcards) and cards_in([*cells, *[""] * 99][min(upcards)]):  # A,7 without quotes
            cells = [*cells[: min(upcards) - 1], ",".join(cells[min(upcards) - 1 :][:2]), *cells[min(upcards) + 1 :]]
        label = cells[min(upcards) - 1]
        try:
            texts = {rank: [*cells, *[""] * 99][column] for column, rank in upcards.items()}
            _fill(chart, _rows_of(label, kind), _section_of(title), label, texts)
        except InputError as error:
            raise InputError(f"{place(line)}: {error}") from None
    if upcards is None:
        raise InputError(f"{source}: there is no header of upcards. Put 2 ... 9, T and A above the codes.")
    # Strategy cards leave these out.
    for row, codes in (("hard 4", chart[1]), ("hard 21", STAND), ("soft 21", STAND), ("soft 12", HIT)):
        chart[ROWS.index(row)] = np.where(chart[ROWS.index(row)] < 0, codes, chart[ROWS.index(row)])
    if missing := [name for name, row in zip(ROWS[1:], chart[1 : len(ROWS)], strict=True) if row.min() < 0]:
        raise InputError(
            f"{source}: there is no row for {'; '.join(missing)}. Add each, or a range such as 5-8 or 17+."
        )
    return chart


def _upcards(cells: list[str]) -> dict[int, int] | None:
    """By column, if this row names all ten."""
    ranks = {column: cards[0] for column, cell in enumerate(cells) if len(cards := cards_in(cell) or ()) == 1}
    return ranks if sorted(ranks.values()) == list(range(10)) else None


def _section_of(title: str) -> Section:
    words = {name: word for match in _SECTION_WORDS.finditer(title) for name, word in match.groupdict().items() if word}
    doubles = TIMES_DOUBLED.index(words.get("doubled", ""))
    if (section := Section("free" in words, int(words.get("cards", "2")[:9]), doubles)) not in SECTIONS:
        raise InputError(
            f"the title above this row names no section of a chart. After hard or soft, write 2 to {MOST_CARDS} cards, "
            f"free bet, both of those, or one of: {', '.join(TIMES_DOUBLED[1:])}."
        )
    return section


def _fill(chart: np.ndarray, rows: range, section: Section, label: str, texts: dict[int, str]) -> None:
    if first_row(section) and rows[0] >= FIRST_PAIR_ROW:
        raise InputError(f"{label} is a pair, and this section has only totals. Put it under a title such as pairs.")
    chart = chart[first_row(section) :]
    # After a double there is no hit to fall back on.
    spellings = _SPELLINGS | ({"d": CODES.index("Ds"), "r": CODES.index("Rs")} if section.doubles else {})
    for upcard, text in texts.items():
        cell, code = f"{label} against {RANKS[upcard]}", spellings.get(text.lower())
        if section.doubles and code == HIT:
            raise InputError(f"{cell} is {text}, and a doubled hand cannot hit. Write S, D to redouble or R to rescue.")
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
