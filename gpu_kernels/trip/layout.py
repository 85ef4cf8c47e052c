"""How a trip's table lies in memory. solver/trip/table/plan.py says what it holds."""

import numpy as np

# How a choice is found: by trying every stake, by the one peak that a concave row gives, or by a simple play's rule.
SCAN, CONCAVE, RULE = range(3)

# Room at the end of a row, for a CPU's vector that hangs over it.
OVERHANG = 8

# One table among many on a GPU: its numbers, and where its parts start in the packed arrays.
# Without align=True, numba.cuda reads a record one byte at a time.
HEADER = np.dtype(
    [
        ("slack", "f8"),
        *((name, "i8") for name in ("method", "may_pass", "rounds", "states", "outcomes", "top", "first", "span")),
        *((name, "i8") for name in ("choice_rounds", "value_rounds")),
        *((f"{name}_at", "i8") for name in ("row", "windows", "shifts", "frequency", "chances", "choices", "values")),
    ],
    align=True,
)
# A start: its table, and where its first choices and its distribution are.
QUERY = np.dtype([(name, "i8") for name in ("table", "rounds", "place", "choices_at", "final_at")], align=True)
