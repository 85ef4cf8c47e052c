"""Finding the entries of an index file."""

import re
from collections.abc import Iterator

from cutcard.solver.blackjack.cards import ACE
from cutcard.solver.blackjack.inputs import blocks
from cutcard.solver.blackjack.inputs.hand_labels import rows_of
from cutcard.solver.blackjack.inputs.prose_plays import upcards_in
from cutcard.solver.blackjack.inputs.vocabulary import COLUMNS, heading_in, kind_column, kind_in, play_in, words_in
from cutcard.solver.core.errors import InputError, naming, show
from cutcard.solver.core.tables import Table
from cutcard.solver.counting.index_files.entries import Entry, indices_in
from cutcard.solver.counting.index_files.phrases import (
    Threshold,
    is_insurance,
    is_refusal,
    plain,
    plays_in,
    situations_in,
    thresholds_in,
)
from cutcard.solver.counting.indices import Index, Indices

HEADER = ("hand", "upcard", "index", "at_or_above", "below")
_HEADINGS = COLUMNS | {"index": "index", "at_or_above": "at_or_above", "above": "at_or_above", "below": "below"}
# Any other heading is known by one of its words. The first meaning that fits is taken.
_HEADING_WORDS = {
    "at_or_above": "above higher",
    "below": "below lower",
    "usual": "basic usual normal default bs otherwise else",
    "index": "index indices tc rc count trigger threshold",
    "action": "deviation deviate departure action play decision move",
    "hand": "situation hand hands scenario matchup",
    "upcard": "upcard dealer",
}
_LIST_SCORE = 200


def columns_in(header: list[str]) -> dict[str, int]:
    """By meaning. An exact heading comes before one that only has a fitting word."""
    by_word: dict[str, int] = {}
    for column, cell in enumerate(header):
        fitting = (meaning for meaning, words in _HEADING_WORDS.items() if set(words.split()) & set(words_in(cell)))
        by_word[next(fitting, "")] = column
    exact = {_HEADINGS.get(heading_in(cell.replace("-", " ")), ""): column for column, cell in enumerate(header)}
    if exact.get("action", -1) < by_word.get("action", -1):  # the first Play is then the hand
        exact |= {"hand": exact.get("hand", exact.pop("action"))} if "action" in exact else {}
    return {meaning: column for meaning, column in (by_word | exact).items() if meaning}


def header_score(cells: list[str]) -> int:
    columns = columns_in(cells)
    if "index" in columns and len(columns) > 1 and not any(map(situations_in, cells)):
        return _LIST_SCORE + len(columns)
    return blocks.header_score(cells) % blocks.NAMED_COLUMNS_SCORE * (not any(map(situations_in, cells)))


def read_indices(table: Table) -> Indices:
    if header_score(table.header[1]) > _LIST_SCORE:
        entries = list(_listed(table))
    else:
        entries = list(_in_grids(table)) if header_score(table.header[1]) >= 3 else []
        entries += _in_words(table, {entry.line for entry in entries})
    found: dict[tuple[int, int], Index] = {}
    for entry in entries:
        with naming(table.place(entry.line)):
            for index in indices_in(entry):
                if found.setdefault((index.row, index.upcard), index) != index:
                    raise InputError(f"{' against '.join(index.cells[:2])} has another index above. Keep one of them.")
    if not found:
        raise InputError(
            f"{table.source}: no indices are found. Give the columns {', '.join(HEADER)}; lines such as "
            '"16 vs 10: stand at 0+"; or a chart with cells such as 4+.'
        )
    return tuple(found.values())


def _threshold(table: Table, text: str) -> tuple[Threshold, str]:
    """The one that the text has, and the rest of it."""
    found, rest = thresholds_in(text)
    if len(found) != 1:
        raise InputError(f"{show(text.strip())} does not give one index. Write a number such as 4, 4+ or -2.")
    if re.search(r"(?<![\d.])0-(?!\d)", plain(text)):
        if not any("running" in words_in(" ".join(cells)) for _, cells in table.all_rows()):
            raise InputError("0- means below 0 on some charts, and 0 or less on others. Write <0, or <=0.")
        return Threshold(0, False), rest
    return found[0], rest


def _listed(table: Table) -> Iterator[Entry]:
    (first, header), kind = table.header, "hard"
    columns = columns_in(header)
    if "hand" not in columns and "action" in columns:  # which is then a play such as 16 vs 10
        columns["hand"] = columns.pop("action")
    if "hand" not in columns:
        raise InputError(f"{table.place(first)}: there is no column hand. Put {', '.join(HEADER)} above the rows.")
    for line, cells in table.all_rows():
        text = " ".join(filter(None, cells))
        if sum(map(bool, cells)) == 1 and not situations_in(text) and not is_insurance(text):  # a title
            kind = (
                "surrender"
                if re.search("surrender|fab", text.lower()) and "illustrious" not in text.lower()
                else "hard"
            )
            kind = kind if line > first or kind_in(text) == "surrender" else "hard"
        elif line > first and cells != header:
            with naming(table.place(line)):
                cells = _with_pair_joined(cells, columns, len(header))
                yield from _entries_of_row(table, line, kind, {name: cells[at] for name, at in columns.items()})


def _with_pair_joined(cells: list[str], columns: dict[str, int], width: int) -> list[str]:
    """8,8 without quotes has fallen into two cells, and has pushed the others along."""
    at, padded = columns["hand"], [*cells, *[""] * width]
    joined = ",".join(cells[at : at + 2])
    is_pushed = any(cells[width:]) or ("at_or_above" in columns and thresholds_in(padded[columns["at_or_above"]])[0])
    if (is_pushed and rows_of(joined, "hard")) or (not situations_in(padded[at]) and situations_in(joined)):
        cells = [*cells[:at], joined, *cells[at + 2 :]]
    if any(cells[width:]):
        raise InputError("there are more cells than the header has. Check the commas.")
    return [*cells, *[""] * width]


def _entries_of_row(table: Table, line: int, kind: str, own: dict[str, str]) -> Iterator[Entry]:
    hand, beside = own["hand"], ""
    if found := situations_in(hand):
        hand, upcards, beside = found[-1]
    else:
        upcards = upcards_in(plain(own.get("upcard", ""))) or [ACE] * (is_insurance(hand) and not own.get("upcard"))
    if not upcards:
        raise InputError(f"{show(own.get('upcard', hand))} gives no upcard. Write A, 2 ... 9 or T, or 16 vs 10.")
    threshold, rest = _threshold(table, own["index"])
    if has_sides := {"at_or_above", "below"} <= own.keys():
        plays = [own["at_or_above"], own["below"]]
    else:
        named = own.get("action") or own.get("at_or_above") or "".join(plays_in(f"{beside} {rest}")[:1])
        plays = [named, own.get("usual") or own.get("below", "")]
    kind = kind_in(kind_column(own.get("kind", ""))) or kind
    return (Entry(line, kind, hand, upcard, threshold, plays[0], plays[1], has_sides) for upcard in upcards)


def _in_grids(table: Table) -> Iterator[Entry]:
    """The cells that hold only a play are left to the chart."""
    for block in blocks.blocks_in(table, lambda text: bool(play_in(text) or thresholds_in(text)[0])):
        title = next((kind for kind in map(kind_in, block.titles[::-1]) if kind), "hard")
        for cell in (cell for cell in block.cells if re.search(r"\d", cell.text)):
            with naming(table.place(cell.line)):
                threshold, rest = _threshold(table, cell.text)
                if not (upcards := upcards_in(plain(cell.top))):
                    raise InputError(f"{show(cell.top)} is not an upcard. Write A, 2 ... 9, or T.")
            kind, plays = kind_in(cell.kind) or title, plays_in(rest)[::-1]
            yield from (Entry(cell.line, kind, cell.side, upcard, threshold, *plays[:2]) for upcard in upcards)  # type: ignore[arg-type]


def _in_words(table: Table, lines_read: set[int]) -> Iterator[Entry]:
    """A line that names no hand against an upcard, nor insurance, is a title or a note."""
    kind = "hard"
    for line, cells in (row for row in table.all_rows() if row[0] not in lines_read):
        text = re.sub(r"^\W*(\d+[.)] )?", "", plain(",".join(filter(None, cells))))
        readings = situations_in(text) or [("insurance", [ACE], text)] * (
            is_insurance(text) and bool(re.search(r"\d", text))
        )
        if not readings:
            if re.search(r"\d ?(vs?\.?|against) ", text):
                raise InputError(f'{table.place(line)}: {show(text)} names no hand. Write "16 vs 10: stand at 0+".')
            kind = "surrender" if re.search("surrender|fab", text) and "illustrious" not in text else "hard"
            continue
        hand, upcards, rest = next((each for each in readings if len(thresholds_in(each[2])[0]) == 1), readings[0])
        with naming(table.place(line)):
            threshold, rest = _threshold(table, rest)
        plays = ["no"] * is_refusal(rest) if hand == "insurance" else plays_in(rest)
        yield from (Entry(line, kind, hand, upcard, threshold, *plays[:2]) for upcard in upcards)  # type: ignore[arg-type]
