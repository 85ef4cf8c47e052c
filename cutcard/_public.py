"""Every name that the package `cutcard` offers."""

from cutcard._api import dry_run, load, run, solve, status
from cutcard._bankroll import bankroll_distribution, bankroll_policy
from cutcard._charts import chart_departures
from cutcard._counting import betting_correlation, count_table
from cutcard._hands import explain_split, hand_values
from cutcard._looking.export import export
from cutcard._looking.frames import to_frame, unstack
from cutcard._looking.plots import plot
from cutcard._opinion.search import Comparison, compare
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
    "Comparison",
    "Estimate",
    "InputError",
    "Policy",
    "RunSummary",
    "Status",
    "Strategy",
    "__version__",
    "bankroll_distribution",
    "bankroll_policy",
    "betting_correlation",
    "chart_departures",
    "compare",
    "count_table",
    "dry_run",
    "explain_split",
    "export",
    "format_rules",
    "hand_values",
    "load",
    "parse_rules",
    "plot",
    "poker_strategy",
    "run",
    "solve",
    "status",
    "to_frame",
    "unstack",
]
