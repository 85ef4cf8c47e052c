"""Blackjack for people: its functions, commands, tables and plots."""
