"""The kernels of a trip, in numba.cuda."""
