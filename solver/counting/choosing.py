"""Each case's indices, and what they are worth.

An index is where a flat bettor gains most. Its worth is what it adds to the case's win rate. Both go by the rounds, and
the bets, of the chart alone, so that one search serves every case of a setting.
"""

from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from cutcard.solver.core.columns import Case
from cutcard.solver.counting import best_indices
from cutcard.solver.counting.best_indices import Gains
from cutcard.solver.counting.bets import ramp_in_units, span_of
from cutcard.solver.counting.dealing import Dealing
from cutcard.solver.counting.indices import SEARCHED, Index, unpacked
from cutcard.solver.counting.seating import Seating

# Each takes a table of the states.
_BETTORS_AT_ONCE = 128


class _Bettor(NamedTuple):
    table: Seating
    cards_dealt: int
    counts: range
    # By count.
    bets: tuple[float, ...]


def indices_of(dealing: Dealing, cases: list[Case], wants_worth: bool) -> list[dict[Index, float]]:
    """For each case, its indices with their worth, which is NaN where nothing needs it."""
    setting, by_chart = dealing.plays, cache(lambda table: dealing.rounds(table, dealing.by_chart))

    def bettor(case: Case) -> _Bettor:
        table, cards_dealt, counts = Seating.of(case), int(case["cards_dealt"]), span_of(case)
        bets = ramp_in_units(case, by_chart(table).by_count(cards_dealt, counts))
        return _Bettor(table, cards_dealt, counts, tuple(bets.tolist()))

    def flat_bettor(case: Case) -> _Bettor:
        return _Bettor(Seating.of(case), int(case["cards_dealt"]), range(1), (1.0,))

    def weights(bettor: _Bettor) -> np.ndarray:
        rounds = by_chart(bettor.table)
        bets = np.take(bettor.bets, rounds.states.places_in(bettor.counts))
        return dealing.weights(bettor.table, rounds.shares(bettor.cards_dealt) * bets)

    def gains(find: Callable[[list[np.ndarray]], list[Gains]], bettors: Iterable[_Bettor]) -> dict[_Bettor, Gains]:
        distinct, found = [*dict.fromkeys(bettors)], []
        for first in range(0, len(distinct), _BETTORS_AT_ONCE):
            found += find([weights(each) for each in distinct[first : first + _BETTORS_AT_ONCE]])
        return dict(zip(distinct, found, strict=True))

    searching, in_file = [case for case in cases if case["indices"] in SEARCHED], cache(unpacked)
    ranking = [case for case in searching if wants_worth or case["top_indices"]]
    valuing = [case for case in cases if wants_worth and case["index_codes"]]
    lists = {case["indices"] for case in searching}
    searched = gains(
        partial(best_indices.search, setting, lists), [*map(flat_bettor, searching), *map(bettor, ranking)]
    )
    files = {in_file(case["index_codes"]) for case in valuing}
    valued = gains(partial(best_indices.worth_of, setting, files), map(bettor, valuing))
    best = cache(lambda name, flat: best_indices.best_of(setting, name, searched[flat]))

    def own(case: Case) -> dict[Index, float]:
        is_best = case["indices"] in SEARCHED
        indices = best(case["indices"], flat_bettor(case)) if is_best else in_file(case["index_codes"])
        most = (is_best and case["top_indices"]) or None
        if not indices or not (wants_worth or most):
            return dict.fromkeys(indices, np.nan)
        worth = (searched if is_best else valued)[bettor(case)].playing_on(indices).of
        return {index: worth(index) for index in sorted(indices, key=worth, reverse=True)[:most]}

    return [*map(own, cases)]
