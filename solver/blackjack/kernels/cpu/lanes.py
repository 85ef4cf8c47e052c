"""The vectors in which hands are solved, with a shoe in each lane."""

import numpy as np

from cutcard.solver.cpu import simd

LANES = simd.WIDE_LANES
# A bit for each lane.
MASK = np.dtype(f"u{LANES // 8}")
EVERY_LANE = MASK.type(2**LANES - 1)
load, load_at, splat = simd.load_wide, simd.load_at_wide, simd.splat_wide


def empty_lanes(*shape: int) -> np.ndarray:
    return simd.empty_lanes(*shape, lanes=LANES)
