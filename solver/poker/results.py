"""What solving a poker case gives."""

import numpy as np

from cutcard.solver.core.game import Field, RaggedResult, Result
from cutcard.solver.poker.model.tree import ACTIONS

KINDS = ("oop", "ip", "fold", "showdown", "deal")

RESULTS = (
    Result("ev_oop", "chips that OOP collects at the end, less those added from the stack"),
    Result("ev_ip", "the same for IP; the two add up to pot"),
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
STRATEGY = RaggedResult(
    "poker_strategy",
    "the average strategy and its values; a decision is a node on a run-out, and indices count from the case's first",
    (
        Field("hand_cards", "hand", "a hand with any weight; OOP's come first", "S4"),
        Field("hand_player", "hand", "whose it is", np.int8, tuple(enumerate(KINDS[:2]))),
        Field("hand_weight", "hand", "its weight in the range"),
        Field("node_kind", "node", "who acts, or how the street ends", np.int8, tuple(enumerate(KINDS))),
        Field("node_action", "node", "what leads to it", np.int8, tuple(enumerate(ACTIONS))),
        Field("node_amount", "node", "the greater of the players' totals on this street, in chips"),
        Field("node_pot", "node", "the pot when this street began"),
        Field("first_child", "node", "the node after its first action, or after the card; -1 if not stored", np.int32),
        Field("actions", "node", "how many actions it has; their nodes are neighbours", np.int32),
        Field("decision_node", "decision", "its node", np.int32),
        Field("decision_cards", "decision", "the cards dealt since the board", "S4"),
        Field("first_entry", "decision", "where its entries start: by action, and then by the actor's hand", np.int64),
        Field("frequency", "entry", "how often the hand takes the action; NaN if it uses a dealt card"),
        Field("value", "entry", "chips collected less chips added from here on; NaN if the opponent is never here"),
        Field("suit_swap", "swap", "what cdhs may become; a run-out that is not stored is a swap of one that is", "S4"),
    ),
)
