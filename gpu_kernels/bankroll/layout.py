"""How a bankroll table lies in memory, on every back end. solver/bankroll/table/plan.py says what it holds."""

import numpy as np

# Planes of a row. GAIN is the mean of the final wealth less the present one.
VALUE, GAIN, VARIANCE, RUIN, FIRST_LIMB = range(5)
# A query's answer is the planes before the limbs, and then the move.
MOVE = FIRST_LIMB

# Limbs are whole float64s. Three of them can be added or subtracted with room to spare.
LIMB_BITS = 50
RADIX = 2.0**LIMB_BITS
# VALUE is off by a few roundings at most, so a move below this share of the best cannot be the best.
NEARLY = 1 - 2.0**-48

# Room on both sides of a row, for vectors that hang over its ends.
PAD = 8

# Without align=True, numba.cuda reads a record one byte at a time.
LAYER = np.dtype(
    [
        ("first_red", "i8"),
        ("states", "i8"),
        ("low", "i8"),  # the first wealth of each row
        ("width", "i8"),
        ("betting", "i8"),  # how many wealths may bet; the rest have reached the goal, and pass
        ("top_stake", "i8"),
        ("first_kept", "i8"),  # where the layer's moves are kept, by state and wealth
    ],
    align=True,
)
QUERY = np.dtype([("cards", "i8"), ("red", "i8"), ("wealth", "i8")], align=True)
# One table among many on a GPU: its numbers, and where its parts start in the packed arrays.
HEADER = np.dtype(
    [
        ("margin", "f8"),
        *((name, "i8") for name in ("min_bet", "goal", "red_only", "planes", "layers", "layer_size", "kept")),
        *((f"first_{name}", "i8") for name in ("layer", "winning", "row", "last_row", "kept", "query")),
    ],
    align=True,
)
