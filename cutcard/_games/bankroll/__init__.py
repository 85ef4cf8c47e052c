"""The bankroll game for people: its functions, command, tables and plots."""
