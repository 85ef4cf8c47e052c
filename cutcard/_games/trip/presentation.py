"""What a trip adds to the shared commands."""

from functools import partial

from cutcard._games.trip import plots, views
from cutcard._games.trip.results import trip_distribution, trip_policy, trip_value_function
from cutcard._results.presentation import Presentation, Trial
from cutcard.solver.core.parameters import Text, Whole
from cutcard.solver.trip.parameters import MAX_ROUNDS

PRESENTATION = Presentation(
    views={
        "policy": partial(views.print_by_wealth, trip_policy),
        "value_function": partial(views.print_by_wealth, trip_value_function),
        "distribution": views.print_distribution,
    },
    plots={
        "policy": partial(plots.draw_by_wealth, trip_policy),
        "value_function": partial(plots.draw_by_wealth, trip_value_function),
        "distribution": plots.draw_distribution,
    },
    options=(
        Whole(
            "rounds_left",
            None,
            "the round of a trip's policy to show, by state",
            1,
            MAX_ROUNDS,
        ),
        Text("state", None, "for a trip's policy: the state to show through the rounds"),
    ),
    frames={
        "policy": lambda case: views.columns_of(trip_policy(case)),
        "value_function": lambda case: views.columns_of(trip_value_function(case)),
        "distribution": lambda case: views.columns_of(trip_distribution(case)),
    },
    describe=views.describe,
    flags={
        "The bet": "outcomes chances table",
        "The trip": "rounds bankroll target objective risk_aversion floor cap",
        "The stakes": "",
    },
    trial=Trial(
        {"rounds": 3, "bankroll": 4, "outcomes": [1.5, -1], "objective": "target", "target": 9},
        ["value", "variance"],
        1e-12,
    ),
)
