"""What solving a blackjack case gives."""

import numpy as np

from solver.blackjack.cards import FIRST_CARD, RANKS, SECOND_CARD
from solver.blackjack.dealer_plan import OUTCOMES
from solver.game import Result
from solver.parameters import Axis

# In the order that breaks ties.
ACTIONS = ("stand", "hit", "double", "split", "surrender")
NO_ACTION = -1

_HAND_LABELS = tuple(RANKS[first] + RANKS[second] for first, second in zip(FIRST_CARD, SECOND_CARD, strict=True))
_HAND = Axis("hand", _HAND_LABELS, "the player's first two cards")
_PAIR = Axis("pair", RANKS, "the rank of the pair that is split")
_UPCARD = Axis("upcard", RANKS, "the dealer's upcard")
_OUTCOME = Axis("outcome", OUTCOMES, "how the dealer's hand ends; 21 leaves out the natural")
_CELL = "; given no natural where the dealer checks"

RESULTS = (
    Result("round_ev", "value of a round per unit of the first bet, without insurance"),
    Result("split_ev", "value of splitting, summed over all resulting hands" + _CELL, (_PAIR, _UPCARD)),
    Result("stand_ev", "value of standing" + _CELL, (_HAND, _UPCARD)),
    Result("hit_ev", "value of one card and then the best of hitting and standing" + _CELL, (_HAND, _UPCARD)),
    Result("double_ev", "value of doubling, whether or not the rules allow it" + _CELL, (_HAND, _UPCARD)),
    Result(
        "best_action",
        "the best first decision that the rules allow",
        (_HAND, _UPCARD),
        np.int8,
        flags=((NO_ACTION, "none"), *enumerate(ACTIONS)),
    ),
    Result(
        "dealer_prob",
        "chance of each outcome with only the upcard removed from the shoe, before any check for a natural",
        (_UPCARD, _OUTCOME),
    ),
    Result("may_run_out", "the shoe is so small that one round might use it up", dtype=np.bool_),
)
