"""What a barreling case consists of."""

import numpy as np

from cutcard.solver.core.columns import Columns
from cutcard.solver.core.errors import refuse_where
from cutcard.solver.core.parameters import Number, NumberList, Whole

# Bluffs per value bet can double with each street, and must fit a float64.
MAX_STREETS = 1000
_DEFAULT_STREETS, _DEFAULT_BET = 3, 0.3


class Streets(Whole):
    @property
    def unset(self) -> int:
        return 0


class Bet(Number):
    @property
    def unset(self) -> float:
        return np.nan


PARAMETERS = (
    Streets(
        "streets", _DEFAULT_STREETS, "the number of rounds of betting, unless street_bets says how many", 1, MAX_STREETS
    ),
    Bet("bet", _DEFAULT_BET, "the bet on every street, as a share of that street's pot", 0.0001, 1000),
    NumberList("street_bets", None, "a bet for each street, in place of bet", 0.0001, 1000),
    Number("nuts", 0.5, "the chance that the hero holds the nuts, and not air", 0, 1),
    Number("pot", 100, "the pot to start with", 0, 10**12),
    NumberList("blank", None, "for each street but the last, the chance that the next card hides the hand", 0, 1),
)


def complete(cases: Columns) -> Columns:
    """Refuse lists of the wrong length. A list that was left out becomes empty, and then `bet` or 1 applies."""
    lists = {
        name: np.where(np.equal(cases[name], np.array(None)), "", cases[name]) for name in ("street_bets", "blank")
    }
    bets, blanks = (np.array([text.count(",") + bool(text) for text in lists[name]]) for name in lists)
    streets = np.where(cases["streets"] > 0, cases["streets"], np.where(bets > 0, bets, _DEFAULT_STREETS))
    refuse_where((bets > 0) & ~np.isnan(cases["bet"]), "bet and street_bets are both given. Keep one of them.")
    refuse_where(streets > MAX_STREETS, f"street_bets has over {MAX_STREETS} streets. Give fewer.")
    for count, wanted, message in (
        (bets, streets, "street_bets has {0} bets for {1} streets. Give one for each."),
        (blanks, streets - 1, "blank has {0} chances for {1} streets. Give one for each but the last."),
    ):
        refuse_where((count > 0) & (count != wanted), message, count, streets)
    bet = np.where(np.isnan(cases["bet"]) & (bets == 0), _DEFAULT_BET, cases["bet"])
    return cases | lists | {"streets": streets.astype(np.int32), "bet": bet}


def by_street(texts: np.ndarray, otherwise: np.ndarray, width: int) -> np.ndarray:
    """[case, street], from lists as text. A case with an empty list takes `otherwise` on every street."""
    numbers: dict[str, int] = {}
    which = np.array([numbers.setdefault(text, len(numbers)) for text in texts])
    distinct = np.full((len(numbers), width), np.nan)
    for row, text in zip(distinct, numbers, strict=True):
        values = [float(word) for word in text.split(",") if word]
        row[: len(values)] = values
    return np.where(np.isnan(distinct[which]), otherwise[:, None], distinct[which])
