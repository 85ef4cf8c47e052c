"""Blackjack's kernels, called directly."""

from dataclasses import replace

import numpy as np

from cutcard.jobs.spec.job_file import job_from_dict
from cutcard.solver.blackjack.payoffs import PAYOUT
from cutcard.solver.blackjack.shoes import counts_of
from cutcard.solver.blackjack.stages import Stages
from cutcard.solver.blackjack.strategy.compiled import polynomial_of
from cutcard.solver.blackjack.strategy.fixed import strategy_keys
from cutcard.solver.blackjack.strategy.play import Strategies


def columns_of(cases):
    return job_from_dict({"game": "blackjack", "case": cases}).cases(np.arange(len(cases)))


def by_polynomial(cases, kernels):
    """`round_ev` of cases that share a fixed strategy, however few they are."""
    columns = columns_of(cases)
    (key,), _ = strategy_keys(columns)
    return kernels.evaluate(polynomial_of(key), counts_of(columns))


def request_with_payouts(payout):
    """One deck's hand tables, where a win, a tie and a dealer's 22 return these."""
    columns = columns_of([{"decks": 1, "max_hands": 2}])
    request = Stages(columns, Strategies([], np.array([-1]))).request
    return replace(request, graphs=[replace(request.graphs[0], payouts=np.array([payout], PAYOUT))])
