"""Card counting: how well a system follows the effects of removal, and what each true count is worth."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas
import xarray

from cutcard._api import solve
from cutcard._results.selection import Results, column, has_parameter, need, with_case_axis
from cutcard.solver.blackjack.cards import DECKS
from cutcard.solver.blackjack.parameters import RULE_NAMES, STRATEGIES
from cutcard.solver.core.errors import InputError, show

# From A to T.
SYSTEMS = {
    "Hi-Lo": (-1, 1, 1, 1, 1, 1, 0, 0, 0, -1),
    "KO": (-1, 1, 1, 1, 1, 1, 1, 0, 0, -1),
    "Hi-Opt II": (0, 1, 1, 2, 2, 1, 1, 0, 0, -2),
    "Zen": (-1, 1, 1, 2, 2, 2, 1, 0, 0, -2),
}
System = str | Sequence[float]


def tags_of(system: System) -> np.ndarray:
    def key(name: str) -> str:
        return re.sub(r"[\s_-]", "", name.lower()).replace("opt2", "optii")

    given: Any = system
    if isinstance(system, str):
        given = {key(name): tags for name, tags in SYSTEMS.items()}.get(key(system), re.findall(r"[^\s,]+", system))
    try:
        tags = np.array(given, float)
    except (TypeError, ValueError):
        tags = np.empty(0)
    if tags.shape != (10,) or not (np.abs(tags) <= 1000).all() or not np.ptp(tags):
        raise InputError(
            f"{show(system)} is no counting system. Give one of {', '.join(SYSTEMS)}, or ten tags from A to T, "
            "not all the same and none past 1,000."
        )
    return tags


def betting_correlation(system: System, **parameters: Any) -> float:
    """Between the tags and the effects of removal under these blackjack parameters, over the cards of a deck."""
    tags = tags_of(system)
    result = solve("blackjack", outputs=["removal_effect"], **parameters)
    effects = result.removal_effect.values
    if not np.ptp(effects) > 0:
        raise InputError("a betting correlation needs a finite shoe that has every rank and cannot run out.")
    spread = np.cov(tags, effects, fweights=DECKS[result.deck.item()])
    return float(spread[0, 1] / np.sqrt(spread[0, 0] * spread[1, 1]))


def rules_of_sample(tables: xarray.Dataset) -> dict[str, Any]:
    """The one set of rules that all these shoes are played under. A user's chart gives way to the best one."""
    need(tables, "shoe")
    names = ["decks", *(name for name in (*RULE_NAMES, "strategy") if has_parameter(tables, name))]
    values = {name: pandas.unique(column(tables, name)).tolist() for name in names}
    if mixed := [name for name in names if len(values[name]) != 1]:
        raise InputError(f"these shoes differ in {', '.join(mixed)}. Choose one value of each with --where.")
    rules = {name: each[0] for name, each in values.items()}
    if not np.isfinite(rules["decks"]):
        raise InputError("a count needs the decks that the shoes came from. Draw them with [shoes], or use remove.")
    return rules | {"strategy": rules.get("strategy") if rules.get("strategy") in STRATEGIES else "total"}


def count_table(results: Results, system: System = "Hi-Lo") -> pandas.DataFrame:
    """By true count, rounded down: the shoes, their frequency and their mean `round_ev`, with standard errors.

    The true count is the running count for each deck left. An unbalanced count is first corrected for its drift.
    """
    tables, tags = with_case_axis(results), tags_of(system)
    deck = DECKS[rules_of_sample(tables).get("deck", "standard")]
    values, shoes = need(tables, "round_ev").values, tables.shoe.values
    if unknown := int(np.isnan(values).sum()):
        raise InputError(f"{unknown:,} of these shoes may run out, and have no value. Leave more cards in them.")
    true_counts = np.floor(tags @ deck - deck.sum() * (shoes @ tags) / shoes.sum(axis=1) + 1e-9).astype(int)
    groups = pandas.Series(values).groupby(pandas.Index(true_counts, name="true_count"))
    frequency = groups.size() / len(values)
    return pandas.DataFrame(
        {
            "shoes": groups.size(),
            "frequency": frequency,
            "frequency_se": np.sqrt(frequency * (1 - frequency) / len(values)),
        }
        | {"advantage": groups.mean(), "advantage_se": groups.sem()}
    )
