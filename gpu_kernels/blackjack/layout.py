"""The records that only the GPU's blackjack kernels read."""

import numpy as np

THREADS, WARP = 128, 32
# Multisets that differ only in their aces are summed against the dealer together. More would leave many unused.
ACES_PER_ROW = 3

# The first of a row's multisets.
ROW = np.dtype([("cards", "u1", (10,)), ("size", "u1")], align=True)
# `roots` says how many of a two-card hand's options are wanted.
FAMILY = np.dtype(
    [
        *((name, "i4") for name in ("pair_rank", "other_pair_cards", "removals", "roots")),
        *((name, "i4") for name in ("first_slot", "first_multiset", "opening_count")),
        ("openings", "u1", (55,)),
    ],
    align=True,
)
# A set of rules. `fixed` is its strategy's row of the fixed actions, or -1.
ROUND = np.dtype(
    [
        ("blackjack_pays", "f8"),
        *((name, "i4") for name in ("choosing", "fixed")),
        *((name, "u1", (10,)) for name in ("limit", "checked", "late", "early", "split_hit")),
        ("may_double", "u1", (55,)),
        ("split_double", "u1", (100,)),
    ],
    align=True,
)
CASE = np.dtype([("play", "i4"), ("round", "i4")], align=True)
