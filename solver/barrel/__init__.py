"""The barreling game: nuts or air against a bluff-catcher, over several streets. docs/barrel.md derives the form."""
