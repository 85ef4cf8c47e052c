"""Whole chips by table: every stake at every wealth, on each back end."""
