"""The bankroll table's kernels, in numba.cuda."""
