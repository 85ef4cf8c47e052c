"""Heads-up hold'em from the flop, turn or river, by discounted CFR.

One pass serves one player. The other's reach, a vector over hands, goes down the public tree, and the player's
counterfactual values come back up. A street's betting is the same on every run-out, so a pass takes it street by
street: tree.py has the betting, runouts.py the cards, and numpy_kernels.py states the method.
"""
