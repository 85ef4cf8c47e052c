"""Poker for people: its function, command, table and plot."""
