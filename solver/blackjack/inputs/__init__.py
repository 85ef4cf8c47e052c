"""Rules, cards and shoes as users give them."""
