"""The kernels on the CPU: shoes are packed into vector lanes and handed to the Numba loops."""

import numpy as np

from cutcard.solver.blackjack.kernels.cpu_loops import REMOVALS_PER_PASS, Styles, Workspace, solve_family, sum_finishes
from cutcard.solver.blackjack.kernels.interface import Request
from cutcard.solver.blackjack.plan.dealer import OUTCOMES, DealerPlan, dealer_plan, finishes, most_for_an_upcard
from cutcard.solver.blackjack.plan.hands import STANDINGS, unsplit_family
from cutcard.solver.blackjack.shoes import SPAN, tables_of_shoes
from cutcard.solver.cpu.simd import LANES, MASK, empty_lanes


class CpuKernels:
    shoes_per_batch = 32

    def hand_tables(self, request: Request) -> np.ndarray:
        tables = np.zeros((len(request.plays), 3, request.slots, 10))
        dealers = [dealer_plan(family.pair_rank, request.hit_soft_17) for family, _ in request.families]
        policies = request.policies * MASK.type(2**LANES - 1)
        work = _workspace(dealers, max(removals for _, removals in request.families))
        for first in range(0, len(request.counts), LANES):
            shoes = tables_of_shoes(request.counts[first : first + LANES])
            _fill_lanes(work.left, shoes["left"])
            _fill_lanes(work.ways, shoes["ways"])
            styles = _styles(request.plays, first, policies)
            for (family, removals), dealer in zip(request.families, dealers, strict=True):
                solve_family(family, dealer, removals, work, styles, tables)
        return tables

    def dealer_outcomes(self, counts: np.ndarray, hit_soft_17: bool) -> np.ndarray:
        ways, chances = empty_lanes(11, SPAN), empty_lanes(10 * len(OUTCOMES))
        outcomes = []
        for first in range(0, len(counts), LANES):
            _fill_lanes(ways, tables_of_shoes(counts[first : first + LANES])["ways"])
            sum_finishes(finishes(hit_soft_17), ways, chances)
            outcomes.append(chances.T.copy())
        return np.concatenate(outcomes)[: len(counts)].reshape(-1, 10, len(OUTCOMES))


def _workspace(dealers: list[DealerPlan], removals: int) -> Workspace:
    hands = len(unsplit_family().hands)
    return Workspace(
        left=empty_lanes(11, SPAN),
        ways=empty_lanes(11, SPAN),
        pair_ways=empty_lanes(SPAN, SPAN),
        products=empty_lanes(most_for_an_upcard(dealers, "first_prefix")),
        paid=empty_lanes(STANDINGS, most_for_an_upcard(dealers, "first_bin")),
        stand=empty_lanes(removals + -removals % REMOVALS_PER_PASS, hands),
        best=empty_lanes(hands),
        options=empty_lanes(3),
    )


def _fill_lanes(vectors: np.ndarray, by_shoe: np.ndarray) -> None:
    """Spare lanes repeat a shoe, so that they compute on ordinary numbers."""
    vectors[:] = np.moveaxis(by_shoe[np.arange(LANES) % len(by_shoe)], 0, -1)


def _styles(plays: np.ndarray, first_shoe: int, policies: np.ndarray) -> Styles:
    start, end = np.searchsorted(plays["shoe"], [first_shoe, first_shoe + LANES])
    rows: dict[tuple[int, ...], list[int]] = {}
    for row, (shoe, *style) in enumerate(plays[start:end].tolist(), start):
        rows.setdefault(tuple(style), [-1] * LANES)[shoe - first_shoe] = row
    charlies, choosings, first_layers = map(np.array, zip(*rows, strict=True))
    hits = np.zeros((len(rows), 10, len(unsplit_family().hands)), MASK)
    return Styles(charlies, choosings, first_layers, np.array(list(rows.values())), hits, policies)
