"""What solving a trip gives."""

import re

import numpy as np

from cutcard.solver.betting.distribution import DISTRIBUTION_FIELDS, QUANTILES
from cutcard.solver.core.columns import Columns
from cutcard.solver.core.game import Field, RaggedResult, Result
from cutcard.solver.core.parameters import Axis
from cutcard.solver.trip.wager import unpacked


def _state_labels(cases: Columns) -> np.ndarray:
    """Counts are numbers, so that they come in order."""
    names = {name for text in set(cases["wager"]) for name in unpacked(text).states}
    are_counts = all(re.fullmatch(r"0|-?[1-9][0-9]{0,8}", name) for name in names)
    return np.array([int(name) for name in names] if are_counts else list(names))


def _by_round(name: str, description: str, entry: Field) -> RaggedResult:
    fields = (
        Field("state_index", "row", "a state of the case, by its place along the result's axis state", np.int32),
        Field("frequency", "row", "its share of the rounds"),
        Field("wealth", "column", "a wealth, in rising order", np.int64),
        entry,
    )
    return RaggedResult(name, f"{description}, by rounds left (from 1), state and wealth, in that order", fields)


STATE = Axis("state", (), "what is shown before a round", _state_labels)
POLICY = _by_round("policy", "the stake", Field("stake", "entry", "0 for no bet; NaN where play cannot come"))
VALUE_FUNCTION = _by_round(
    "value_function",
    "the objective once the state is shown",
    Field("value", "entry", "the objective from here on; NaN where play cannot come"),
)
DISTRIBUTION = RaggedResult("distribution", "the final wealth's distribution", DISTRIBUTION_FIELDS)

# These come from the distribution.
SUMMARIES = (
    Result("mean", "mean of the final wealth"),
    Result("variance", "variance of the final wealth"),
    QUANTILES,
    Result("ruin_prob", "chance of ending at or below floor, or with too little for the least stake"),
    Result("target_prob", "chance of ending with target or more; NaN without a target"),
)
RESULTS = (
    Result("value", "the objective, under the chosen play"),
    *SUMMARIES,
    Result(
        "first_bet",
        "the stake in the first round; 0 for no bet, and NaN for a state that the case lacks",
        (STATE,),
        comes_with=(POLICY.name, VALUE_FUNCTION.name),
    ),
)
