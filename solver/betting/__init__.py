"""What the two games about a bankroll share: `bankroll`, on the colours of a deck, and `trip`, on any repeated bet."""
