"""Heads-up hold'em from the flop, turn or river, by discounted CFR.

One pass serves one player. The other's reach, a vector over hands, goes down the public tree, and the player's
counterfactual values come back up. A street's betting is the same on every run-out, so a pass takes it street by
street: model/tree.py has the betting, model/runouts.py the cards, and cfr.py states the method.
"""
