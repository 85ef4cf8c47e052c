"""Solving cases that share a setting. A round does not depend on the cut card or the bets, so those cost little."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from cutcard.solver.blackjack.strategy.charts import ROWS, SPLIT
from cutcard.solver.core.columns import Columns, distinct, take
from cutcard.solver.counting import best_indices, efficiency, net_wins
from cutcard.solver.counting.bets import ByCount, bet_results, ramp_in_units
from cutcard.solver.counting.indices import Indices, as_tables, unpacked
from cutcard.solver.counting.kernels.interface import Kernels
from cutcard.solver.counting.parameters import RULES
from cutcard.solver.counting.rounds import Rounds, by_count, rounds_of
from cutcard.solver.counting.setting import Setting
from cutcard.solver.counting.splits import SplitHands, split_hands_of

_SHARED = (
    *(each.name for each in RULES if each.name != "decks"),
    "chart_codes",
    "tags",
    "deck_estimate",
    "start_count",
)
_CASES_PER_PIECE = 256
# Each is a table of the states.
_WEIGHTS_AT_ONCE = 128

Case = dict[str, Any]


def setting_keys(cases: Columns) -> list[np.ndarray]:
    """Columns that are equal where cases share their setting."""
    return [column for name in _SHARED for column in np.reshape(cases[name], (len(cases[name]), -1)).T]


@dataclass(frozen=True)
class CountingSolver:
    kernels: Kernels
    groups_per_batch = 1

    def solve(self, cases: Columns, outputs: Collection[str]) -> Iterator[tuple[np.ndarray, Columns]]:
        sample, setting_of = distinct(*setting_keys(cases))
        for place in range(len(sample)):
            rows = np.flatnonzero(setting_of == place)
            setting = Setting(take(cases, rows[:1]), int(cases["cards_dealt"][rows].max()), self.kernels)
            own = [{name: column[row] for name, column in cases.items()} for row in rows]
            for chosen, results in _Shared(setting, outputs).solve(own):
                yield rows[chosen], {name: np.array([each[name] for each in results]) for name in outputs}


class _Shared:
    """The work that the cases of one setting share."""

    def __init__(self, setting: Setting, outputs: Collection[str]) -> None:
        self._setting, self._outputs = setting, outputs

    @cached_property
    def _splits(self) -> SplitHands:
        return split_hands_of(self._setting)

    @cached_property
    def _by_chart(self) -> Rounds:
        return rounds_of(self._setting, (), self._splits)

    @cached_property
    def _playing_gains(self) -> efficiency.PlayingGains:
        return efficiency.PlayingGains(self._setting)

    @cached_property
    def _of_setting(self) -> dict[str, Any]:
        chart = self._setting.chart
        found = {"tags": self._setting["tags"], "chart": chart[: len(ROWS)], "variant_chart": chart[len(ROWS) :]}
        found["insurance_correlation"] = np.array(efficiency.insurance_correlation(self._setting))
        if "betting_correlation" in self._outputs:
            found["betting_correlation"] = np.array(efficiency.betting_correlation(self._setting))
        return found

    def solve(self, cases: list[Case]) -> Iterator[tuple[list[int], list[dict[str, Any]]]]:
        chosen = self._indices_and_worths(cases)
        by_indices: dict[Indices, list[int]] = {}
        for place, worths in enumerate(chosen):
            by_indices.setdefault(tuple(sorted(worths)), []).append(place)
        for indices, places in by_indices.items():
            for_cut = cache(self._results_by_cut(indices, cases[0].get("net_win")))
            for part in (places[first : first + _CASES_PER_PIECE] for first in range(0, len(places), _CASES_PER_PIECE)):
                results = []
                for place in part:
                    rounds, found = for_cut(int(cases[place]["cards_dealt"]))
                    worth, _ = as_tables(tuple(index._replace(threshold=each) for index, each in chosen[place].items()))
                    results.append(found | bet_results(cases[place], rounds) | {"index_worth": worth})
                yield part, results

    def _results_by_cut(self, indices: Indices, labels: Any) -> Any:
        """A function from the cards dealt, to the rounds by count and the results that no bet changes."""
        setting, states = self._setting, self._setting.states
        rounds = rounds_of(setting, indices, self._splits) if indices else self._by_chart
        unsplit = net_wins.unsplit_chances(setting, indices) if "net_win_prob" in self._outputs else ()
        counts, (above, below) = as_tables(indices)
        shared = self._of_setting | {"index": counts, "at_or_above": above, "below": below}
        shared["net_win_exact"] = not (setting.player(indices).play.first.actions == SPLIT).any()

        def results(cards_dealt: int) -> tuple[ByCount, dict[str, Any]]:
            frequency, mean, square, *chances = by_count(
                states, rounds.visits[:cards_dealt], rounds.mean, rounds.square, *unsplit
            )
            own = ByCount(frequency, np.nan_to_num(mean), np.nan_to_num(square))
            found = {
                "frequency": frequency,
                "advantage": mean,
                "variance": square - mean**2,
                "flat_ev": frequency @ own.mean,
            }
            if chances:
                found["net_win_prob"] = net_wins.net_win_chances(
                    setting, indices, self._splits, np.array(chances), own, labels
                )
            if "playing_efficiency" in self._outputs:
                found["playing_efficiency"] = self._playing_gains.efficiency(cards_dealt)
            return own, shared | found

        return results

    def _indices_and_worths(self, cases: list[Case]) -> list[dict[Any, float]]:
        """For each case, its indices with their worth, which is NaN where nothing needs it."""
        given = cache(unpacked)
        flat = [(int(case["cards_dealt"]), None) if case["indices"] == "best" else None for case in cases]
        needs_worth = [
            (case["indices"] != "none" and "index_worth" in self._outputs)
            or (case["indices"] == "best" and case["top_indices"])
            for case in cases
        ]
        betting = [
            self._bets_by_chart(case) if needed else None for case, needed in zip(cases, needs_worth, strict=True)
        ]
        searched = self._gains(
            best_indices.search, [key for pair in zip(flat, betting, strict=True) if pair[0] for key in pair]
        )
        files = {given(case["index_codes"]) for case in cases}
        valued = self._gains(
            lambda setting, weights: best_indices.worth_of(setting, files, weights),
            [key for key, is_best in zip(betting, flat, strict=True) if not is_best],
        )
        best = cache(lambda key: best_indices.best_of(self._setting, searched[key]))
        found = []
        for case, flat_key, key in zip(cases, flat, betting, strict=True):
            indices, gains = (best(flat_key), searched) if flat_key else (given(case["index_codes"]), valued)
            worths = {index: gains[key].of(index) if key else np.nan for index in indices}
            if flat_key and case["top_indices"]:
                worths = {
                    index: worths[index]
                    for index in sorted(worths, key=lambda index: -worths[index])[: case["top_indices"]]
                }
            found.append(worths)
        return found

    def _bets_by_chart(self, case: Case) -> tuple[int, tuple[float, ...]]:
        rounds, cards_dealt = self._by_chart, int(case["cards_dealt"])
        sums = by_count(self._setting.states, rounds.visits[:cards_dealt], rounds.mean, rounds.square)
        return cards_dealt, tuple(ramp_in_units(case, ByCount(*np.nan_to_num(sums))).tolist())

    def _gains(self, find: Any, keys: list[Any]) -> dict[Any, best_indices.Gains]:
        """By the cards dealt and the bets by count, which are None for a flat bet."""
        states, keys, found = self._setting.states, [*dict.fromkeys(filter(None, keys))], {}

        def weights(cards_dealt: int, bets: Any) -> np.ndarray:
            visits = self._by_chart.visits * (np.arange(states.depths) < cards_dealt)[:, None]
            return visits / visits.sum() * states.per_shoe * (np.take(bets, states.count_places) if bets else 1)

        for part in (keys[first : first + _WEIGHTS_AT_ONCE] for first in range(0, len(keys), _WEIGHTS_AT_ONCE)):
            found |= dict(zip(part, find(self._setting, [weights(*key) for key in part]), strict=True))
        return found
