"""Blackjack rules as players write them."""

from collections.abc import Mapping
from typing import Any, cast

import numpy as np
import xarray

from cutcard._results.selection import has_parameter
from cutcard.jobs.spec.job_file import one_case_job
from cutcard.solver.blackjack.game import BLACKJACK, RULES
from cutcard.solver.blackjack.inputs.rule_notation import write_rules
from cutcard.solver.core.errors import InputError


def parse_rules(text: str) -> dict[str, Any]:
    """The parameters that a text such as "6D H17 DAS LS" sets."""
    return dict(RULES.read(RULES.parse(text)))


def format_rules(case: Mapping[Any, Any]) -> str:
    """The rules of one case in that form, from its parameters, from what `solve` returns, or from one row of `load`."""
    if not hasattr(case, "attrs"):
        (columns,) = one_case_job(BLACKJACK.name, case, None).chunks()
        return write_rules({name: column[:1].tolist()[0] for name, column in columns.items()})
    if case.attrs.get("game") != BLACKJACK.name or np.ndim(case["decks"]):
        raise InputError("format_rules takes one case of blackjack. Pick it first, as in tables.isel(case=0).")
    tables = cast(xarray.Dataset, case)
    return write_rules(
        {
            each.name: case[each.name].values.tolist()
            for each in BLACKJACK.parameters
            if has_parameter(tables, each.name)
        }
    )
