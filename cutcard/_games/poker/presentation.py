"""What poker adds to the shared commands."""

from cutcard._games.poker import plots, views
from cutcard._games.poker.results import poker_strategy
from cutcard._results.presentation import Presentation, Trial
from cutcard.solver.core.parameters import Text

_SPOT = {"board": "Ks9h5h2c", "oop_range": "99,AKs,87s", "ip_range": "KQs,JTs", "pot": 1, "stack": 1, "accuracy": 0.001}

PRESENTATION = Presentation(
    views={"strategy": views.print_strategy},
    plots={"range": plots.draw_range},
    options=(Text("line", None, 'for a poker decision: the play so far, as in "bet 30, call, 7d"'),),
    frames={"poker_strategy": lambda case: poker_strategy(case).columns()},
    trial=Trial(_SPOT, ["ev_oop", "equity_oop"], 0.004),
)
