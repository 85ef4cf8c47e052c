"""The barreling game for people: its command."""
