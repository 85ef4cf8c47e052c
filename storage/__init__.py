"""The HDF5 result file. The only package that knows HDF5, and it knows no game."""
