"""A side bet, as the layers above see it."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from cutcard.solver.blackjack.side_bets.bets import bet_of
from cutcard.solver.blackjack.side_bets.cards import CARDS
from cutcard.solver.blackjack.side_bets.deals import deals_of
from cutcard.solver.blackjack.side_bets.parameters import pay_tables
from cutcard.solver.core.columns import Columns, Pieces, checksums, equal_rows, take
from cutcard.solver.core.game import Game, Result
from cutcard.solver.core.parameters import Axis
from cutcard.solver.counting.side_bets import COUNTED
from cutcard.solver.side_bet import parameters
from cutcard.solver.side_bet.countability import COUNTS, Counter

_CARD = parameters.SuitedShoe.axis
_LINE = Axis(
    "line",
    (),
    "the bet's lines, from 1",
    lambda cases: 1 + np.arange(max(each.count(",") + 1 for each in cases["pays"])),
)
_COUNT = Axis("count", (), "the count, rounded down; the two ends hold all beyond them", lambda _: np.array(COUNTS))
_OF_COUNTING = (
    *COUNTED,
    Result("tags", "the counting system", (_CARD,)),
    Result(
        "is_true_count",
        "the tags are balanced, so the bet goes by the true count and not the running count",
        dtype=np.bool_,
    ),
    Result("start_count", "the running count of a fresh shoe"),
    Result("betting_correlation", "the correlation of the tags with the effects of removal"),
    Result("frequency", "the share of rounds at each count", (_COUNT,)),
    Result("advantage", "the bet's edge at each count", (_COUNT,)),
)
_OF_PERFECT = (
    Result("perfect_share_bet", "the share of rounds in which a player who knows every card left has an edge"),
    Result("perfect_win_per_100", "the units that such a player wins in 100 rounds"),
    Result("perfect_win_per_100_se", "its standard error"),
)
RESULTS = (
    Result("ev", "the mean net win of a stake of 1; its negative is the house edge"),
    Result("variance", "the variance of that net win"),
    Result("hit_frequency", "the chance that the stake is not lost"),
    Result("line_prob", "the chance that a line pays; NaN past the bet's last line", (_LINE,)),
    Result("line_return", "what a line wins on average; ev is their sum, less the chance that none is met", (_LINE,)),
    Result("removal_effect", "the change in ev when one card is removed", (_CARD,)),
    *(replace(each, on_request=True, asked_by=("system", *parameters.OF_COUNTING)) for each in _OF_COUNTING),
    *(replace(each, on_request=True, asked_by=("perfect",)) for each in _OF_PERFECT),
)


class SideBetSolver:
    groups_per_batch = 16

    def solve(self, cases: Columns, outputs: Collection[str]) -> Pieces:
        for rows in equal_rows(*_shared(cases)):
            yield rows, _results(take(cases, rows), set(outputs))


def _shared(cases: Columns) -> list[np.ndarray]:
    """Cases that agree in these differ at most in their pay tables and their counts."""
    return [cases["document"], cases["hit_soft_17"], cases["deck"], cases["shoe"]]


def _results(cases: Columns, outputs: set[str]) -> Columns:
    deals, shoe = deals_of(bet_of(cases["document"][0]), bool(cases["hit_soft_17"][0])), cases["shoe"][0]
    (chances,), pays = deals.chances(shoe[None]), pay_tables(cases["pays"])
    # [case, outcome]. Sums go along a case's own row, so that its neighbours change none of its bits.
    nets, missed = (pays[:, None] * deals.paid).sum(axis=-1), 1 - chances.sum()
    ev = (nets * chances).sum(axis=1) - missed
    found = {
        "ev": ev,
        "variance": ((nets - ev[:, None]) ** 2 * chances).sum(axis=1) + (1 + ev) ** 2 * missed,
        "hit_frequency": ((nets > -1) * chances).sum(axis=1),
    }
    for name, by_line in (("line_prob", chances @ (deals.paid > 0)), ("line_return", chances @ deals.paid * pays)):
        if name in outputs:
            found[name] = np.full(cases["line"].shape, np.nan)
            found[name][:, : pays.shape[1]] = by_line
    counted = [each for each in (*_OF_COUNTING, *_OF_PERFECT) if each.name in outputs]
    if counted or "removal_effect" in outputs:
        kinds = np.flatnonzero(shoe * (shoe.sum() > deals.most_cards))
        found["removal_effect"] = np.full(cases["shoe"].shape, np.nan)
        after_removals = deals.chances(shoe - np.eye(len(CARDS), dtype=int)[kinds]) if len(kinds) else ()
        for kind, after in zip(kinds, after_removals, strict=True):
            found["removal_effect"][:, kind] = ((nets + 1) * (after - chances)).sum(axis=1)
    return found | (_counted(cases, pays, found["removal_effect"], counted) if counted else {})


def _counted(cases: Columns, pays: np.ndarray, effects: np.ndarray, wanted: list[Result]) -> Columns:
    """A case without a system has NaN, or false."""
    found = {}
    for result in wanted:
        shape = len(pays), *(len(axis.labels or COUNTS) for axis in result.axes)
        found[result.name] = np.full(shape, np.nan if result.dtype is np.float64 else False)
    counter = None
    for row in np.flatnonzero(cases["system"] != ""):
        case = {name: column[row] for name, column in cases.items()}
        counter = counter or Counter(case)
        for name, value in counter.results(case, pays[row], effects[row]).items():
            if name in found:
                found[name][row] = value
    return found


def work_keys(cases: Columns) -> tuple[np.ndarray, np.ndarray]:
    return np.zeros(len(cases["shoe"]), np.int8), checksums(*_shared(cases))


SIDE_BET = Game(
    "side_bet",
    parameters.PARAMETERS,
    RESULTS,
    parameters.complete,
    work_keys,
    lambda backend: SideBetSolver(),
    check_size=lambda cases, outputs: parameters.check_cards(cases),
    gpu_use=None,
    settle=parameters.settle,
)
