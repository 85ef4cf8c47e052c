"""What solving a bankroll case gives."""

from dataclasses import replace

import numpy as np

from cutcard.solver.betting import distribution
from cutcard.solver.core.game import Field, RaggedResult, Result

COLOURS = ((-1, "black"), (0, "none"), (1, "red"))
MAX_OUTCOMES = 1_000_000

QUANTILES = replace(distribution.QUANTILES, on_request=True)
QUANTILE_ERROR = Result(
    "quantile_error",
    "the greatest share by which a quantile may be off; comes with quantiles",
    on_request=True,
    comes_with=(QUANTILES.name,),
)
RESULTS = (
    Result("value", "the objective, under the chosen play"),
    Result("mean", "mean of the final wealth"),
    Result("variance", "variance of the final wealth"),
    Result("ruin_prob", "chance of ending with nothing"),
    Result("first_bet", "the stake on the first card"),
    Result("first_colour", "the colour of the first bet", dtype=np.int8, flags=COLOURS),
    Result("cutoff_error", "estimated error from ending a table early: of value for log, of variance for mean"),
    QUANTILES,
    QUANTILE_ERROR,
)
POLICY = RaggedResult(
    "policy",
    "how to bet; a run is a range of wealths with so many cards of each colour left",
    (
        Field("red_left", "run", "red cards left", np.int16),
        Field("black_left", "run", "black cards left", np.int16),
        Field("fraction", "run", "divisible money: the share of wealth to stake, positive on red, negative on black"),
        Field("quits", "run", "the objective stop: the player quits", np.bool_),
        Field("first_wealth", "run", "chips: the least wealth in the run", np.int64),
        Field("last_wealth", "run", "chips: the greatest wealth in the run, where the table ends", np.int64),
        Field("passes_above", "run", "chips: the player passes at every wealth above the run", np.bool_),
        Field("first_entry", "run", "chips: where the run's stakes start, counted from the case's first", np.int64),
        Field("stake", "entry", "chips: the stake at each wealth, positive on red, negative on black", np.int64),
    ),
)
DISTRIBUTION = RaggedResult(
    "distribution",
    f"the final wealth's distribution; empty where it has over {MAX_OUTCOMES:,} outcomes or is not known exactly",
    distribution.DISTRIBUTION_FIELDS,
)
# These need the play to be followed through the deck.
OF_FINAL_WEALTH = frozenset([DISTRIBUTION.name, QUANTILES.name, QUANTILE_ERROR.name])
