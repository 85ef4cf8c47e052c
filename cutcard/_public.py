"""Every name that the package `cutcard` offers."""

from cutcard._api import dry_run, load, run, solve, status
from cutcard._bankroll import bankroll_distribution, bankroll_policy
from cutcard._poker import poker_strategy
from cutcard._rules import format_rules, parse_rules
from jobs.estimate import Estimate
from jobs.runner import RunSummary
from jobs.unfinished import Status
from jobs.version import __version__
from solver.bankroll.policy import Bet, Policy
from solver.errors import BackendError, ClusterError, InputError
from solver.poker.strategy import Strategy

__all__ = [
    "BackendError",
    "Bet",
    "ClusterError",
    "Estimate",
    "InputError",
    "Policy",
    "RunSummary",
    "Status",
    "Strategy",
    "__version__",
    "bankroll_distribution",
    "bankroll_policy",
    "dry_run",
    "format_rules",
    "load",
    "parse_rules",
    "poker_strategy",
    "run",
    "solve",
    "status",
]
