"""What a bankroll case consists of."""

import math
from collections.abc import Iterator

import numpy as np

from cutcard.solver.betting.conflicts import implied, implied_play, refuse_first, unused
from cutcard.solver.betting.money import MAX_MONEY, Chips
from cutcard.solver.core.columns import Columns
from cutcard.solver.core.given import Given
from cutcard.solver.core.parameters import Choice, Flag, Number, Odds, Whole

MAX_CARDS = 8 * 52


PARAMETERS = (
    Whole("red", 26, "the number of red cards in the deck", 0, MAX_CARDS),
    Whole("black", 26, "the number of black cards in the deck", 0, MAX_CARDS),
    Whole("cut", 0, "the number of cards at the end that are never dealt", 0, MAX_CARDS),
    Number("bankroll", 100, "the wealth to start with", 0, MAX_MONEY),
    Choice.of(
        "objective",
        "mean",
        "what is maximised, and reported as value",
        {
            "mean": "the mean final wealth, and then the least variance",
            "worst_case": "the least final wealth over all orders of the cards",
            "log": "the mean of its logarithm",
            "target": "the chance of ending with target or more, which needs chips",
            "stop": "the score of a game without money, which gains 1 for red and loses 1 for black, "
            "and may be left at any time",
        },
    ),
    Chips("target", None, "the wealth to reach, for the objective target", 1, MAX_MONEY),
    Flag("chips", False, "money comes in whole chips, and winnings are rounded down"),
    Chips("min_bet", 1, "the least stake, which needs chips", 1, MAX_MONEY),
    Chips("max_bet", math.inf, "the greatest stake, which needs chips", 1, MAX_MONEY, also=math.inf),
    Odds("payout", 1.0, "what a stake of 1 wins", 0.001, 100),
    Choice.of(
        "bet_on",
        "either",
        "the colours that may be bet on",
        {"either": "both", "red": "only red", "black": "only black"},
    ),
    Choice.of(
        "play",
        "optimal",
        "how stakes are chosen",
        {
            "optimal": "as is best for the objective",
            "when_certain": "all that the limits allow, once one colour is left",
            "flat": "flat_bet on the commoner colour",
            "kelly": "by the Kelly criterion",
        },
    ),
    Chips("flat_bet", None, "the stake of flat betting, which by default is min_bet", 1, MAX_MONEY),
    Number("kelly_fraction", 1.0, "the share of the Kelly stake that Kelly betting makes", 0, 10),
)


def cautions(given: Columns) -> Iterator[str]:
    """A play or an objective that is left out follows from these keys, so they are unused only beside another."""
    plays, objectives = set(given.get("play", ["kelly", "flat"])), set(given.get("objective", ["target"]))
    needs = {
        "kelly_fraction": ("kelly" in plays, 'play = "kelly"'),
        "flat_bet": ("flat" in plays, 'play = "flat"'),
        "target": ("target" in objectives, 'objective = "target"'),
    }
    for name in ("bankroll", "payout", "min_bet", "max_bet", "chips", "bet_on"):
        needs[name] = objectives != {"stop"}, 'objective = "mean", "log" or "target"'
    return unused(given, needs)


def settle(cases: Columns, given: Given) -> Columns:
    return implied_play(cases, given) | implied(cases, "objective", {"target": given.without("target", "objective")})


def complete(cases: Columns) -> Columns:
    """Refuse what contradicts itself, and give `flat_bet` its default."""
    objective, play, chips = cases["objective"], cases["play"], cases["chips"]
    least, most, cards = cases["min_bet"], cases["max_bet"], cases["red"] + cases["black"]
    flat_bet = np.where(np.isnan(cases["flat_bet"]), least, cases["flat_bet"])
    aims, flat, divisible = objective == "target", play == "flat", ~chips
    add_chips = "needs whole chips. Set chips = true."
    conflicts = {
        f"red and black add up to more than {MAX_CARDS} cards. Use a smaller deck.": cards > MAX_CARDS,
        "cut is more than the cards in the deck. Make it at most red + black.": cases["cut"] > cards,
        f"a bet limit {add_chips}": divisible & ((least != 1) | (most != math.inf)),
        f"the objective target {add_chips}": divisible & aims,
        f"the play flat {add_chips}": divisible & flat,
        "the objective target needs the wealth to reach. Give it as target.": aims & np.isnan(cases["target"]),
        "with chips, bankroll must be a whole number.": chips & (cases["bankroll"] % 1 != 0),
        "min_bet is more than max_bet. Lower it, or raise max_bet.": least > most,
        "flat_bet must be from min_bet to max_bet.": flat & ((flat_bet < least) | (flat_bet > most)),
        'the objective stop has no bets, so its play must be "optimal".': (objective == "stop") & (play != "optimal"),
    }
    refuse_first(conflicts)
    return cases | {"flat_bet": flat_bet}
