"""The records that every poker back end reads."""

import numpy as np

# A node's kind is the player who acts there, or else one of the last three.
OOP, IP, FOLD, SHOWDOWN, DEAL = range(5)

# Nodes are numbered within a street, parents before children. Payoffs are in starting pots, less half of one.
NODE = np.dtype(
    [
        ("kind", "i4"),
        ("first_child", "i4"),  # for a DEAL, the line that it leads to on the next street
        ("actions", "i4"),
        ("first_row", "i4"),  # in the tables of the player who acts, which have a row for each action
        ("first_lock", "i4"),  # in the locks, where it has a row for each run-out and action; or NO_LOCK
        ("reach", "i4", 2),  # for each player, the node where that player's reach last changed
        ("losing", "f4", 2),  # what each player gets against a better hand, or against any after a fold
        ("stake", "f4"),  # a tie adds this to `losing`, and a win twice this; 0 for a fold
    ]
)
# In a row of the locks, it marks a hand that is free. The others have their chance of taking the action.
NO_LOCK = -1
# One way into a street, and all that can follow it there. `reach` is that of its DEAL on the street before.
LINE = np.dtype([("first_node", "i4"), ("end_node", "i4"), ("reach", "i4", 2)])

# TRAIN updates the player's regrets and the opponent's strategy sums. The others play against the average strategy:
# RESPOND with the best response, and FOLLOW with the player's own average. EVALUATE follows too, and leaves action
# values in place of the regrets.
TRAIN, RESPOND, FOLLOW, EVALUATE = range(4)
STEP = np.dtype(
    [
        *(("player", "i4"), ("mode", "i4"), ("keep_positive", "f4"), ("keep_negative", "f4")),
        ("keep_sum", "f4", 2),  # without prediction, and with it
        ("check", "i4"),  # if not 0, the pass is only for spots that are due a check after so many iterations
    ]
)
# Spots are checked after multiples of this many iterations, and after their last.
CHECK_STEP = 5
# How far a spot is, on a back end that decides for itself when to stop. Values are in starting pots.
PROGRESS = np.dtype(
    [
        *((name, "f8") for name in ("accuracy", "pair_weight", "exploitability")),
        ("gains", "f8"),  # of the two best responses, as far as the passes of a check have summed them
        *((name, "i4") for name in ("max_iterations", "next_check")),  # once it has stopped, the iterations it made
        ("raked", "i8"),  # if so, a check takes FOLLOW passes too
    ]
)

# The phases of a pass over one street.
DOWN, UP = 1, 2

# Regrets or sums that add up to less than this give every action the same chance.
NEGLIGIBLE = 1e-30
# Taken from each regret, so that an idle one does not halve its way into the denormal numbers, which are slow.
DRIFT = 1e-25
# The share of the latest gain that a predicting spot adds to its regrets to choose its next play.
PREDICTION = 0.3
# A hand that faces less of the reach than this would lose over six digits of float64 by subtracting what it blocks.
MOSTLY_BLOCKED = 1e-6
# Rows of a table are padded to a multiple of this many hands.
ROW_ALIGNMENT = 16
