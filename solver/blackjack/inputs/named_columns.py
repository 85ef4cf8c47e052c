"""A header that names its columns, over a table with a row for each hand and upcard."""

from typing import NamedTuple

from cutcard.solver.blackjack.inputs.vocabulary import COLUMNS, PLAYS, heading_in, words_in

# These may stand beside the action in a heading, as in `EV(split)` or `Double (2x)`.
_BESIDE_AN_ACTION = frozenset(("ev", "value", "down", "x"))


class NamedColumns(NamedTuple):
    # By what they hold, which is one of the meanings of COLUMNS.
    named: dict[str, int]
    # Where no one column has the values: those that each have an action's.
    actions: list[int]

    @property
    def head_a_table(self) -> bool:
        return {"hand", "upcard"} <= self.named.keys() and bool(self.actions or {"action", "value"} & self.named.keys())


def named_columns(header: list[str]) -> NamedColumns:
    headings = list(map(heading_in, header))
    meanings = [COLUMNS.get(heading) for heading in headings]
    if "pair" in headings and meanings.count("hand") > 1:  # beside the hand, it says whether that is a pair
        meanings[headings.index("pair")] = "pair"
    named = {meaning: column for column, meaning in enumerate(meanings) if meaning}
    if "hit_soft_17" in headings:  # an export, whose columns `double` and `surrender` are rules
        return NamedColumns(named, [])
    actions = [column for column, heading in enumerate(header) if action_in(heading)]
    return NamedColumns(named, actions if len(actions) > 1 or not {"action", "value"} & named.keys() else [])


def action_in(text: str) -> str:
    """Its letter among the PLAYS; nothing unless the text names just one."""
    plays = {PLAYS.get(word, "") for word in words_in(text) if word not in _BESIDE_AN_ACTION}
    return plays.pop() if len(plays) == 1 and plays <= set("shdpr") else ""
