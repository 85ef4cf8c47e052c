"""Blackjack's CUDA kernels, which CuPy launches."""
