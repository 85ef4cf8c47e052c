"""CUDA sources and their launchers: arrays in, arrays out. Importing this needs neither CuPy nor a GPU."""
