"""What a trip consists of."""

import math
from collections.abc import Iterator

import numpy as np

from cutcard.solver.betting.conflicts import implied, implied_play, refuse_first, unused
from cutcard.solver.betting.money import MAX_MONEY, Chips
from cutcard.solver.core.columns import Columns
from cutcard.solver.core.errors import CaseError, InputError
from cutcard.solver.core.given import Given
from cutcard.solver.core.parameters import Choice, Flag, Number, NumberList
from cutcard.solver.trip.ramp_money import money_of_ramps
from cutcard.solver.trip.table_files import Ratio, StatesFile
from cutcard.solver.trip.wager import MAX_OUTCOME, from_lists, unpacked

MAX_ROUNDS = 1_000_000


class Ratios(NumberList):
    """Entries may be written as 18/38 or 60%. `complete` gives the default, unless there is a table."""

    @property
    def unset(self) -> None:
        return None

    def entry(self, value: object) -> str:
        one = Ratio(f"each of {self.name}", None, "", self.lowest, self.highest)
        return super().entry(one.parse_text(value) if isinstance(value, str) else one.parse(value))


_OUTCOMES = Ratios("outcomes", "1,-1", "the possible net wins of a stake of 1", -MAX_OUTCOME, MAX_OUTCOME)
_CHANCES = Ratios("chances", "0.5,0.5", "the chance of each outcome. They add up to 1", 0, 1)
PARAMETERS = (
    Chips(
        "rounds",
        100,
        "the number of rounds. With inf, play goes on to the target or to ruin",
        0,
        MAX_ROUNDS,
        also=math.inf,
    ),
    Chips("bankroll", 100, "the chips to start with", 0, MAX_MONEY),
    _OUTCOMES,
    _CHANCES,
    StatesFile("table", None, "a table of states, such as counts, each with its own outcomes and chances"),
    Chips("min_bet", 1, "the least stake", 1, MAX_MONEY),
    Chips("max_bet", math.inf, "the greatest stake", 1, MAX_MONEY, also=math.inf),
    Chips("bet_step", 1, "the stakes are min_bet, min_bet + bet_step and so on", 1, MAX_MONEY),
    Flag("may_pass", True, "the player may sit out a round"),
    Ratio(
        "cover",
        None,
        "a stake needs this many times as much wealth. By default that covers the worst loss",
        0.001,
        MAX_OUTCOME,
    ),
    Chips("floor", 0, "play ends at or below this wealth", 0, MAX_MONEY),
    Chips("cap", math.inf, "wealth above this is cut down to it, and play goes on", 1, MAX_MONEY, also=math.inf),
    Choice.of(
        "objective",
        "mean",
        "what is maximised, and reported as value",
        {
            "mean": "the mean of the final wealth X",
            "log": "the mean of ln X",
            "crra": "the mean of X^(1 - g) / (1 - g), for g = risk_aversion",
            "target": "the chance of reaching target",
        },
    ),
    Number("risk_aversion", 2, "the g of the objective crra. With 1, that is the same as log", 0, 20),
    Chips("target", None, "the wealth to reach. Under the objective target, play ends there", 1, MAX_MONEY),
    Choice.of(
        "play",
        "optimal",
        "how stakes are chosen",
        {
            "optimal": "as is best for the objective",
            "flat": "flat_bet in every round",
            "kelly": "by the Kelly criterion, on the whole wealth",
            "ramp": "each state's bet in the table, times base_bet",
        },
    ),
    Chips("flat_bet", None, "the stake of flat betting, which by default is min_bet", 1, MAX_MONEY),
    Number(
        "base_bet", None, "the unit of a bet ramp. By default it is the table's own, or else min_bet", 0.01, MAX_MONEY
    ),
    Number("kelly_fraction", 1.0, "the share of the Kelly stake that Kelly betting makes", 0, 10),
)


def cautions(given: Columns) -> Iterator[str]:
    """A play or an objective that is left out follows from these keys, so they are unused only beside another."""
    plays, objectives = set(given.get("play", ["kelly", "flat", "ramp"])), set(given.get("objective", ["crra"]))
    needs = {
        "kelly_fraction": ("kelly" in plays, 'play = "kelly"'),
        "flat_bet": ("flat" in plays, 'play = "flat"'),
        "base_bet": ("ramp" in plays, 'play = "ramp"'),
        "risk_aversion": ("crra" in objectives, 'objective = "crra"'),
    }
    return unused(given, needs)


def settle(cases: Columns, given: Given) -> Columns:
    """Adds the packed `wager`. A simple play does not aim, so beside one a target only adds `target_prob`."""
    cases = cases | _wager_columns(cases) | implied_play(cases, given)
    if (has_unit := given.without("base_bet", "play") & (cases["play"] == "optimal")).any():
        cases["play"] = np.where(has_unit, "ramp", cases["play"])
    aims = given.without("target", "objective") & ((cases["play"] == "optimal") | np.isinf(cases["rounds"]))
    cases |= implied(cases, "objective", {"target": aims, "crra": given.without("risk_aversion", "objective")})
    return cases | money_of_ramps(cases, given)


def complete(cases: Columns) -> Columns:
    """Refuse what contradicts itself, and give the defaults that depend on other keys."""
    least, most, flat = cases["min_bet"], cases["max_bet"], cases["play"] == "flat"
    wagers = {text: unpacked(text) for text in set(cases["wager"])}
    by_wager = {text: (each.worst_loss or 1, np.isnan(each.ramp).any()) for text, each in wagers.items()}
    worst_loss, lacks_ramp = np.array([by_wager[text] for text in cases["wager"]], np.float64).T
    flat_bet = np.where(np.isnan(cases["flat_bet"]), least, cases["flat_bet"])
    not_a_stake = (flat_bet < least) | (flat_bet > most) | ((flat_bet - least) % cases["bet_step"] != 0)
    lacks_target = (cases["objective"] == "target") & np.isnan(cases["target"])
    refuse_first(
        {
            "min_bet is more than max_bet. Lower it, or raise max_bet.": least > most,
            "the objective target needs the wealth to reach. Give it as target.": lacks_target,
            "rounds = inf needs a trip that ends. Give a target, under the objective target, and no lower cap.": (
                np.isinf(cases["rounds"]) & ((cases["objective"] != "target") | (cases["target"] > cases["cap"]))
            ),
            "flat_bet must be a stake: min_bet plus a multiple of bet_step, up to max_bet.": flat & not_a_stake,
            "the play ramp needs a bet for every state. Give a table with the column bet, or a counting result "
            'with "bet" among its outputs.': (cases["play"] == "ramp") & (lacks_ramp > 0),
        }
    )
    return cases | {"flat_bet": flat_bet, "cover": np.where(np.isnan(cases["cover"]), worst_loss, cases["cover"])}


def _wager_columns(cases: Columns) -> Columns:
    names = "table", "outcomes", "chances"
    keys = list(zip(*(cases[name].tolist() for name in names), strict=True))
    found = {}
    for key in dict.fromkeys(keys):
        try:
            found[key] = _wager_row(*key)
        except InputError as error:
            raise CaseError(keys.index(key), str(error)) from None
    return dict(zip(("wager", *names), np.array([found[key] for key in keys], object).T, strict=True))


def _wager_row(table: str | None, outcomes: str | None, chances: str | None) -> tuple[str, str, str, str]:
    if table:
        if outcomes is not None or chances is not None:
            raise InputError("a table takes the place of outcomes and chances. Give one or the other.")
        wager, _, name = table.partition("\0")
        return wager, name, "", ""
    outcomes = _OUTCOMES.default if outcomes is None else outcomes
    chances = _CHANCES.default if chances is None else chances
    return from_lists(outcomes, chances), "", outcomes, chances
