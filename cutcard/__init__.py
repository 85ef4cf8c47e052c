"""Exact expected values of card games, in batches.

cutcard.solve("blackjack", decks=2, hit_soft_17=True)   # one case
cutcard.run("job.toml", "out.h5")                       # a job, from a file or a dict
cutcard.load("out.h5")                                  # its results, as an xarray.Dataset
"""

from cutcard._shadowing import check_own_packages

check_own_packages()

from cutcard._api import load, run, solve  # noqa: E402
from cutcard._bankroll import bankroll_distribution, bankroll_policy  # noqa: E402
from cutcard._poker import poker_strategy  # noqa: E402
from jobs.runner import RunSummary  # noqa: E402
from jobs.version import __version__  # noqa: E402
from solver.bankroll.policy import Bet, Policy  # noqa: E402
from solver.errors import BackendError, InputError  # noqa: E402
from solver.poker.strategy import Strategy  # noqa: E402

__all__ = [
    "BackendError",
    "Bet",
    "InputError",
    "Policy",
    "RunSummary",
    "Strategy",
    "__version__",
    "bankroll_distribution",
    "bankroll_policy",
    "load",
    "poker_strategy",
    "run",
    "solve",
]
