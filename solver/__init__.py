"""The games: their parameters, their mathematics and their NumPy and Numba kernels. No files and no printing."""
