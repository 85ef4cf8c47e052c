"""Which cases of a job are valued by their strategy's polynomial, and which cases share work.

Compiling a polynomial takes as long as a thousand or two shoes do hand by hand. So it is done only for a strategy that
a sample of the job shows to have more shoes than that.
"""

from collections.abc import Callable, Collection, Hashable

import numpy as np

from cutcard.solver.blackjack.results import FROM_HAND_TABLES, NET_WINS
from cutcard.solver.blackjack.strategy.compiled import MOST_POLYNOMIALS
from cutcard.solver.blackjack.strategy.fixed import strategy_keys
from cutcard.solver.blackjack.values.run_out import is_tiny
from cutcard.solver.core.backends import Work
from cutcard.solver.core.columns import Columns, as_bytes, equals
from cutcard.solver.core.game import Route

FEWEST_SHOES = 2000
_CASES_SAMPLED = 1024
# Neighbouring cases that only need a polynomial count as one group, which makes their batches large.
_CASES_PER_BLOCK = 256
# On one CPU thread.
_SECONDS_BY_HAND, _SECONDS_BY_POLYNOMIAL, _SECONDS_FOR_NET_WINS = 3e-3, 1e-4, 0.18


def route(sample: Callable[[int], Columns], count: int, outputs: Collection[str]) -> Route | None:
    """Adds `compiled`: a polynomial may give the case's round_ev; and `block`: its group, or -1 to go by its shoe."""
    chosen, needs_net_wins = _strategies_to_compile(sample, count, outputs), not NET_WINS.isdisjoint(outputs)

    def columns(cases: Columns, rows: np.ndarray) -> Columns:
        keys, of_case = strategy_keys(cases)
        is_chosen = np.array([*(key in chosen for key in keys), False])[of_case]
        compiled = is_chosen & equals(cases["split_method"], "exact")
        if needs_net_wins:  # These are most of the work, and no two cases share them.
            return {"compiled": compiled, "block": rows}
        in_block = compiled & FROM_HAND_TABLES.isdisjoint(outputs)
        return {"compiled": compiled, "block": np.where(in_block, rows // _CASES_PER_BLOCK, -1)}

    return columns if chosen or needs_net_wins else None


def _strategies_to_compile(sample: Callable[[int], Columns], count: int, outputs: Collection[str]) -> set[Hashable]:
    needs_tables, has_removals = not FROM_HAND_TABLES.isdisjoint(outputs), "removal_effect" in outputs
    shoes = count * _shoes_per_case(outputs)
    if shoes < FEWEST_SHOES or not (has_removals or ("round_ev" in outputs and not needs_tables)):
        return set()
    keys, of_case = strategy_keys(sample(_CASES_SAMPLED))
    shares = np.bincount(of_case + 1)[1:] / len(of_case)
    least_share = max(FEWEST_SHOES / shoes, 1 / MOST_POLYNOMIALS)
    return {key for key, share in zip(keys, shares, strict=True) if share >= least_share}


def by_polynomial(cases: Columns, outputs: Collection[str]) -> np.ndarray:
    """Where the cards may run out, only the hand tables show it."""
    if "compiled" not in cases or not FROM_HAND_TABLES.isdisjoint(outputs):
        return np.zeros(len(cases["shoe"]), bool)
    return cases["compiled"] & ~is_tiny(cases)


def dealer_kinds(cases: Columns) -> np.ndarray:
    """A number for each pair of rules on soft 17 and on 22."""
    return cases["hit_soft_17"] + np.int8(2) * equals(cases["dealer_22"], "push")


def work_keys(cases: Columns) -> tuple[np.ndarray, np.ndarray]:
    """Hand by hand, nearly all the work is the dealer's, and depends on the shoe and the dealer's rules alone."""
    keys = np.empty((len(cases["shoe"]), 12), np.uint16)
    keys[:, :10], keys[:, 10], keys[:, 11] = cases["shoe"], dealer_kinds(cases), 0
    if "block" in cases:
        in_block = cases["block"] >= 0
        keys[in_block] = 4
        keys.view(np.int64)[in_block, 0] = cases["block"][in_block]
    return keys[:, 10].astype(np.int8), as_bytes(keys)


def work(cases: Columns, outputs: Collection[str]) -> Work:
    each, needs_net_wins = np.full(len(cases["shoe"]), _SECONDS_BY_HAND), not NET_WINS.isdisjoint(outputs)
    if "block" in cases:
        each[cases["compiled"]] = _SECONDS_BY_POLYNOMIAL
        each[cases["block"] >= 0] *= 1 if needs_net_wins else _CASES_PER_BLOCK
    return Work(float(each.sum()) * _shoes_per_case(outputs), _SECONDS_FOR_NET_WINS * len(each) * needs_net_wins)


def _shoes_per_case(outputs: Collection[str]) -> int:
    return 11 if "removal_effect" in outputs else 1
