"""What solving a case of counting gives."""

from dataclasses import replace

import numpy as np

from cutcard.solver.betting.distribution import QUANTILES
from cutcard.solver.blackjack.parameters import Shoe
from cutcard.solver.blackjack.results import NO_ACTION
from cutcard.solver.blackjack.results import RESULTS as OF_BLACKJACK
from cutcard.solver.core.columns import Columns
from cutcard.solver.core.game import Result, asked_together
from cutcard.solver.core.parameters import Axis
from cutcard.solver.counting.indices import CODES, INDEX_ROWS
from cutcard.solver.counting.net_wins import possible_net_wins
from cutcard.solver.counting.side_bets import COUNTED


def _counts(cases: Columns) -> np.ndarray:
    spans = np.unique(np.column_stack([cases["lowest_count"], cases["highest_count"]]), axis=0)
    return np.unique(np.concatenate([np.arange(lowest, highest + 1) for lowest, highest in spans]))


_CHART, _VARIANT_CHART = (each for each in OF_BLACKJACK if each.name in ("chart", "variant_chart"))
_COUNT = Axis("count", (), "the count before a round, rounded down; a case's two ends hold all beyond them", _counts)
_NET_WIN = Axis("net_win", (), "in first bets", possible_net_wins)
_CELLS = (Axis("index_row", INDEX_ROWS, "the hand, and what its index decides"), _CHART.axes[1])
_PLAYS = ((NO_ACTION, "none"), *enumerate(CODES))
_SHOWN_WITH = ("index", "index_worth")

_OF_SIDE_BET = [replace(each, name=f"side_bet_{each.name}") for each in COUNTED]
_OF_TRIP = (
    Result("trip_ruin_prob", "the chance of losing trip_bankroll within the hours"),
    Result("trip_ahead_prob", "the chance of ending the trip with more than trip_bankroll"),
    Result("trip_quantiles", "the money at the end of the trip", QUANTILES.axes),
)
_ESTIMATES = (
    Result("perfect_score", "the SCORE of perfect betting and play, at the same spread"),
    Result("perfect_betting_score", "the SCORE of perfect betting with the chart's play"),
    Result("share_of_perfect", "score over perfect_score"),
    Result("sampled_score", "the system's own SCORE on the sampled shoes, as a check on score"),
)
_OF_PERFECT = (
    *(each for estimate in _ESTIMATES for each in (estimate, Result(f"{estimate.name}_se", "its standard error"))),
    Result("perfect_unsolved", "the sampled shoes that may run out, and so are valued by their count", dtype=np.int32),
)
OF_SIDE_BET, OF_TRIP, OF_PERFECT = (tuple(each.name for each in own) for own in (_OF_SIDE_BET, _OF_TRIP, _OF_PERFECT))

RESULTS = (
    Result("score", "SCORE, 10^6 m^2 / s^2: the win in 100 rounds with a bankroll of 10,000 and Kelly bets"),
    Result("win_rate", "m, the mean of a round in units, watched rounds included"),
    Result("round_sd", "s, its standard deviation"),
    Result("n0", "s^2 / m^2: the rounds until the mean win is one standard deviation"),
    Result("kelly_bankroll", "s^2 / m: the bankroll in units that these bets make grow fastest"),
    Result("flat_ev", "the mean of a round for a flat bettor, cut card included"),
    Result(
        "has_edge",
        "m is positive; otherwise score, n0, kelly_bankroll and bankroll_needed are NaN",
        dtype=np.bool_,
        caution="have no edge with these bets, and so no SCORE. Try a wider spread, a deeper cut or a min_count.",
    ),
    Result("unit", "a bet of 1, in money; NaN without bankroll, base_bet or min_bet", comes_with=("bet",)),
    Result("hourly_win", "the mean win of an hour, in money"),
    Result("hourly_sd", "the standard deviation of an hour, in money"),
    Result("risk_of_ruin", "the chance of ever losing the bankroll, if the unit is never changed"),
    Result("bankroll_needed", "the bankroll at which that chance is risk"),
    Result("kelly_fraction_bet", "the fraction of the Kelly bets that these are, for the bankroll"),
    Result(
        "bankroll_for_fraction",
        "the bankroll for which these bets would meet kelly_fraction or max_risk",
        asked_by=("bankroll",),
    ),
    Result(
        "bankroll_suffices",
        "the table's minimum does not force larger bets than kelly_fraction or max_risk allows",
        dtype=np.bool_,
        caution="must bet more than kelly_fraction or max_risk allows, because of the table's minimum. "
        "bankroll_for_fraction is the bankroll that it would take.",
    ),
    Result("frequency", "the share of rounds", (_COUNT,)),
    Result("advantage", "the mean net win of a round, with a bet of 1 on each hand and with insurance", (_COUNT,)),
    Result("variance", "its variance", (_COUNT,)),
    Result("bet", "the bet on each hand, in units; 0 where the round is watched", (_COUNT,)),
    Result("tags", "the system's tags", (Shoe.axis,)),
    Result("chart", "the chart", _CHART.axes, np.int8, _CHART.flags, comes_with=_SHOWN_WITH),
    Result(
        "variant_chart",
        "its rows by number of cards, where it has them",
        _VARIANT_CHART.axes,
        np.int8,
        _CHART.flags,
        comes_with=("chart", *_SHOWN_WITH),
    ),
    Result("index", "each index; NaN where there is none", _CELLS, comes_with=_SHOWN_WITH),
    Result(
        "at_or_above",
        "the play from the index on; none leaves it to the chart",
        _CELLS,
        np.int8,
        _PLAYS,
        comes_with=_SHOWN_WITH,
    ),
    Result("below", "the play below the index", _CELLS, np.int8, _PLAYS, comes_with=_SHOWN_WITH),
    Result(
        "index_worth",
        "what each index adds to the chart's win_rate, with the bets for the chart alone",
        _CELLS,
        on_request=True,
    ),
    Result("insurance_correlation", "the correlation of the tags with the effects of removal on insurance"),
    Result(
        "betting_correlation", "the correlation of the tags with the effects of removal on a round", on_request=True
    ),
    Result("playing_efficiency", "the share of perfect play's gain that an index for every play gets", on_request=True),
    Result(
        "net_win_prob",
        "the chance of each net win, for a bet of 1",
        (_COUNT, _NET_WIN),
        on_request=True,
        comes_with=OF_TRIP,
        asked_by=("hours",),
    ),
    Result(
        "net_win_exact",
        "nothing in variance or net_win_prob is estimated: a lone hand is never split, and there is no side count",
        dtype=np.bool_,
        comes_with=("net_win_prob",),
    ),
    *asked_together(_OF_SIDE_BET, by="side_bet"),
    *asked_together(_OF_TRIP, by="hours"),
    *asked_together(_OF_PERFECT, by="perfect"),
)
