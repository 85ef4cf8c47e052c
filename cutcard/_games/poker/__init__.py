"""Poker for people: its functions, command, tables and plots."""
