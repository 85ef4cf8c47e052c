"""Reading a user's indices."""

import re
from typing import NamedTuple

from cutcard.solver.blackjack.cards import ACE
from cutcard.solver.blackjack.inputs.hand_labels import rows_of
from cutcard.solver.blackjack.inputs.vocabulary import COLUMNS, heading_in, play_in, upcard_in
from cutcard.solver.blackjack.strategy.charts import FIRST_PAIR_ROW, ROWS
from cutcard.solver.core.errors import InputError, show
from cutcard.solver.core.parameters import number_or_text
from cutcard.solver.core.tables import Table
from cutcard.solver.counting.indices import (
    AS_CHART,
    CODES,
    INSURANCE_ROW,
    INSURES,
    SURRENDER_ROW,
    SURRENDERS,
    Index,
    Indices,
)

_MOST_INDEX = 100
_CODE_OF = {code.lower(): place for place, code in enumerate(CODES)} | {"d": CODES.index("Dh")}
_STANDING_SOFT = range(ROWS.index("soft 18"), FIRST_PAIR_ROW)
_HEADINGS = COLUMNS | {"index": "index", "at_or_above": "at_or_above", "above": "at_or_above", "below": "below"}


class _Line(NamedTuple):
    hand: str
    upcard: str
    threshold: str
    at_or_above: str
    below: str


HEADER = ("hand", "upcard", "index", "at_or_above", "below")


def _columns(cells: list[str]) -> dict[str, int]:
    headings = (_HEADINGS.get(heading_in(cell.replace("-", " "))) for cell in cells)
    return {heading: column for column, heading in enumerate(headings) if heading in HEADER}


def header_score(cells: list[str]) -> int:
    return len(_columns(cells))


def read_indices(table: Table) -> Indices:
    first, header = table.header
    columns = _columns(header)
    if missing := [name for name in HEADER if name not in columns]:
        raise InputError(f"{table.source}: there is no column {missing[0]}. Put {', '.join(HEADER)} above the rows.")
    found: dict[tuple[int, int], Index] = {}
    for line, cells in table.all_rows():
        try:
            for index in _indices_in(_line(cells, columns, len(header))) if line > first else ():
                if found.setdefault((index.row, index.upcard), index) != index:
                    raise InputError(f"{' against '.join(index.cells[:2])} has another index above. Keep one of them.")
        except InputError as error:
            raise InputError(f"{table.place(line)}: {error}") from None
    if not found:
        raise InputError(f"{table.source}: there are no indices under the header. Add some, or choose none.")
    return tuple(found.values())


def _line(cells: list[str], columns: dict[str, int], width: int) -> _Line:
    hand, first_play = columns["hand"], [*cells, *[""] * width][columns["at_or_above"]]
    # 8,8 without quotes has fallen into two cells, and has pushed the index to where a play should be.
    if not isinstance(number_or_text(first_play), str) and rows_of(joined := ",".join(cells[hand : hand + 2]), "hard"):
        cells = [*cells[:hand], joined, *cells[hand + 2 :]]
    if any(cells[width:]):
        raise InputError("there are more cells than the header has. Check the commas.")
    return _Line(*([*cells, *[""] * width][columns[name]] for name in HEADER))


def _indices_in(line: _Line) -> list[Index]:
    count = _count_in(line.threshold)
    is_insurance = line.hand.lower() in ("insurance", "insure", "ins")
    if (upcard := upcard_in(line.upcard or "A" * is_insurance)) is None:
        raise InputError(f"{show(line.upcard)} is not an upcard. Write A, 2 ... 9, or T.")
    if is_insurance:
        if upcard != ACE or play_in(line.at_or_above) == "n" or play_in(line.below) == "y":
            raise InputError(f"insurance is taken against an ace, at or above its index. Write insurance,A,{count:g},,")
        return [Index(INSURANCE_ROW, ACE, count, INSURES, AS_CHART)]
    if not (rows := rows_of(line.hand, "hard")):
        raise InputError(f'{show(line.hand)} is no hand. Write 16, soft 18, A7, "8,8" or insurance.')
    above, below = map(_code_in, (line.at_or_above, line.below))
    # A bare D otherwise plays as the other side does, or as a chart would.
    stands = _CODE_OF["s"] in (above, below) or (_CODE_OF["h"] not in (above, below) and rows[0] in _STANDING_SOFT)
    above, below = (
        _CODE_OF["ds"] if stands and play_in(text) == "d" else code
        for text, code in ((line.at_or_above, above), (line.below, below))
    )
    if above == below:
        raise InputError(f"{line.hand} is played alike on both sides of its index. Give two different plays.")
    if SURRENDERS in (above, below):
        if AS_CHART not in (above, below):
            raise InputError(
                "a row with R decides surrender alone. Leave its other play empty, or give it a row of its own."
            )
        return [Index(SURRENDER_ROW + row, upcard, count, above, below) for row in rows]
    if rows[0] < FIRST_PAIR_ROW and max(above, below) >= CODES.index("P"):
        raise InputError(f'only a pair can be split, and {line.hand} is a total. Write a pair as "8,8".')
    return [Index(row, upcard, count, above, below) for row in rows]


def _count_in(text: str) -> float:
    if re.fullmatch(r"0[+-]", text):
        raise InputError(f"{text} goes by the running count, and an index by the count of the system. Write 0, or 1.")
    count = number_or_text(text.replace("\u2212", "-").replace("\u2013", "-").replace(",", "."))
    if isinstance(count, str) or abs(count) > _MOST_INDEX:
        raise InputError(f"{show(text)} is no index. Write a number from -{_MOST_INDEX} to {_MOST_INDEX}.")
    return float(count)


def _code_in(text: str) -> int:
    if text in ("", "-"):
        return AS_CHART
    if (play := play_in(text)) not in _CODE_OF:
        fix = (
            "Write R alone: other rows say how to play on"
            if play[:1] == "r"
            else f"Write one of {', '.join(CODES[:INSURES])}"
        )
        raise InputError(f"{show(text)} is no play of an index. {fix}.")
    return _CODE_OF[play]
