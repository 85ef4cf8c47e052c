"""Sums over the states of a counted shoe."""
