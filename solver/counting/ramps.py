"""A user's own bets by count, and a spread, as people write them."""

import re
from typing import NamedTuple

import numpy as np

from cutcard.solver.core.parameters import Number, Text, number_or_text

MOST_SPREAD, MOST_COUNT = 1000, 1000
_AMOUNT = r"(?:\d{1,3}(?:,\d{3})+(?![\d:=])|\d+)(?:\.\d+)?|\.\d+"
# As in 2:4, TC +2 = 4 units, TC 4+: $80, or <=0: 10€.
_STEP = re.compile(
    r"(?:(?:tc|rc|true count|count|at)\s*)*(?P<before><=|≤|>=|≥)?\s*(?P<count>[+-]?\d+)"
    r"(?:\s*(?:-|to)\s*[+-]?\d+)?\s*(?P<after>\+|-|(?:or|and) \w+)?\s*(?::|=|->|→)\s*"
    rf"(?P<sign>[$€£]?)\s*(?P<bet>{_AMOUNT})(?P<suffix>\s*[€£](?!\s*\d)|\$|\s*(?:units?|u|x)\b)?[\s,;]*"
)
_DOWNWARDS = ("<=", "≤", "-", "or less", "or lower", "or below", "and below", "and under", "or under")


class Steps(NamedTuple):
    # Each bet holds from its count up to the next, and the first holds below its count too.
    counts: np.ndarray
    bets: np.ndarray
    is_money: bool

    @classmethod
    def of(cls, ramp: str) -> "Steps":
        """From what `Ramp.parse` gives, if that is not empty."""
        counts, bets = np.array([step.split(":") for step in ramp.replace("$", "").split(",")], float).T
        return cls(counts.astype(int), bets, "$" in ramp)

    @property
    def least(self) -> float:
        return float(self.bets[self.bets > 0].min())

    def at(self, counts: np.ndarray) -> np.ndarray:
        return self.bets[(np.searchsorted(self.counts, counts, side="right") - 1).clip(min=0)]


class Ramp(Text):
    @property
    def allowed(self) -> str:
        return "counts, each with its bet in units or in money, such as 0:1, 1:2, 3:8 or 0:$10, 2:$40"

    def parse(self, value: object) -> str:
        if not (text := re.sub("[\u2212\u2013]", "-", super().parse(value)).strip().lower()):
            return ""
        if _STEP.sub("", text) or not (steps := list(_STEP.finditer(text))):
            raise self.refuse(value)
        counts, bets = [int(step["count"]) for step in steps], [float(step["bet"].replace(",", "")) for step in steps]
        if (np.diff(counts) <= 0).any() or np.abs(counts).max() > MOST_COUNT:
            raise self.refuse(value, f"The counts must rise, between -{MOST_COUNT} and {MOST_COUNT}.")
        if any(step[mark] in _DOWNWARDS for step in steps[1:] for mark in ("before", "after")):
            raise self.refuse(value, "Each bet holds from its count upwards, so only the first can be for less.")
        in_money = {bool(re.search("[$€£]", step[0])) for step, bet in zip(steps, bets, strict=True) if bet}
        if len(in_money) > 1:
            raise self.refuse(value, "Give a currency sign to every bet, or to none.")
        if not 0 < max(bets) <= MOST_SPREAD * max(min(filter(None, bets), default=0), 1):
            raise self.refuse(value, f"The greatest bet must be above 0, and at most {MOST_SPREAD} times the least.")
        sign = "$" if True in in_money else ""
        return ",".join(f"{count}:{sign}{number_or_text(str(bet))}" for count, bet in zip(counts, bets, strict=True))


class Spread(Number):
    """It may be written as 1-8, 1:8 or 1 to 8."""

    def parse(self, value: object) -> float:
        ends = re.fullmatch(r"\$?(\d+\.?\d*) *(?:-|\u2013|:|to|-to-) *\$?(\d+\.?\d*)", str(value).strip().lower())
        if not ends or not (least := float(ends[1])):
            return super().parse(value)
        if least != 1 or "$" in ends[0]:
            raise self.refuse(value, f"Give the spread {float(ends[2]) / least:g}, and the base_bet {least:g}.")
        return super().parse(float(ends[2]))
