"""Card counting: how well a system follows the effects of removal, and what each true count is worth."""

from typing import Any

import numpy as np
import pandas
import xarray

from cutcard._api import solve
from cutcard._results.selection import Results, has_parameter, need, shared_values, with_case_axis
from cutcard.jobs.spec.job_file import complete_case
from cutcard.solver.blackjack.cards import ACE, DECKS, FIRST_CARD, ONE_DECK, SECOND_CARD
from cutcard.solver.blackjack.parameters import RULE_NAMES, STRATEGIES
from cutcard.solver.blackjack.plan.first_decision import FirstDecision
from cutcard.solver.blackjack.systems import DECK_ESTIMATE, Count, System, best_index, correlation, tags_of
from cutcard.solver.blackjack.values.insurance import insurance_gains
from cutcard.solver.core.errors import InputError

# So few shoes are plotted by their cards.
_MOST_SHOES_NAMED = 12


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
    rules = shared_values(tables, names)
    if mixed := [name for name in names if name not in rules]:
        raise InputError(f"these shoes differ in {', '.join(mixed)}. Choose one value of each with --where.")
    if not np.isfinite(rules["decks"]):
        raise InputError("a count needs the decks that the shoes came from. Draw them with [shoes], or use remove.")
    if rules.get("strategy") not in STRATEGIES:
        rules["strategy"] = "total"
    if rules["strategy"] == "total":  # which plays the split hands itself
        rules.pop("split_strategy", None)
    return rules


def count_table(
    results: Results, system: System = "Hi-Lo", *, insurance: bool = False, deck_estimate: int = 1
) -> pandas.DataFrame:
    """By count, rounded down: the shoes, their frequency and their mean `round_ev`, with standard errors.

    The count is that of the game counting: the true count for a balanced system, and otherwise the running count. With
    `insurance`, that is taken from the count on that is best for these shoes, which is `attrs["insurance_index"]`.
    """
    tables = with_case_axis(results)
    rules = rules_of_sample(tables)
    values, shoes = need(tables, "round_ev").values, tables.shoe.values
    if unknown := int(np.isnan(values).sum()):
        raise InputError(f"{unknown:,} of these shoes may run out, and have no value. Leave more cards in them.")
    case = complete_case("blackjack", rules)
    full_shoe, deck = case["shoe"][0], DECKS[case["deck"][0]]
    count = Count.usual(system, tags_of(system), full_shoe, deck, int(DECK_ESTIMATE.parse(deck_estimate)))
    if insurance:
        index, gains = _best_insurance(FirstDecision(case), count, full_shoe, shoes)
        values = values + gains
    counts = count.of((full_shoe - shoes) @ count.tags, shoes.sum(axis=1))
    groups = pandas.Series(values).groupby(
        pandas.Index(counts, name="true_count" if count.is_true else "running_count")
    )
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


def _best_insurance(
    decision: FirstDecision, count: Count, full_shoe: np.ndarray, shoes: np.ndarray
) -> tuple[int, np.ndarray]:
    """The index, and what it adds to each shoe's round. The decision counts the hand and the ace."""
    gains, span = insurance_gains(decision, shoes), count.span(full_shoe)
    seen = (
        ((full_shoe - shoes) @ count.tags)[:, None] + count.tags[ACE] + count.tags[FIRST_CARD] + count.tags[SECOND_CARD]
    )
    counts = count.of(seen, shoes.sum(axis=1, keepdims=True) - 3)
    by_count = np.bincount((counts.clip(span[0], span[-1]) - span[0]).ravel(), gains.ravel(), len(span))
    from_count = by_count[::-1].cumsum()[::-1]
    # Tags with their signs the other way round call for insurance below an index.
    is_below, index = best_index(np.array([from_count, from_count[0] - from_count]), span)
    return index, (gains * ((counts < index) if is_below else (counts >= index))).sum(axis=1)


def true_counts(tables: xarray.Dataset) -> tuple[str, np.ndarray] | None:
    """What to plot many shoes against."""
    shoes = tables.shoe.values
    if not shoes.any(axis=1).all():
        return None
    counts = -ONE_DECK.sum() * (shoes @ tags_of("Hi-Lo")) / shoes.sum(axis=1)
    return ("Hi-Lo true count", counts) if len(np.unique(counts)) > _MOST_SHOES_NAMED else None


def count_name(table: pandas.DataFrame) -> str:
    return str(table.index.name).replace("_", " ")


def insurance_words(table: pandas.DataFrame) -> str:
    index = table.attrs.get("insurance_index")
    return "no insurance" if index is None else f"insurance from a {count_name(table)} of {index:+d}"
