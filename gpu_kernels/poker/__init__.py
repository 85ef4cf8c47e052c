"""Poker's CUDA kernel, which CuPy launches."""
