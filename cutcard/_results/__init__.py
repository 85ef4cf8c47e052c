"""Results for people, whatever the game: selecting cases, tables in a terminal, frames, export and plots."""
