"""The table in Numba."""
