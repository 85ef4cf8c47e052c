"""Blackjack rules as players write them."""

from collections.abc import Mapping
from typing import Any, cast

import numpy as np
import pandas
import xarray

from cutcard._results.selection import column, has_parameter
from cutcard.jobs.spec.job_file import one_case_job
from cutcard.solver.blackjack.cards import ONE_DECK, decks_named
from cutcard.solver.blackjack.game import BLACKJACK, RULES
from cutcard.solver.blackjack.inputs.rule_notation import write_rules
from cutcard.solver.blackjack.parameters import RULE_NAMES
from cutcard.solver.core.errors import InputError

_PLAY_WORDS = {
    "optimal": "composition-dependent play",
    "total": "the best total-dependent play for the full shoe",
    "full_shoe": "composition-dependent play for the full shoe",
}


def play_words(strategy: str) -> str:
    return _PLAY_WORDS.get(strategy, f"the chart {strategy}")


def parse_rules(text: str) -> dict[str, Any]:
    """The parameters that a text such as "6D H17 DAS LS" sets."""
    return dict(RULES.read(RULES.parse(text)))


def format_rules(case: Mapping[Any, Any]) -> str:
    """The rules of one case in that form, from its parameters, from what `solve` returns, or from one row of `load`."""
    if not hasattr(case, "attrs"):
        (columns,) = one_case_job(BLACKJACK.name, case, None).chunks()
        return write_rules({name: column[:1].tolist()[0] for name, column in columns.items()})
    if "hit_soft_17" not in case or np.ndim(case["decks"]):
        raise InputError("format_rules takes one case of a blackjack game. Pick it first, as in tables.isel(case=0).")
    names = [each.name for each in BLACKJACK.parameters if has_parameter(cast(xarray.Dataset, case), each.name)]
    return write_rules({name: case[name].values.tolist() for name in names})


def describe(tables: xarray.Dataset) -> str:
    """What these cases share, in words."""
    names = [name for name in ("decks", *RULE_NAMES, "strategy") if has_parameter(tables, name)]
    differing = [name for name in names if len(pandas.unique(column(tables, name))) > 1]
    first = {name: column(tables, name)[:1].tolist()[0] for name in names} | {"shoe": tables.shoe.values[0].tolist()}
    has_one_shoe = bool((tables.shoe.values == first["shoe"]).all())
    words = write_rules(first, [*differing, *["shoe"] * (not has_one_shoe)])
    if "strategy" not in differing:
        words += f"; {play_words(first.get('strategy', 'optimal'))}"
    return words


def only_follows(tables: xarray.Dataset, name: str) -> bool:
    """A shoe does, where it is what `remove` leaves of the decks."""
    if name != "shoe":
        return False
    removed = [text.count(",") + bool(text) for text in tables.remove.values] if "remove" in tables else 0
    decks = tables.decks.values
    in_a_deck = decks_named(tables.deck.values).sum(axis=1) if has_parameter(tables, "deck") else ONE_DECK.sum()
    return bool((np.isinf(decks) | (tables.shoe.values.sum(axis=1) + removed == in_a_deck * decks)).all())
