"""From the label of a row, such as `16`, `5-8`, `A7` or `P8`, to rows of a chart."""

import re

from cutcard.solver.blackjack.cards import ACE, OPENING_OF
from cutcard.solver.blackjack.inputs.vocabulary import marked, ranks_in
from cutcard.solver.blackjack.strategy.charts import FIRST_PAIR_ROW, OPENING_ROW, ROWS

_UPWARDS, _DOWNWARDS = r"\+| (or|and) (more|higher|up|over|above)", r"-| (or|and) (less|lower|under|below)"
# Programs list these for the sake of their arrays. No hand chooses there.
_NEVER_DEALT = {"hard 0", "hard 1", "hard 2", "hard 3", "soft 11", "hard bj", "soft bj", "soft blackjack"}


def rows_of(label: str, kind: str) -> range | None:
    """`kind` is hard, soft or pair, for a label that does not say. None if it is no label."""
    text = " ".join(label.lower().replace("\u2013", "-").split())
    if (twice := re.fullmatch(r"(.+?) ?\((.*)\)", text)) and (rows := rows_of(twice[1], kind)):  # soft 13 (A,2)
        return rows if not twice[2] or rows == rows_of(twice[2], _kind_of(rows[0])) else None
    if strict := re.fullmatch(r"([<>]) ?(\d\d?)", text):
        text = f"{strict[1]}={int(strict[2]) + (1 if strict[1] == '>' else -1)}"
    match = re.fullmatch(rf"(>=|≥)?(<=|≤)? ?(.*?)(?:({_UPWARDS})|({_DOWNWARDS}))?", text)
    assert match
    up, down, bare = match[1] or match[4], match[2] or match[7], match[3]
    stated, rest = marked(bare)
    if f"{stated or kind} {rest}" in _NEVER_DEALT and not up:
        return range(0)
    ends = [one_row(bare, kind)]
    if ends[0] is None and len(parts := re.split(r" ?- ?| to ", rest)) == 2:
        lowest = "4" if f"{stated or kind} {parts[0]}" in _NEVER_DEALT else parts[0]
        ends = [one_row(lowest, stated or kind)]
        ends.append(one_row(parts[1], "soft" if ends[0] and _kind_of(ends[0]) == "soft" else kind))
    known = [row for row in ends if row is not None]
    alike = [row for row in range(len(ROWS)) if known and _kind_of(row) == _kind_of(known[0])]
    if len(known) < len(ends) or known[-1] not in alike:
        return None
    # Among pairs, aces may be high or low.
    if alike[0] == FIRST_PAIR_ROW and (up or down or (len(ends) > 1 and FIRST_PAIR_ROW in ends)):
        return None
    return range(alike[0] if down else min(known), (alike[-1] if up else max(known)) + 1)


def _kind_of(row: int) -> str:
    return "pair" if row >= FIRST_PAIR_ROW else ROWS[row][:4]


def one_row(label: str, kind: str) -> int | None:
    stated, rest = marked(label)
    kind, ranks = stated or kind, ranks_in(rest)
    if (name := f"{kind} {rest.removesuffix('.0')}") in ROWS:
        return ROWS.index(name)
    ranks *= 2 if len(ranks) == 1 and kind == "pair" else 1
    has_ace = ACE in ranks and ("a" in rest or (ranks[0] == ACE and not rest.isdigit() and "-" not in rest))
    if len(ranks) == 2 and (ranks[0] == ranks[1] or has_ace):
        return int(OPENING_ROW[OPENING_OF[ranks]])
    return None
