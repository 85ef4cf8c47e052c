"""Opening a GPU through CuPy or numba.cuda, and compiling and launching kernels on it."""
