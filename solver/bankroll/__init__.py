"""Betting a bankroll on the colours of a deck.

With r red and b black cards left and wealth x, let W(r, b, x) be the objective summed over the C(r + b, r) orders of
those cards. A stake s that wins g(s) gives

    on red:    W(r - 1, b, x + g(s)) + W(r, b - 1, x - s)
    on black:  W(r - 1, b, x - s)    + W(r, b - 1, x + g(s))

and W is the best of these. No weights appear, so for a mean or a target W is a whole number and ties are exact.
A *move* is a signed stake: positive on red, negative on black. A *layer* is the states with the same cards left.

    tables, table_plan, *_kernels   whole chips: every stake at every wealth, on each back end
    concave                         whole chips without limits at even money, where a table would be too large
    walked, guarantee, plays        whole chips under a rule that needs no table, followed forwards by `walk`
    divisible, stopping             a few numbers for each (r, b)
"""
