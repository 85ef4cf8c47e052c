"""Card counting: how well a system follows the effects of removal, and what each true count is worth."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas
import xarray

from cutcard._api import solve
from cutcard._results.selection import Results, column, has_parameter, need, with_case_axis
from cutcard.solver.blackjack.cards import ACE, DECKS, TEN
from cutcard.solver.blackjack.parameters import RULE_NAMES, STRATEGIES
from cutcard.solver.blackjack.systems import System, correlation, tags_of
from cutcard.solver.core.errors import InputError

# Insurance may start at any true count from 0 to this.
_MOST_INDEX = 100


def betting_correlation(system: System, **parameters: Any) -> float:
    """Between the tags and the effects of removal under these blackjack parameters, over the cards of a deck."""
    tags = tags_of(system)
    result = solve("blackjack", outputs=["removal_effect"], **parameters)
    effects = result.removal_effect.values
    if not np.ptp(effects) > 0:
        raise InputError("a betting correlation needs a finite shoe that has every rank and cannot run out.")
    return float(correlation(tags, effects, DECKS[result.deck.item()]))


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
    if rules.get("strategy") not in STRATEGIES:
        rules["strategy"] = "total"
    if rules["strategy"] == "total":  # which plays the split hands itself
        rules.pop("split_strategy", None)
    return rules


def count_table(results: Results, system: System = "Hi-Lo", *, insurance: bool = False) -> pandas.DataFrame:
    """By true count, rounded down: the shoes, their frequency and their mean `round_ev`, with standard errors.

    The true count is the running count for each deck left. An unbalanced count is first corrected for its drift. With
    `insurance`, that is taken from the true count on that is best for these shoes, which is `attrs["insurance_index"]`.
    """
    tables, tags = with_case_axis(results), tags_of(system)
    deck = DECKS[rules_of_sample(tables).get("deck", "standard")]
    values, shoes = need(tables, "round_ev").values, tables.shoe.values
    if unknown := int(np.isnan(values).sum()):
        raise InputError(f"{unknown:,} of these shoes may run out, and have no value. Leave more cards in them.")
    if insurance:
        index, gains = _best_insurance(shoes, tags, deck)
        values = values + gains
    true_counts = _true_counts(shoes @ tags, shoes.sum(axis=1), tags, deck)
    groups = pandas.Series(values).groupby(pandas.Index(true_counts, name="true_count"))
    frequency = groups.size() / len(values)
    table = pandas.DataFrame(
        {
            "shoes": groups.size(),
            "frequency": frequency,
            "frequency_se": np.sqrt(frequency * (1 - frequency) / len(values)),
        }
        | {"advantage": groups.mean(), "advantage_se": groups.sem()}
    )
    if insurance:
        table.attrs["insurance_index"] = index
    return table


def _true_counts(tags_left: np.ndarray, cards_left: np.ndarray, tags: np.ndarray, deck: np.ndarray) -> np.ndarray:
    return np.floor(tags @ deck - deck.sum() * tags_left / cards_left + 1e-9).astype(int)


def _best_insurance(shoes: np.ndarray, tags: np.ndarray, deck: np.ndarray) -> tuple[int, np.ndarray]:
    """The index, and what it adds to each shoe's round. The decision counts the hand and the ace."""
    left, size, tags_left = shoes.T.astype(float), shoes.sum(axis=1).astype(float), shoes @ tags - tags[ACE]

    def offers() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each hand: the true count, and the value of insurance times the chance of being offered it."""
        for one, other in product(range(10), repeat=2):
            ways = left[ACE] * (left[one] - (one == ACE)) * (left[other] - (other == ACE) - (other == one))
            is_ten = (left[TEN] - (one == TEN) - (other == TEN)) / (size - 3)
            counts = _true_counts(tags_left - tags[one] - tags[other], size - 3, tags, deck)
            yield counts, ways / (size * (size - 1) * (size - 2)) * (3 * is_ten - 1) / 2

    by_count = sum(
        np.bincount((counts + 1).clip(0, _MOST_INDEX + 1), gains, _MOST_INDEX + 2) for counts, gains in offers()
    )
    index = int(np.cumsum(np.flip(by_count))[::-1][1:].argmax())
    return index, sum((gains * (counts >= index) for counts, gains in offers()), np.zeros(len(shoes)))


def insurance_words(table: pandas.DataFrame) -> str:
    index = table.attrs.get("insurance_index")
    return "no insurance" if index is None else f"insurance from a true count of {index:+d}"
