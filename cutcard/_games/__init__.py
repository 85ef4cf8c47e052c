"""Each game's functions, commands, tables and plots, in a package of the game's name."""
