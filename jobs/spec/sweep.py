"""The values of one key of a sweep: one value, a list, or a range."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from cutcard.jobs.spec.job import as_column
from cutcard.solver.core.errors import InputError, show, suggest
from cutcard.solver.core.parameters import Number, Parameter, as_number

MAX_RANGE = 1_000_000
_RANGE_KEYS = ("from", "to", "step")


def swept_values(parameter: Parameter, given: Any) -> np.ndarray:
    if isinstance(given, dict):
        values = _range(parameter, given)
    elif isinstance(given, list) and (
        not parameter.is_list or parameter.lists_text(given) or any(isinstance(item, list) for item in given)
    ):
        values = given
    else:
        values = [given]
    if not values:
        raise InputError(f"{parameter.name} has an empty list, which leaves no cases. Give a value or remove the key.")
    return as_column(parameter, [member for value in values for member in parameter.members(parameter.parse(value))])


def _range(parameter: Parameter, given: dict[str, Any]) -> list[float]:
    name = parameter.name
    if not isinstance(parameter, Number):
        raise InputError(f"{name} is not a number, so it takes no range. Give one value or a list.")
    for key, value in given.items():
        if key not in _RANGE_KEYS:
            raise InputError(f"the range of {name} has no key {show(key)}. {suggest(key, _RANGE_KEYS)}")
        if (number := as_number(value)) is None or math.isinf(number):
            raise InputError(f"'{key}' in the range of {name} must be a finite number, not {show(value)}.")
    if "from" not in given or "to" not in given:
        raise InputError(f"the range of {name} needs both ends, as in {{ from = 1, to = 8 }}.")
    parameter.parse(given["from"])
    parameter.parse(given["to"])

    # Read as the decimals written, so that 1.0 in steps of 0.1 gives 1.2 and reaches 1.5.
    first, last, step = (Fraction(str(given.get(key, 1))) for key in _RANGE_KEYS)
    if step == 0 or (last - first) / step < 0:
        raise InputError(f"the range of {name} never gets from {given['from']} to {given['to']}. Check its step.")
    steps = (last - first) // step
    if steps >= MAX_RANGE:
        raise InputError(f"the range of {name} has more than {MAX_RANGE:,} values. Use a larger step.")
    scale = math.lcm(first.denominator, step.denominator)
    start, stride = int(first * scale), int(step * scale)
    return [(start + index * stride) / scale for index in range(steps + 1)]
