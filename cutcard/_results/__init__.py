"""Results for people: selecting cases, tables in a terminal, frames, export and plots."""
