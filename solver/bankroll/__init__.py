"""Betting a bankroll on the colours of a deck.

With r red and b black cards left and wealth x, let W(r, b, x) be the objective summed over the C(r + b, r) orders of
those cards. A stake s that wins g(s) gives

    on red:    W(r - 1, b, x + g(s)) + W(r, b - 1, x - s)
    on black:  W(r - 1, b, x - s)    + W(r, b - 1, x + g(s))

and W is the best of these. No weights appear, so for a mean or a target W is a whole number and ties are exact.
A *move* is a signed stake: positive on red, negative on black. A *layer* is the states with the same cards left.

    table/                        whole chips: every stake at every wealth, on each back end
    methods/concave               whole chips without limits at even money, where a table would be too large
    methods/fixed_rule            whole chips under a rule that needs no table: `plays`, or `worst_case`
    methods/forward               follows any policy through the deck, for the distribution of the final wealth
    methods/divisible, stopping   a few numbers for each (r, b)
"""
