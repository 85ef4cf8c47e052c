"""What solving a poker case gives."""

from dataclasses import replace

import numpy as np

from cutcard.solver.core.game import Field, RaggedResult, Result
from cutcard.solver.poker.model.hand_kinds import HAND_KINDS
from cutcard.solver.poker.model.tree import ACTIONS, PLAYERS

_KINDS = (*PLAYERS, "fold", "showdown", "deal")
_PLAYER_FLAGS = tuple(enumerate(PLAYERS))
_HAND_KIND_FLAGS = tuple(enumerate(kind.replace(" ", "_") for kind in HAND_KINDS))

RESULTS = (
    Result("ev_oop", "chips that OOP collects at the end, less those added from the stack"),
    Result("ev_ip", "the same for IP; the two add up to pot, less the mean rake"),
    Result("equity_oop", "OOP's chance to win plus half the chance to tie, with no betting"),
    Result("exploitability", "chips that a best response gains, averaged over the two players"),
    Result("iterations", "iterations of CFR that were run"),
    Result(
        "converged",
        "exploitability is within accuracy",
        dtype=np.bool_,
        caution="stopped at max_iterations, short of accuracy; converged is false for them. Raise max_iterations.",
    ),
)
NODE_FIELDS = (
    Field("node_kind", "node", "who acts, or how the street ends", np.int8, tuple(enumerate(_KINDS))),
    Field("node_action", "node", "what leads to it", np.int8, tuple(enumerate(ACTIONS))),
    Field("node_amount", "node", "the greater of the players' totals on this street, in chips"),
    Field("node_pot", "node", "the pot when this street began"),
    Field("first_child", "node", "the node after its first action, or after the card; -1 if not stored", np.int32),
    Field("actions", "node", "how many actions it has; their nodes are neighbours", np.int32),
)
_DECISIONS = (
    *NODE_FIELDS,
    Field("decision_node", "decision", "its node", np.int32),
    Field("decision_cards", "decision", "the cards dealt since the board", "S4"),
)
STRATEGY = RaggedResult(
    "poker_strategy",
    "the average strategy and its values; a decision is a node on a run-out, and indices count from the case's first",
    (
        Field("hand_cards", "hand", "a hand with any weight; OOP's come first", "S4"),
        Field("hand_player", "hand", "whose it is", np.int8, _PLAYER_FLAGS),
        Field("hand_weight", "hand", "its weight in the range"),
        *_DECISIONS,
        Field("first_entry", "decision", "where its entries start: by action, and then by the actor's hand", np.int64),
        Field("frequency", "entry", "how often the hand takes the action; NaN if it uses a dealt card"),
        Field("value", "entry", "chips collected less chips added from here on; NaN if the opponent is never here"),
        Field("suit_swap", "swap", "what cdhs may become; a run-out that is not stored is a swap of one that is", "S4"),
    ),
)
REPORT = RaggedResult(
    "poker_report",
    "totals at some decisions, with a row for each player and kind of hand; indices count from the case's first",
    (
        Field("board_odds", "spot", "how much likelier than an average board the two ranges make this one"),
        # One dataset may hold both results, so their axes need names of their own.
        *(replace(field, dimension=f"report_{field.dimension}") for field in _DECISIONS),
        Field("row_decision", "row", "its decision", np.int32),
        Field("row_player", "row", "whose hands", np.int8, _PLAYER_FLAGS),
        Field("row_kind", "row", "which of them; kinds that never come here have no row", np.int8, _HAND_KIND_FLAGS),
        Field("chance", "row", "that the deal and the play come here with such a hand, given the board"),
        Field("combos", "row", "the reach of these hands, summed"),
        Field("ev", "row", "chips collected less chips added from here on"),
        Field("equity", "row", "the chance to win plus half the chance to tie, with no more betting"),
        Field("frequency", "row_action", "how often each action is taken, for each row of the player who acts in turn"),
    ),
)


class Parts:
    """The arrays of a ragged result, as they are put together."""

    def __init__(self, result: RaggedResult) -> None:
        self._parts = {field.name: [np.empty(0, field.dtype)] for field in result.fields}

    def add(self, **arrays: object) -> None:
        for name, values in arrays.items():
            self._parts[name].append(np.ravel(np.asarray(values, self._parts[name][0].dtype)))

    def joined(self) -> dict[str, np.ndarray]:
        return {name: np.concatenate(arrays) for name, arrays in self._parts.items()}
