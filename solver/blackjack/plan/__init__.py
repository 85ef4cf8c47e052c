"""Index tables of the player's and the dealer's hands, which depend on no case."""
