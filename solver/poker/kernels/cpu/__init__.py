"""A pass in Numba."""
