"""Storing a solved strategy, and looking decisions up in it."""
