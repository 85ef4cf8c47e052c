"""A second opinion on someone's own blackjack engine."""
