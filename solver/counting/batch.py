"""Solving cases that share a setting. A round does not depend on the cut card or the bets, so those cost little."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from cutcard.solver.blackjack.batch import BlackjackSolver
from cutcard.solver.blackjack.side_bets.bets import bet_of
from cutcard.solver.blackjack.side_bets.parameters import pay_tables
from cutcard.solver.blackjack.strategy.charts import ROWS
from cutcard.solver.core.columns import Case, Columns, Pieces, equal_rows, take
from cutcard.solver.core.game import Solver
from cutcard.solver.counting import choosing, efficiency, net_wins, side_bets
from cutcard.solver.counting.bets import span_of
from cutcard.solver.counting.dealing import Dealing
from cutcard.solver.counting.indices import Index, Indices, as_tables
from cutcard.solver.counting.kernels.interface import Kernels
from cutcard.solver.counting.money import bet_results
from cutcard.solver.counting.parameters import RULES
from cutcard.solver.counting.perfect import perfect_results
from cutcard.solver.counting.play import SPLITS
from cutcard.solver.counting.results import OF_SIDE_BET
from cutcard.solver.counting.rounds import ByCount, Rounds
from cutcard.solver.counting.seating import Seating
from cutcard.solver.counting.setting import Setting
from cutcard.solver.counting.trips import trip_results

_SHARED = (
    *(each.name for each in RULES),
    "chart_codes",
    "system",
    "ace_adjustment",
    "deck_estimate",
    "start_count",
    "count_by",
    "suit_decks",
)
_CASES_PER_PIECE = 256

Results = dict[str, Any]


def setting_keys(cases: Columns) -> list[np.ndarray]:
    """Columns that are equal where cases share their setting."""
    return [cases[name] for name in _SHARED]


@dataclass(frozen=True)
class CountingSolver:
    kernels: Kernels
    # The kernels of these two games are loaded only for the results that need them.
    blackjack: Callable[[], BlackjackSolver]
    trip: Callable[[], Solver]
    groups_per_batch = 1

    def solve(self, cases: Columns, outputs: Collection[str]) -> Pieces:
        for rows in equal_rows(*setting_keys(cases)):
            own: list[Case] = [{name: column[row] for name, column in cases.items()} for row in rows]
            depths = max(int(case["cards_dealt"]) + Seating.of(case).most_cards_seen for case in own)
            dealing = Dealing(Setting(take(cases, rows[:1]), depths, self.kernels), {*map(Seating.of, own)})
            for chosen, results in _SharedWork(self, dealing, outputs).solve(own):
                yield rows[chosen], {name: np.array([each[name] for each in results]) for name in outputs}


class _Shoe(NamedTuple):
    """What the results by count depend on, beside the setting and the indices."""

    table: Seating
    cards_dealt: int
    lowest_count: int
    end_count: int

    @classmethod
    def of(cls, case: Case) -> "_Shoe":
        return cls(Seating.of(case), int(case["cards_dealt"]), span_of(case).start, span_of(case).stop)

    @property
    def counts(self) -> range:
        return range(self.lowest_count, self.end_count)


@dataclass(frozen=True)
class _SharedWork:
    solver: CountingSolver
    dealing: Dealing
    outputs: Collection[str]

    @cached_property
    def _removals(self) -> efficiency.Removals:
        return efficiency.Removals(self.dealing.plays, self.solver.blackjack())

    def solve(self, cases: list[Case]) -> Iterator[tuple[np.ndarray, list[Results]]]:
        """Places among the cases, and their results."""
        worths = choosing.indices_of(self.dealing, cases, "index_worth" in self.outputs)
        keys = [(tuple(sorted(own)), _Shoe.of(case)) for own, case in zip(worths, cases, strict=True)]
        for indices, group in groupby(sorted(range(len(cases)), key=keys.__getitem__), lambda place: keys[place][0]):
            alike = list(group)
            lone = self.dealing.lone(indices, {keys[place][1].table for place in alike})
            chances = net_wins.NetWins(self.dealing, indices, lone) if "net_win_prob" in self.outputs else None
            of_play = self._play_results(indices)
            for shoe, places in groupby(alike, lambda place: keys[place][1]):
                rounds, sharing = self.dealing.rounds(shoe.table, lone), np.array([*places])
                by_count = rounds.by_count(shoe.cards_dealt, shoe.counts)
                shared = of_play | self._shoe_results(by_count, shoe.cards_dealt)
                shared["net_win_exact"] = of_play["net_win_exact"] and shoe.table.is_lone
                if chances:
                    shared["net_win_prob"] = chances.at(shoe.table, shoe.cards_dealt, by_count, cases[0]["net_win"])
                for part in np.array_split(sharing, len(sharing) // _CASES_PER_PIECE + 1):
                    own = ((cases[at], shared | _worth_results(worths[at])) for at in part)
                    yield part, [self._case_results(case, rounds, by_count, known) for case, known in own]

    def _case_results(self, case: Case, rounds: Rounds, by_count: ByCount, shared: Results) -> Results:
        results = shared | bet_results(case, by_count)
        if "trip_ruin_prob" in self.outputs:
            results |= trip_results(self.solver.trip(), case, results)
        if "side_bet_trigger" in self.outputs:
            results |= zip(OF_SIDE_BET, self._side_bet(case, rounds, results["bet"]), strict=True)
        if "perfect_score" in self.outputs:
            results |= perfect_results(self.solver.blackjack(), self.dealing, rounds, case, results)
        return _on_axis(results, by_count.counts, case.get("count"))

    @cached_property
    def _side_bet_chances(self) -> Callable[[str], tuple[np.ndarray, np.ndarray]]:
        setting = self.dealing.bets
        return cache(lambda text: side_bets.outcome_chances(bet_of(text), bool(setting["hit_soft_17"]), setting.states))

    def _side_bet(self, case: Case, rounds: Rounds, bets: np.ndarray) -> side_bets.Counted:
        """It can be made only beside a bet on the main game."""
        if not case["side_bet"]:
            return side_bets.Counted(np.nan, False, np.nan, np.nan, np.nan)
        (pays,) = pay_tables(np.array([case["side_bet_pays"]]))
        shares = rounds.shares(int(case["cards_dealt"])) * (bets > 0)[rounds.states.places_in(span_of(case))]
        edges = side_bets.edges_of(self._side_bet_chances(case["side_bet_document"]), pays)
        return side_bets.counted(rounds.states, shares, edges)

    def _play_results(self, indices: Indices) -> Results:
        setting, (thresholds, (above, below)) = self.dealing.plays, as_tables(indices)
        has_splits = (setting.player(indices).play.first.moves == SPLITS).any()
        return {
            "tags": setting["tags"],
            "insurance_correlation": efficiency.insurance_correlation(setting),
            "chart": setting.chart[: len(ROWS)],
            "variant_chart": setting.chart[len(ROWS) :],
            "index": thresholds,
            "at_or_above": above,
            "below": below,
            "net_win_exact": not has_splits and not setting["ace_adjustment"],
        }

    def _shoe_results(self, rounds: ByCount, cards_dealt: int) -> Results:
        advantage = np.where(rounds.frequency > 0, rounds.mean, np.nan)
        found: Results = {
            "frequency": rounds.frequency,
            "advantage": advantage,
            "variance": rounds.square - advantage**2,
            "flat_ev": rounds.frequency @ rounds.mean,
        }
        if "betting_correlation" in self.outputs:
            found["betting_correlation"] = self._removals.betting_correlation(self.dealing.bets.states.count.tags)
        if "playing_efficiency" in self.outputs:
            found["playing_efficiency"] = self._removals.playing_efficiency(cards_dealt)
        return found


def _worth_results(worths: dict[Index, float]) -> Results:
    return {"index_worth": as_tables(tuple(index._replace(threshold=worth) for index, worth in worths.items()))[0]}


def _on_axis(results: Results, counts: np.ndarray, axis: np.ndarray | None) -> Results:
    """The job's axis of counts may be longer than this case's. No round has the further ones."""
    if axis is None or len(axis) == len(counts):
        return results
    nearest, is_own = axis.clip(counts[0], counts[-1]) - counts[0], np.isin(axis, counts)
    found = results | {"bet": results["bet"][nearest], "frequency": results["frequency"][nearest] * is_own}
    for name in results.keys() & {"advantage", "variance", "net_win_prob"}:
        found[name] = np.where(is_own, results[name][nearest].T, np.nan).T
    return found
