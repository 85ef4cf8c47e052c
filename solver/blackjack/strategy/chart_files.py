"""Reading a user's chart."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from cutcard.solver.blackjack.cards import PAIRS, RANKS
from cutcard.solver.blackjack.inputs.blocks import Block, Cell, blocks_in
from cutcard.solver.blackjack.inputs.hand_labels import rows_of
from cutcard.solver.blackjack.inputs.vocabulary import kind_in, play_in, upcard_in
from cutcard.solver.blackjack.strategy.charts import (
    CODES,
    FIRST_PAIR_ROW,
    MOST_CARDS,
    OPENING_TOTAL_ROW,
    ROWS,
    SECTIONS,
    TIMES_DOUBLED,
    Section,
    empty_chart,
    first_row,
)
from cutcard.solver.core.errors import InputError, caution, show
from cutcard.solver.core.tables import Table

_SECTION_WORDS = re.compile(
    r"\b(?P<cards>\d+)\+?[ -](or more )?cards?( or more)?\b"
    r"|\b(?P<free>free bet)\b"
    r"|\b(?P<doubled>doubled( twice| three times)?)\b"
)
_PLAY_IN_PROSE = re.compile(r"(surrender|split|double|stand|hit):? [^;]*\d.* (vs?\.?|against) ", re.IGNORECASE)
_CODE_OF = {code.lower(): index for index, code in enumerate(CODES)}
# These say what to do only together with another row, or with an assumption.
_PARTIAL = ("r", "n", "yn")
# Rows that strategy cards leave out: the first and last, and their play.
_OBVIOUS = (
    ("hard 4", "hard 8", "h"),
    ("hard 17", "hard 21", "s"),
    ("soft 12", "soft 12", "h"),
    ("soft 19", "soft 21", "s"),
)
_NEVER_SPLIT = ("5,5", "T,T")
TO_GET_A_CHART = "Solve with the strategy total, or write the best chart for the shoe with --save-chart."
_SELDOM_LISTED = ("hard 4", "hard 21", "soft 12", "soft 21")


class _Plays(NamedTuple):
    """As `play_in` gives them, by [row, upcard]."""

    given: np.ndarray
    # From a section of its own, which says only whether to surrender.
    surrenders: np.ndarray


def read_chart(table: Table) -> np.ndarray:
    """[row, upcard]. What had to be assumed becomes a warning."""
    if not (blocks := blocks_in(table, lambda text: bool(play_in(text)))):
        raise InputError(
            f"{table.source}: there is no header of upcards, so the order of the columns is not known. "
            "Put 2 ... 9, T and A above the codes."
        )
    plays = _Plays(np.full(empty_chart().shape, "", "U2"), np.full((len(ROWS), 10), "", "U2"))
    title = "hard"
    for block in blocks:
        title = next((each.lower() for each in block.titles[::-1] if kind_in(each)), title)
        for cell in block.cells if kind_in(title) == "surrender" else _filled_across(block.cells):
            try:
                _enter(plays, _upright(block, cell), cell.kind or title)
            except InputError as error:
                raise InputError(f"{table.place(cell.line)}: {error}") from None
    _check_splits(plays.given, table.source)
    # A whole chart may stand under a title such as `Late surrender`.
    main = plays.given[: len(ROWS)]
    np.copyto(main, plays.surrenders, where=(main == "") & (main != "").any(axis=1, keepdims=True))
    assumed = _fill_obvious_rows(plays.given)
    _check_complete(plays.given, table.source)
    assumed += _complete_plays(plays)
    for line, cells in table.all_rows():
        if _PLAY_IN_PROSE.match(text := " ".join(cells).strip()):
            caution(f"{table.place(line)}: {show(text)} is prose, and is not played. Put it in the grid.")
    if assumed:
        caution(f"{table.source}: it is assumed that {'; and that '.join(assumed)}. Write those out to be sure.")
    return np.array([[_CODE_OF.get(play, -1) for play in row] for row in plays.given.tolist()], np.int8)


def _filled_across(cells: list[Cell]) -> Iterator[Cell]:
    """A play that is alone at the start of a row, as from merged cells, is for every upcard.

    A row that was cut short must not pass for that, so the play must be a word, or be for a range of totals.
    """
    for _, row in groupby(cells, lambda cell: cell.line):
        first, *rest = row
        is_merged = not any(cell.text for cell in rest) and (
            len(first.text) > 2 or len(rows_of(first.side, "hard") or ()) > 1
        )
        yield from (cell._replace(text=first.text) if is_merged else cell for cell in (first, *rest))


def _upright(block: Block, cell: Cell) -> Cell:
    """A grid of pairs may have them along the top."""
    is_turned = block.is_grid and upcard_in(cell.top) is None and upcard_in(cell.side) is not None
    return cell._replace(side=cell.top, top=cell.side) if is_turned else cell


def _section_of(text: str) -> Section:
    words = {name: word for match in _SECTION_WORDS.finditer(text) for name, word in match.groupdict().items() if word}
    doubles = TIMES_DOUBLED.index(words.get("doubled", ""))
    if (section := Section("free" in words, int(words.get("cards", "2")[:9]), doubles)) not in SECTIONS:
        raise InputError(
            f"the title above this row names no section of a chart. After hard or soft, write 2 to {MOST_CARDS} cards, "
            f"free bet, both of those, or one of: {', '.join(TIMES_DOUBLED[1:])}."
        )
    return section


def _enter(plays: _Plays, cell: Cell, title: str) -> None:
    kind, section = kind_in(title), _section_of(f"{title} {cell.side.lower()}")
    label = _SECTION_WORDS.sub("", cell.side.lower()).strip(", ")
    if (rows := rows_of(label, "hard" if kind == "surrender" else kind)) is None:
        raise InputError(f"{show(cell.side)} is no row of a chart. Write 16, 5-8, 17+, A7, A,7, soft 18 or 8,8.")
    if (upcard := upcard_in(cell.top)) is None:
        raise InputError(f"{show(cell.top)} is not an upcard. Write A, 2 ... 9, or T.")
    if not rows:
        return
    name, play, is_pair = f"{cell.side} against {cell.top}", play_in(cell.text), rows[0] >= FIRST_PAIR_ROW
    if kind == "surrender" and (play[:1] in ("r", "y", "n") or cell.text in ("", "-")):
        plays.surrenders[rows, upcard] = {"r": play, "y": "r"}.get(play[:1], "")
        return
    # After a double there is no hit to fall back on.
    play = ({"d": "ds", "r": "rs"} if section.doubles else {"d": "dh", "y": "p"}).get(play, play)
    if cell.text == "none":
        raise InputError(f"this is exported from a strategy that has no chart. {TO_GET_A_CHART}")
    if play not in (*_CODE_OF, *_PARTIAL):
        raise InputError(f"{name} is {show(cell.text) if cell.text else 'empty'}. Write one of D, {', '.join(CODES)}.")
    if re.search("[pn]", play) and not is_pair:
        raise InputError(f"{name} is {cell.text}, and only a pair can be split. Write a pair's label as 8,8.")
    if section.doubles and play == "h":
        raise InputError(
            f"{name} is {cell.text}, and a doubled hand cannot hit. Write S, D to redouble or R to rescue."
        )
    if first_row(section) and is_pair:
        raise InputError(
            f"{cell.side} is a pair, and this section has only totals. Put it under a title such as pairs."
        )
    own = plays.given[first_row(section) :]
    if not np.isin(own[rows, upcard], ("", play)).all():
        fix = "Keep one of them, or title each section hard, soft or pairs."
        raise InputError(f"{name} is {cell.text}, and an earlier row or column says otherwise. {fix}")
    own[rows, upcard] = play


def _check_splits(given: np.ndarray, source: str) -> None:
    if {"n", "s"} <= (plays := set(given[FIRST_PAIR_ROW : len(ROWS)].flat)) and plays.isdisjoint(("p", "yn")):
        raise InputError(f"{source}: the pairs have S and N, so S may mean split or stand. Write P or Y for a split.")


def _fill_obvious_rows(given: np.ndarray) -> list[str]:
    if not any(given[0]):
        given[0] = given[1]
    filled = []
    for first, last, play in (*_OBVIOUS, *((pair, pair, "n") for pair in _NEVER_SPLIT)):
        for row in range(ROWS.index(first), ROWS.index(last) + 1):
            if not any(given[row]):
                given[row] = play
                filled += [ROWS[row]] * (ROWS[row] not in _SELDOM_LISTED)
    assumed = f"the missing rows ({'; '.join(filled)}) hit up to 8, stand from 17 or soft 19, and do not split"
    return [assumed] if filled else []


def _check_complete(given: np.ndarray, source: str) -> None:
    if missing := [name for name, row in zip(ROWS, given, strict=False) if not any(row)]:
        raise InputError(
            f"{source}: there is no row for {'; '.join(missing)}. Add each, or a range such as 5-8 or 17+."
        )
    for row, upcard in np.argwhere((given == "") & (given != "").any(axis=1, keepdims=True))[:1]:
        name = ROWS[row] if row < len(ROWS) else "a row of a further section"
        raise InputError(f"{source}: {name} has no play against {RANKS[upcard]}. Give all ten upcards.")


def _complete_plays(plays: _Plays) -> list[str]:
    given, pairs = plays.given, plays.given[FIRST_PAIR_ROW : len(ROWS)]
    is_bare = given == "r"
    totals = [int(name.split()[1]) + 100 * name.startswith("soft") for name in ROWS[:FIRST_PAIR_ROW]]
    stands = np.array([total in range(17, 22) or total >= 119 for total in totals])[:, None]
    for section in SECTIONS:
        own = given[first_row(section) :][:FIRST_PAIR_ROW]
        own[:] = np.where(own == "r", np.where(stands, "rs", "rh"), own)

    as_totals = given[OPENING_TOTAL_ROW[PAIRS]]
    for pair, upcard in np.ndindex(pairs.shape):
        play, total = str(pairs[pair, upcard]), str(as_totals[pair, upcard])
        otherwise = {"n": total, "yn": "p" + ("d" if total[0] == "d" else total[-1])}
        pairs[pair, upcard] = (otherwise | {"r": "rp" if RANKS[pair] in "A8" else "r" + total[-1]}).get(play, play)
    for row, upcard in np.argwhere(plays.surrenders != ""):
        given[row, upcard] = "rp" if given[row, upcard] == "p" else "r" + given[row, upcard][-1].replace("d", "h")
    assumed = "a hand that cannot surrender hits below 17 and stands from there, or splits if it is 8,8"
    return [assumed] if is_bare.any() else []
