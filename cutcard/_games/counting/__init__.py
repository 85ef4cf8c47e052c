"""Counting for people: its command, tables and plots."""
