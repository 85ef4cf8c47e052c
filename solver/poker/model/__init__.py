"""The game itself: cards, ranges, the betting tree and the run-outs."""
