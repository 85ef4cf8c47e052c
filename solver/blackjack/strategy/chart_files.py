"""Reading a user's chart."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from cutcard.solver.blackjack.cards import PAIRS, RANKS
from cutcard.solver.blackjack.inputs.blocks import Block, Cell, blocks_in
from cutcard.solver.blackjack.inputs.hand_labels import rows_of
from cutcard.solver.blackjack.inputs.prose_plays import plays_in_prose
from cutcard.solver.blackjack.inputs.vocabulary import card_limit_in, doubled_in, kind_in, play_in, upcard_in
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
    filled_in,
    first_row,
    totals_in,
)
from cutcard.solver.core.errors import InputError, caution, naming, show
from cutcard.solver.core.tables import Table

_SECTION_WORDS = re.compile(
    r"\b(?P<cards>\d+)\+?[ -](or more )?cards?( or more)?\b"
    r"|\b(?P<free>free bet)\b"
    r"|\b(?P<doubled>doubled( twice| three times)?)\b"
)
_FOOTNOTE = re.compile(r"""[*†‡$^'"\u2019\u201d]+$""")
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
    # From codes such as D4: the number of cards from which the hand hits instead, or 0.
    hits_from: np.ndarray


def read_chart(table: Table) -> np.ndarray:
    """[row, upcard]. What had to be assumed becomes a warning."""
    if not (blocks := blocks_in(table, _is_play)):
        raise InputError(
            f"{table.source}: there is no header of upcards, so the order of the columns is not known. "
            "Put 2 ... 9, T and A above the codes."
        )
    plays = _Plays(
        np.full(empty_chart().shape, "", "U2"), np.full((len(ROWS), 10), "", "U2"), np.zeros(empty_chart().shape, int)
    )
    title = "hard"
    for block in blocks:
        title = _title_of(block, title, plays.given)
        for cell in block.cells if kind_in(title) == "surrender" else _filled_across(block.cells):
            with naming(table.place(cell.line)):
                _enter(plays, _upright(block, cell), cell.kind or title)
    _check_splits(plays.given, table.source)
    # A whole chart may stand under a title such as `Late surrender`.
    main = plays.given[: len(ROWS)]
    np.copyto(main, plays.surrenders, where=(main == "") & (main != "").any(axis=1, keepdims=True))
    assumed = _fill_obvious_rows(plays.given)
    prose = list(plays_in_prose(table))
    for cell in prose:
        if play_in(cell.text) == "r":
            _enter(plays, cell, "surrender")
    _check_complete(plays.given, table.source)
    assumed += _complete_plays(plays)
    for cell in prose:
        _check_agrees(plays.given, cell, table.place(cell.line))
    if assumed:
        caution(f"{table.source}: it is assumed that {'; and that '.join(assumed)}. Write those out to be sure.")
    chart = np.array([[_CODE_OF.get(play, -1) for play in row] for row in plays.given.tolist()], np.int8)
    return _with_card_limits(chart, plays.hits_from, table.source)


def _is_play(text: str) -> bool:
    return bool(play_in(card_limit_in(_FOOTNOTE.sub("", text))[0]))


def _title_of(block: Block, previous: str, given: np.ndarray) -> str:
    """The kind of hand and the section. A grid whose titles name neither goes on from the one before."""
    named = [doubled_in(each) or each.lower() for each in block.titles if doubled_in(each) or kind_in(each)]
    if not named:
        return previous
    has_soft_rows = (given[ROWS.index("soft 12") : FIRST_PAIR_ROW] != "").any()
    if kind_in(named[-1]) == "soft" and has_soft_rows and "doubled" in previous:
        named.insert(0, previous)  # one title stands over a hard grid and a soft one
    sections = [title for title in named if _SECTION_WORDS.search(title)]
    if sections and not _SECTION_WORDS.search(named[-1]) and kind_in(named[-1]) in ("hard", "soft"):
        return f"{kind_in(named[-1])} {sections[-1]}"
    return named[-1]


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
    name, is_pair = f"{cell.side} against {cell.top}", rows[0] >= FIRST_PAIR_ROW
    if _FOOTNOTE.search(cell.text) and _is_play(cell.text):
        raise InputError(
            f"{name} is {cell.text}, whose mark stands for an exception. A chart sees the total and the number of "
            "cards, and not which cards or suits they are. Write the usual play, without the mark."
        )
    code, hits_from = card_limit_in(cell.text)
    play = play_in(code)
    if kind == "surrender" and (play[:1] in ("r", "y", "n") or cell.text in ("", "-")):
        plays.surrenders[rows, upcard] = {"r": play, "y": "r"}.get(play[:1], "")
        return
    if title.endswith("rescue") and (cell.text in ("", "-") or play in ("y", "n")):
        play = "r" if play == "y" else "s"
    # After a double there is no hit to fall back on.
    play = ({"d": "ds", "r": "rs"} if section.doubles else {"d": "dh", "y": "p"}).get(play, play)
    if cell.text == "none":
        raise InputError(f"this is exported from a strategy that has no chart. {TO_GET_A_CHART}")
    if play not in (*_CODE_OF, *_PARTIAL):
        raise InputError(f"{name} is {show(cell.text) if cell.text else 'empty'}. Write one of D, {', '.join(CODES)}.")
    if re.search("[pn]", play) and not is_pair:
        raise InputError(f"{name} is {cell.text}, and only a pair can be split. Write a pair's label as 8,8.")
    if section.doubles and (play == "h" or hits_from):
        raise InputError(
            f"{name} is {cell.text}, and a doubled hand cannot hit. Write S, D to redouble or R to rescue."
        )
    if first_row(section) and is_pair:
        raise InputError(
            f"{cell.side} is a pair, and this section has only totals. Put it under a title such as pairs."
        )
    own, limits = plays.given[first_row(section) :], plays.hits_from[first_row(section) :]
    if ((own[rows, upcard] != "") & ((own[rows, upcard] != play) | (limits[rows, upcard] != hits_from))).any():
        fix = "Keep one of them, or title each section hard, soft or pairs."
        raise InputError(f"{name} is {cell.text}, and an earlier row or column says otherwise. {fix}")
    own[rows, upcard], limits[rows, upcard] = play, hits_from


def _check_agrees(given: np.ndarray, cell: Cell, place: str) -> None:
    """A sentence may repeat what the grid says. Where they differ, either may be meant."""
    for code in given[rows_of(cell.side, "hard"), upcard_in(cell.top)].tolist():
        if play_in(cell.text) not in (code[0], code.removeprefix("r")):
            raise InputError(
                f"{place}: this says to {cell.text} {cell.side} against {cell.top}, and the grid has "
                f"{code.capitalize()}. Put the play that you mean in the grid, and take the sentence out."
            )


def _with_card_limits(chart: np.ndarray, hits_from: np.ndarray, source: str) -> np.ndarray:
    """Write out codes such as D4 as rows of the sections for more cards."""
    for coded in SECTIONS:
        limits = totals_in(hits_from, coded)
        for cards in range(coded.cards + 1, MOST_CARDS + 1) if limits.any() else ():
            section, hits = coded._replace(cards=cards), (limits > 0) & (limits <= cards)
            own = totals_in(chart, section)
            for row, upcard in np.argwhere(hits & (own >= 0) & (own != _CODE_OF["h"]))[:1]:
                raise InputError(
                    f"{source}: by its code, {ROWS[row]} against {RANKS[upcard]} hits from {limits[row, upcard]} "
                    f"cards, and the section for {section.title} says otherwise. Keep one of them."
                )
            changing = (limits == cards).any(axis=1)
            own[changing] = np.where(hits, _CODE_OF["h"], totals_in(filled_in(chart), section))[changing]
    return chart


def _check_splits(given: np.ndarray, source: str) -> None:
    if {"n", "s"} <= (plays := set(given[FIRST_PAIR_ROW : len(ROWS)].flat)) and plays.isdisjoint(("p", "yn")):
        raise InputError(f"{source}: the pairs have S and N, so S may mean split or stand. Write P or Y for a split.")


def _fill_obvious_rows(given: np.ndarray) -> list[str]:
    if not any(given[0]):
        given[0] = given[1]
    # A section on doubled hands may list only the upcards against which they do not stand.
    doubled = totals_in(given, Section(doubles=1))
    doubled[(doubled == "") & (doubled != "").any(axis=1, keepdims=True)] = "s"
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
