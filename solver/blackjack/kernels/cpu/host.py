"""The kernels on the CPU: lays out arrays for the Numba loops, with a shoe in each vector lane."""

import math
import threading
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from cutcard.solver.blackjack.cards import WIDE_CARD, WIDE_MASK
from cutcard.solver.blackjack.kernels.cpu import polynomial as polynomial_loops
from cutcard.solver.blackjack.kernels.cpu import tallies
from cutcard.solver.blackjack.kernels.cpu.dealer import Sums, sum_finishes
from cutcard.solver.blackjack.kernels.cpu.lanes import EVERY_LANE, LANES, MASK, empty_lanes
from cutcard.solver.blackjack.kernels.cpu.plan import steps_of
from cutcard.solver.blackjack.kernels.cpu.player import STYLE, VISIT, Player, solve_family
from cutcard.solver.blackjack.kernels.interface import Deal, Holdings, Request, policy_pages
from cutcard.solver.blackjack.payoffs import DEALER_NATURAL
from cutcard.solver.blackjack.plan.dealer import (
    MOST_DEALER_CARDS,
    MOST_FOR_AN_UPCARD,
    OUTCOMES,
    finishes,
)
from cutcard.solver.blackjack.plan.decisions import Graph, origin_of, stacked
from cutcard.solver.blackjack.plan.hands import all_hands, inner_rank_for
from cutcard.solver.blackjack.plan.polynomial import Polynomial
from cutcard.solver.blackjack.shoes import ALL_RANKS, SPAN, WIDE_SPAN, tables_of_shoes
from cutcard.solver.core.cancel import check_stop
from cutcard.solver.cpu import simd
from cutcard.solver.cpu.simd import aligned

_SPAN_SUMS = np.add.outer(np.arange(WIDE_SPAN), np.arange(WIDE_SPAN)).clip(max=WIDE_SPAN - 1)
_this_thread = threading.local()


@dataclass(frozen=True)
class CpuKernels:
    threads: int = 1

    @property
    def shoes_per_batch(self) -> int:
        """Small batches stay in the cache. But each holds the GIL for some milliseconds, which many threads feel."""
        return 32 if self.threads <= 4 else 128

    @property
    def on_host(self) -> "CpuKernels":
        return self

    def hand_tables(self, request: Request) -> np.ndarray:
        return _solve(request, None)

    def solve(self, request: Request) -> tuple[np.ndarray, list[np.ndarray]]:
        policies = [np.empty(0)] * len(request.plays)
        return _solve(request, policies), policies

    def dealer_outcomes(self, counts: np.ndarray, hit_soft_17: bool) -> np.ndarray:
        ways, chances = empty_lanes(11, SPAN), empty_lanes(10 * len(OUTCOMES))
        outcomes = []
        for first in range(0, len(counts), LANES):
            _fill_lanes(ways, tables_of_shoes(counts[first : first + LANES])["ways"])
            sum_finishes(finishes(hit_soft_17), ways, chances)
            outcomes.append(chances.T.copy())
        return np.concatenate(outcomes)[: len(counts)].reshape(-1, 10, len(OUTCOMES))

    def evaluate(self, polynomial: Polynomial, counts: np.ndarray) -> np.ndarray:
        vectors, span = polynomial_loops.VECTORS, int(polynomial.factors["counts"].max()) + 1
        ways, factors = simd.empty_lanes(11, span, vectors), simd.empty_lanes(len(polynomial.factors), vectors)
        sums, found, values = simd.empty_lanes(vectors), simd.empty_lanes(vectors), []
        for first in range(0, len(counts), found.size):
            check_stop()
            _fill_lanes(ways.reshape(11, span, -1), tables_of_shoes(counts[first : first + found.size], span)["ways"])
            polynomial_loops.evaluate(polynomial, ways, factors, sums, found)
            values.append(found.flatten())
        return np.concatenate(values)[: len(counts)]

    def ending_chances(self, deal: Deal, cards: np.ndarray) -> np.ndarray:
        chances, rows = _chances(deal, cards)
        return chances[rows]

    def tally_pairs(self, deal: Deal, holdings: Holdings, mixes: np.ndarray, kinds: int) -> np.ndarray:
        # In this order neighbouring pairs have neighbouring unions, which are then in the cache.
        order = _group_order(holdings.cards, deal.pair_rank)
        holdings = Holdings(*(each[order] for each in holdings))
        pairs = len(holdings.cards) * (len(holdings.cards) + 1) // 2
        unions, union_of = np.empty(pairs, np.int64), np.empty(pairs, np.int32)
        count = tallies.list_unions(holdings.cards, np.zeros(1 << pairs.bit_length(), np.int32), unions, union_of)
        half = np.zeros((len(mixes), kinds, kinds, simd.LANES))
        mixed = np.einsum("hc,mrcd->hmrd", holdings.weights, mixes)
        ends = (mixes.any(axis=(2, 3)) * np.arange(1, deal.removals + 1)).max(axis=1)
        chances, rows = _chances(deal, unions[:count])
        tallies.add_pairs(holdings, mixed, ends, rows.take(union_of), chances.ravel(), half)
        return (half + half.swapaxes(1, 2)).transpose(1, 2, 0, 3)


def _solve(request: Request, policies: list[np.ndarray] | None) -> np.ndarray:
    tables = np.zeros((len(request.plays), request.roots, request.slots, 10))
    payouts = tuple(request.payouts.tolist())
    plans = [steps_of(family.pair_rank, request.hit_soft_17, payouts) for family, _ in request.families]
    nodes, by_origin = _graph_arrays(tuple(request.graphs))
    sums = _room(len(payouts), max(len(layers.mixes) for _, layers in request.families))
    fixed, node_count = request.policies * EVERY_LANE, nodes.shape[1]
    upcards = request.upcards.start, request.upcards.stop
    reached, returns = np.empty(node_count, MASK), empty_lanes(node_count + 1)
    for first in range(0, len(request.counts), LANES):
        shoes = tables_of_shoes(request.counts[first : first + LANES])
        _fill_lanes(sums.left, shoes["left"])
        _fill_lanes(sums.ways, shoes["ways"])
        styles, taken = _styles(request.plays, first, fixed)
        uses_layer = (request.uses_layer[styles["rows"]] & (styles["rows"] >= 0)[..., None]).any(axis=1)
        visits = np.empty((10, len(styles), node_count), VISIT), np.empty((10, len(styles)), np.intp)
        for (family, (mixes, first_paired)), plan in zip(request.families, plans, strict=True):
            own_options = by_origin[origin_of(family, len(by_origin))]
            player = Player(
                nodes,
                own_options,
                mixes,
                first_paired,
                request.roots,
                upcards,
                styles,
                uses_layer,
                taken,
                reached,
                *visits,
                returns,
            )
            sums.needed[:] = 0
            shape = 10, len(payouts), len(all_hands()), len(mixes), LANES
            solve_family(
                family, plan, sums._replace(stand=sums.stand[: math.prod(shape)].reshape(shape)), player, tables
            )
        if policies is not None:
            for style, lane in np.argwhere(styles["rows"] >= 0).tolist():
                own = taken[styles["first_page"][style] :][: policy_pages(styles["reoptimised"][style])]
                policies[styles["rows"][style, lane]] = own & MASK.type(1 << lane) > 0
    return tables


@lru_cache(maxsize=4)
def _graph_arrays(graphs: tuple[Graph, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The nodes as [graph, node], and the options as [origin, graph, option]."""
    nodes, options = stacked(graphs)
    return nodes, np.ascontiguousarray(options.swapaxes(0, 1))


def _room(payouts: int, layers: int) -> Sums:
    """A thread keeps its arrays from batch to batch, since fresh pages are slow to come by."""
    if getattr(_this_thread, "shape", None) != (payouts, layers):
        _this_thread.shape, _this_thread.room = (payouts, layers), _new_room(payouts, layers)
    return _this_thread.room


def _new_room(payouts: int, layers: int) -> Sums:
    hands = all_hands()
    return Sums(
        hands=hands,
        needed=np.empty((len(hands), payouts), np.uint16),
        left=empty_lanes(11, SPAN),
        ways=empty_lanes(11, SPAN),
        pair_ways=aligned(layers * SPAN * SPAN * LANES, allocate=np.empty),
        inner_ways=aligned(SPAN * LANES),
        outer_left=aligned(10 * MOST_DEALER_CARDS * LANES),
        products=aligned(2 * MOST_FOR_AN_UPCARD * LANES),
        paid=aligned(MOST_FOR_AN_UPCARD * LANES),
        by_piece=aligned(MOST_FOR_AN_UPCARD * LANES),
        stand=aligned(10 * payouts * len(hands) * layers * LANES, allocate=np.empty),
    )


def _fill_lanes(vectors: np.ndarray, by_shoe: np.ndarray) -> None:
    """Spare lanes repeat a shoe, so that they compute on ordinary numbers."""
    vectors[:] = np.moveaxis(by_shoe[np.arange(vectors.shape[-1]) % len(by_shoe)], 0, -1)


def _styles(plays: np.ndarray, first_shoe: int, fixed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ways in which these lanes' shoes are played, and their policies: the fixed ones, and room for the others."""
    start, end = np.searchsorted(plays["shoe"], [first_shoe, first_shoe + LANES])
    rows: dict[tuple[int, ...], list[int]] = {}
    for row, (shoe, *style) in enumerate(plays[start:end].tolist(), start):
        rows.setdefault(tuple(style), [-1] * LANES)[shoe - first_shoe] = row
    styles = np.zeros(len(rows), STYLE)
    policies: list[np.ndarray] = []
    for index, ((graph, reoptimised, policy, checked), own) in enumerate(rows.items()):
        lanes, layers = sum(1 << lane for lane, row in enumerate(own) if row >= 0), policy_pages(reoptimised)
        styles[index] = graph, reoptimised, checked, policy < 0, sum(map(len, policies)), lanes, own
        policies.append(np.zeros((layers, *fixed.shape[1:]), MASK) if policy < 0 else fixed[policy:][:layers])
    return styles, np.concatenate(policies)


def _chances(deal: Deal, packed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """[row, removal, ending], where the endings and the natural fill a vector; and the row of each multiset."""
    ways = deal.shoe["ways"]
    pair_ways = ways[deal.pair_rank] * ways[ALL_RANKS][_SPAN_SUMS]
    shoe = tallies.Shoe(deal.shoe["left"], ways, deal.pair_rank, inner_rank_for(deal.pair_rank), pair_ways.ravel())
    room = tallies.Room(
        starts=np.empty(simd.LANES + 1, np.intp),
        outer_cards=np.empty(simd.LANES, np.intp),
        outer_left=simd.empty_lanes(10, MOST_DEALER_CARDS),
        products=simd.empty_lanes(MOST_FOR_AN_UPCARD),
        by_bin=simd.empty_lanes(MOST_FOR_AN_UPCARD, simd.LANES).ravel(),
        by_cell=simd.empty_lanes(MOST_FOR_AN_UPCARD),
    )
    order = _group_order(packed, deal.pair_rank)
    rows, chances = np.empty(len(packed), np.int32), simd.empty_lanes(len(packed), deal.removals)
    rows[order], packed = np.arange(len(packed), dtype=np.int32), packed.take(order)
    dealer = tallies.upcard_plan(deal.pair_rank, deal.hit_soft_17, deal.with_22, deal.upcard)
    tallies.fill_chances(packed, shoe, dealer, room, chances)
    if (naturals := deal.natural_chances(packed)).any():
        chances[..., DEALER_NATURAL] = naturals
    return chances, rows


def _group_order(packed: np.ndarray, pair_rank: int) -> np.ndarray:
    """By outer and then inner cards, since the inner rank is the lowest but for the pair's."""
    return np.argsort(packed & ~(WIDE_MASK * WIDE_CARD[pair_rank]))
