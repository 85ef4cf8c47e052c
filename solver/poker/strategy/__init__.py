"""Storing a solved strategy, looking decisions up in it, and summing them into reports."""
