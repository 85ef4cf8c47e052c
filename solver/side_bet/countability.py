"""What a count wins on a side bet, and what perfect knowledge would.

The bet's edge in each state is exact. Rounds start where those of the main game do, with all hands played by the chart.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from cutcard.solver.blackjack.side_bets.bets import bet_of
from cutcard.solver.blackjack.side_bets.cards import by_value, deck_of
from cutcard.solver.blackjack.side_bets.deals import deals_of
from cutcard.solver.blackjack.systems import Count, correlation
from cutcard.solver.core.columns import Case, Columns
from cutcard.solver.counting import parameters as counting
from cutcard.solver.counting import side_bets
from cutcard.solver.counting.drawn_shoes import draw_shoes
from cutcard.solver.counting.kernels.numpy import NumpyKernels
from cutcard.solver.counting.round_lengths import RoundLengths
from cutcard.solver.counting.seating import Seating
from cutcard.solver.counting.setting import Setting
from cutcard.solver.counting.states import States
from cutcard.solver.side_bet.parameters import BEST
from cutcard.solver.side_bet.tags import best_tags, card_tags

# Of the tags that correlate best with the effects of removal, so many are valued exactly.
_TAGS_TRIED = 3
COUNTS = range(-30, 31)


class _Shoe(NamedTuple):
    states: States
    # [depth, column]: the share of rounds that start in each state.
    shares: np.ndarray
    chances: tuple[np.ndarray, np.ndarray]


class Counter:
    """For cases of one bet, one shoe and one rule for soft 17. Pay tables share all the work for a set of tags."""

    def __init__(self, case: Case) -> None:
        self._bet, self._hit_soft_17, self._cards = bet_of(case["document"]), bool(case["hit_soft_17"]), case["shoe"]
        self._shoe_for: Callable[..., _Shoe] = lru_cache(2 * _TAGS_TRIED)(self._dealt)
        own = {"shoe": by_value(self._cards), "hit_soft_17": self._hit_soft_17, "deck": case["deck"], "cards_dealt": 1}
        main_game: Columns = {
            each.name: np.array([own.get(each.name, each.unset)], each.dtype) for each in counting.PARAMETERS
        }
        self._setting = Setting(counting.complete(main_game), 1, NumpyKernels())

    def _dealt(self, tags: tuple[float, ...], system: str, cards_dealt: int, deck_estimate: int, players: int) -> _Shoe:
        own = np.array(tags)
        count = Count.usual(system, own, self._cards, deck_of(str(self._setting["deck"])), deck_estimate)
        states = States(count, cards_dealt, own, self._cards)
        visits = RoundLengths(self._setting, states).visits(Seating(players, players), ())
        return _Shoe(states, visits / visits.sum(), side_bets.outcome_chances(self._bet, self._hit_soft_17, states))

    def results(self, case: Case, pays: np.ndarray, effects: np.ndarray) -> dict[str, Any]:
        """Where every card has the same effect of removal, no tags are best, and Hi-Lo stands in for them."""
        deck, effects = deck_of(str(case["deck"])) * (self._cards > 0), np.nan_to_num(effects)
        if case["system"] == BEST:
            candidates = best_tags(effects, deck, int(case["level"]), _TAGS_TRIED) or [card_tags("Hi-Lo")]
        else:
            candidates = [card_tags(case["system"])]
        table = case["system"], *(int(case[name]) for name in ("cards_dealt", "deck_estimate", "players"))
        tried = []
        for tags in candidates:
            shoe = self._shoe_for(tuple(tags.tolist()), *table)
            edges = side_bets.edges_of(shoe.chances, pays)
            tried.append((side_bets.counted(shoe.states, shoe.shares, edges, case["bet_from"]), tags, shoe, edges))
        counted, tags, shoe, edges = max(tried, key=lambda each: each[0].win_per_100)
        frequency, wins = (shoe.states.by_count(shoe.shares * each, COUNTS) for each in (1, edges))
        found = counted._asdict() | {
            "tags": tags,
            "is_true_count": shoe.states.count.is_true,
            "start_count": shoe.states.count.start,
            "betting_correlation": correlation(tags, effects, deck) if np.ptp(effects[deck > 0]) > 1e-12 else math.nan,
            "frequency": frequency,
            "advantage": wins / np.where(frequency > 0, frequency, np.nan),
        }
        return found | (self._with_perfect_knowledge(case, shoe, pays) if case["perfect"] else {})

    def _with_perfect_knowledge(self, case: Case, shoe: _Shoe, pays: np.ndarray) -> dict[str, float]:
        _, shoes = draw_shoes(shoe.states, shoe.shares, int(case["perfect"]), int(case["seed"]))
        wins = deals_of(self._bet, self._hit_soft_17).values(shoes, pays).clip(min=0)
        return {
            "perfect_share_bet": np.mean(wins > 0),
            "perfect_win_per_100": 100 * wins.mean(),
            "perfect_win_per_100_se": 100 * wins.std(ddof=1) / math.sqrt(len(wins)),
        }
