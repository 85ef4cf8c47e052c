"""A trip: a bankroll of whole chips, and so many independent rounds of any bet.

Before each round a state is drawn and shown, and the player stakes or passes. A stake s and an outcome o change the
wealth by floor(s * o). With t rounds left and wealth x, the best that can be had is

    V(t, x) = sum over states of frequency * max over stakes of
                  sum over outcomes of chance * V(t - 1, x + floor(s * o))

where a pass is V(t - 1, x), and V is the objective of x once play has ended. A simple play has its own stake in place
of the max. Following the chosen stakes forwards from the bankroll then gives the distribution of the final wealth.

    wager, table_files   the states, outcomes and chances, and reading them
    rules, plays         what cases can share; the stakes of flat, kelly and ramp
    table/               which wealths are needed, and V on each back end
    batch, limits        from cases to results; refusing a case that is too large
"""
