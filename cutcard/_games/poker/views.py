"""A poker decision in a terminal."""

import numpy as np
import xarray

from cutcard._games.poker.results import poker_strategy
from cutcard._results.selection import only_case
from cutcard._results.terminal import number, print_table, say
from cutcard.solver.poker.model.cards import RANKS


def print_strategy(tables: xarray.Dataset, line: str = "") -> None:
    decision = poker_strategy(only_case(tables)).at(line)
    classes = by_hand_class(decision)
    say(f"{decision.player.upper()} to act on {decision.board}" + f", after {line}" * bool(line))
    if not classes:
        say("No hand plays this line.")
        return
    reach = decision.reach.values
    classes = {"all": (reach.sum(), reach @ decision.frequency.values / reach.sum(), np.nan)} | classes
    rows = [
        [name, f"{combos:.2f}", *(f"{share:.1%}" for share in shares), number(value, 2, "")]
        for name, (combos, shares, value) in classes.items()
    ]
    print_table(["hand", "combos", *decision.action.values.tolist(), "value"], rows)


def by_hand_class(decision: xarray.Dataset) -> dict[str, tuple[float, np.ndarray, float]]:
    """For AA, AKs, AKo ... that come here: the combos that do, how often they take each action, and their value."""
    members: dict[str, list[int]] = {}
    for index, hand in enumerate(decision.hand.values.tolist()):
        suffix = "" if hand[0] == hand[2] else "s" if hand[1] == hand[3] else "o"
        members.setdefault(hand[0] + hand[2] + suffix, []).append(index)
    reach, frequency = decision.reach.values, decision.frequency.values
    value = (frequency * decision.value.values).sum(axis=1)
    order = sorted(members, key=lambda name: (-RANKS.index(name[0]), -RANKS.index(name[1]), name[2:] == "o"))
    found = {}
    for name in order:
        rows = members[name]
        if (total := reach[rows].sum()) > 0:
            found[name] = total, reach[rows] @ frequency[rows] / total, reach[rows] @ value[rows] / total
    return found
