"""Strategies that are held fixed: charts, and the best play for a full shoe."""
