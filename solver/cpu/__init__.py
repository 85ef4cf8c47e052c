"""Compiling kernels for the CPU with Numba, and the vectors that they compute on."""
