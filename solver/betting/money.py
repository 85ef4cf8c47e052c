"""Whole chips, and multiplying them by a payout without rounding on the way."""

import math
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from cutcard.solver.core.parameters import OptionalWhole

MAX_MONEY = 10**12


class Chips(OptionalWhole):
    def parse(self, value: object) -> float:
        unlimited = self.also and isinstance(value, str) and value.lower() in ("inf", "none")
        return super().parse(math.inf if unlimited else value)


def whole_or_infinite(amount: float) -> Any:
    """An int, which cannot overflow; or infinity where there is no limit."""
    return amount if amount == math.inf else int(amount)


@lru_cache(maxsize=4096)
def as_written(number: float) -> Fraction:
    """The decimal, or the ratio such as 4:3, that was rounded to this float."""
    decimal = Fraction(repr(number))
    for most in (10**3, 10**6, 10**9):
        if float(ratio := decimal.limit_denominator(most)) == number:
            return ratio if ratio.denominator < decimal.denominator / 1000 else decimal
    return decimal


def times(amounts: Any, factor: Fraction) -> Any:
    """`floor(amounts * factor)` without rounding or overflow on the way, for a whole number or an array of them."""
    numerator, denominator = factor.as_integer_ratio()
    if isinstance(amounts, np.ndarray) and numerator != denominator:
        largest = int(np.abs(amounts).max(initial=1)) * abs(numerator)
        if max(largest, denominator) >= 2**63:
            wide = amounts.astype(object) * numerator // denominator
            return wide.astype(amounts.dtype) if largest < 2**62 * denominator else wide
    return amounts * numerator // denominator
