"""The bankroll game's results on request."""

import xarray

from cutcard._results.one_case import final_wealth, one_case
from cutcard._results.selection import Results
from cutcard.solver.bankroll.policy import Policy
from cutcard.solver.bankroll.results import MAX_OUTCOMES, POLICY
from cutcard.solver.core.errors import InputError


def bankroll_policy(results: Results, case: int | None = None) -> Policy:
    """One case's policy. `results` is a file, or what `solve` or `load` returns, with "policy" among its outputs."""
    return Policy(**one_case(results, case, "bankroll", POLICY.name)[1])


def bankroll_distribution(results: Results, case: int | None = None) -> xarray.DataArray:
    """The chance of each final `wealth`, from results that have "distribution" among their outputs."""
    if not len(chances := final_wealth(results, case, "bankroll")):
        raise InputError(
            f"this case has no distribution: it has over {MAX_OUTCOMES:,} outcomes, its wealth can pass the end of "
            'its table, or its objective is stop. Ask for "quantiles" in outputs; or use chips with a max_bet, which '
            "keep the outcomes few."
        )
    return chances
