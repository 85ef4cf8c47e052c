"""The kernels on a GPU: hands the plan and its definitions to gpu_kernels.

The dealer's chances depend only on all the cards that are gone, whichever hand holds them. So the GPU sums each such
multiset once, for every ending, and the hands of all families and removals look theirs up.
"""

from collections.abc import Collection, Sequence
from functools import cache, lru_cache

import numpy as np

from cutcard.gpu_kernels.blackjack import layout
from cutcard.gpu_kernels.blackjack.launcher import BlackjackLauncher, Graphs, HandWork, Members, Phase, Standing
from cutcard.gpu_kernels.blackjack.layout import WARP
from cutcard.gpu_kernels.runtime.device import Gpu
from cutcard.gpu_kernels.runtime.program import Program, read_source
from cutcard.solver.blackjack import cards, payoffs, results, shoes, suits
from cutcard.solver.blackjack.cards import ACE, OPENING_COUNT, WIDE_CARD, unpack_wide
from cutcard.solver.blackjack.kernels import interface
from cutcard.solver.blackjack.kernels.cuda_source import dealer_source
from cutcard.solver.blackjack.kernels.interface import HostKernels, Request, policy_pages
from cutcard.solver.blackjack.payoffs import STANDINGS
from cutcard.solver.blackjack.plan import decisions, first_decision
from cutcard.solver.blackjack.plan.dealer import FINISH, OUTCOMES, finishes
from cutcard.solver.blackjack.plan.first_decision import FirstDecision, FirstOption
from cutcard.solver.blackjack.plan.hands import HAND, Family, all_hands, split_family, unsplit_family
from cutcard.solver.blackjack.plan.polynomial import FACTOR, RUN, Polynomial
from cutcard.solver.blackjack.plan.split_weights import Layers, removals_reoptimised
from cutcard.solver.blackjack.stages import Stages
from cutcard.solver.core.columns import Columns


class CudaKernels:
    # Bounds host memory; the launcher cuts a batch further where the GPU has too little free.
    shoes_per_batch = 16_384
    shoes_per_warp = WARP

    def __init__(self, gpu: Gpu) -> None:
        self._launcher = _launcher(gpu)

    @property
    def on_host(self) -> HostKernels:
        from cutcard.solver.blackjack.kernels.cpu.host import CpuKernels

        return CpuKernels()

    def hand_tables(self, request: Request) -> np.ndarray:
        return self._launcher.hand_tables(_hand_work(request))

    def finish_rounds(self, stages: Stages, outputs: Collection[str]) -> tuple[np.ndarray, Columns]:
        order = stages.play_of.argsort()
        cases = np.empty(len(order), layout.CASE)
        cases["play"], cases["rules"] = stages.play_of[order], stages.rules_of[order]
        return order, self._launcher.finish_rounds(_hand_work(stages.request), cases, _rule_tables(stages), outputs)

    def dealer_outcomes(self, counts: np.ndarray, hit_soft_17: bool) -> np.ndarray:
        return self._launcher.sum_finishes(counts, finishes(hit_soft_17)).reshape(-1, 10, len(OUTCOMES))

    def evaluate(self, polynomial: Polynomial, counts: np.ndarray) -> np.ndarray:
        return self._launcher.evaluate(polynomial, counts)


def _rule_tables(stages: Stages) -> dict[str, np.ndarray]:
    """The first decision of each set of rules, as the struct Rounds of rounds.cu takes it."""
    first, count = FirstDecision(stages.rules), len(stages.fixed_of_rules)
    rule_sets, checks = np.zeros(count, layout.RULE_SET), np.zeros((count, OPENING_COUNT, 10), layout.CHECK)
    rule_sets["reoptimised"], rule_sets["fixed"] = removals_reoptimised(stages.rules), stages.fixed_of_rules
    rule_sets["way_of_splitting"] = stages.split_of_rules
    checks["is_made"], checks["net_win"] = first.checked, first.checked_net
    classes, layers = range(first.suit_shares.shape[1]), np.arange(stages.split_weights.shape[1])
    fixed_first = np.zeros((len(stages.fixed.plays), suits.CLASSES, OPENING_COUNT, 10), np.int8)
    fixed_after_split = np.zeros((len(stages.fixed.plays), 2, suits.CLASSES, len(layers), 10, 10, 10), np.int8)
    for index, play in enumerate(stages.fixed.plays):
        fixed_first[index], fixed_after_split[index] = play.first, play.after_split.take(layers, axis=2, mode="clip")
    options = [[first.options(suit, bet) for suit in classes] for bet in first.bets]
    after_split = [[first.after_split(suit, bet) for suit in classes] for bet in first.bets]
    return {
        "rule_sets": rule_sets,
        "checks": checks,
        "suit_shares": first.suit_shares[..., 0],
        "options": _records(options, count, (OPENING_COUNT, 10)),
        "after_split": _records(after_split, count, (10, 10, 10)),
        "split_weights": stages.split_weights,
        "fixed_first": fixed_first,
        "fixed_after_split": fixed_after_split,
    }


def _records(options: list[list[list[FirstOption]]], count: int, shape: tuple[int, ...]) -> np.ndarray:
    """From [the bet is free, suit class, action] to records with the set of rules before those axes."""
    records = np.zeros((count, len(options), len(options[0]), len(options[0][0]), *shape), layout.FIRST_OPTION)
    for bet, suit, action in np.ndindex(records.shape[1:4]):
        for name, values in options[bet][suit][action]._asdict().items():
            if np.any(values):
                records[name][:, bet, suit, action] = values
    return records


def _hand_work(request: Request) -> HandWork:
    reoptimised = request.plays["reoptimised"][request.plays["policy"] < 0]
    return HandWork(
        request.counts,
        request.plays,
        _graphs(tuple(request.graphs)),
        [
            _phase(families, tuple(request.graphs))
            for families in (request.families[:1], request.families[1:])
            if families
        ],
        request.payouts,
        request.policies,
        policy_pages(int(reoptimised.max(initial=0))),
        request.roots,
        request.slots,
        dealer_program(request.hit_soft_17, payoffs.needs_22(request.payouts)),
    )


@lru_cache(maxsize=4)
def _graphs(graphs: tuple[decisions.Graph, ...]) -> Graphs:
    return Graphs(all_hands(), *decisions.stacked(graphs))


def _phase(families: Sequence[tuple[Family, Layers]], graphs: tuple[decisions.Graph, ...]) -> Phase:
    records = np.zeros(len(families), layout.FAMILY)
    every_mix = np.zeros((len(families), *np.max([layers.mixes.shape for _, layers in families], axis=0)))
    for index, (family, (mixes, first_paired)) in enumerate(families):
        kind = family.pair_rank, family.other_pair_cards, family.may_draw, decisions.origin_of(family, 3)
        openings = len(family.openings), np.resize(family.openings, OPENING_COUNT)
        records[index] = *kind, *mixes.shape, first_paired, family.first_slot, *openings
        every_mix[index, : mixes.shape[0], : mixes.shape[1]] = mixes
    names = tuple(records[["pair_rank", "other_pair_cards", "may_draw"]].tolist())
    standing = _standing(names, tuple(records["removals"].tolist()))
    stand_slots = int(standing.chains[-1]["first_slot"]) + int(standing.chains[-1]["slots"]).bit_count()
    return Phase(records, every_mix, _members(names, graphs), standing, stand_slots)


def _family(pair_rank: int, other_pair_cards: int, may_draw: int) -> Family:
    return split_family(pair_rank, bool(may_draw)) if other_pair_cards else unsplit_family()


@lru_cache(maxsize=16)
def _members(families: tuple[tuple[int, int, int], ...], graphs: tuple[decisions.Graph, ...]) -> Members:
    shape = len(graphs), len(families), 2
    members = np.zeros((*shape, max(len(graph.nodes) for graph in graphs)), np.uint16)
    levels = np.zeros((*shape, len(graphs[0].levels)), np.uint16)
    for place in np.ndindex(shape):
        graph, family, is_paired = graphs[place[0]], _family(*families[place[1]]), place[2]
        hands = family.members[all_hands()["cards"][family.members, family.pair_rank] >= 2 * is_paired]
        own = np.flatnonzero(np.isin(graph.nodes["hand"], hands))
        members[place][: len(own)], levels[place] = own, np.searchsorted(own, graph.levels)
    return Members(members, levels)


@lru_cache(maxsize=16)
def _standing(families: tuple[tuple[int, int, int], ...], removals: tuple[int, ...]) -> Standing:
    """A slot for each distinct multiset of all the player's cards that are gone, with each standing that it has."""
    hands = all_hands()
    shape = len(families), len(hands), max(removals)
    multisets, is_used = np.zeros(shape, np.int64), np.zeros(shape, bool)
    for index, family in enumerate(_family(*name) for name in families):
        gone = (family.other_pair_cards + np.arange(shape[2])) * WIDE_CARD[family.pair_rank]
        multisets[index] = (hands["cards"] @ WIDE_CARD)[:, None] + gone
        is_used[index, family.members, : removals[index]] = True
    further_aces = unpack_wide(multisets[is_used])[:, ACE] % layout.ACES_PER_CHAIN
    firsts, chain_of = np.unique(multisets[is_used] - further_aces * WIDE_CARD[ACE], return_inverse=True)
    bits = further_aces * STANDINGS + hands["standing"][is_used.nonzero()[1]]
    slots, slot_of = np.unique(chain_of * 64 + bits, return_inverse=True)

    chains, places = np.zeros(len(firsts), layout.CHAIN), np.zeros(shape, layout.PLACE)
    chains["cards"], chains["size"] = unpack_wide(firsts), unpack_wide(firsts).sum(axis=1)
    chains["first_slot"] = np.searchsorted(slots, np.arange(len(firsts)) * 64)
    np.bitwise_or.at(chains["slots"], chain_of, np.uint64(1) << bits.astype(np.uint64))
    places["slot"][is_used], places["chain"][is_used], places["bit"][is_used] = slot_of, chain_of, bits
    return Standing(chains, places)


@cache
def program() -> Program:
    records = {"Play": interface.PLAY, "Node": decisions.NODE, "Option": decisions.OPTION, "Hand": HAND}
    records |= {"Finish": FINISH, "Factor": FACTOR, "Run": RUN, "Family": layout.FAMILY, "Place": layout.PLACE}
    records |= {"Case": layout.CASE, "RuleSet": layout.RULE_SET, "Check": layout.CHECK}
    records |= {"FirstOption": layout.FIRST_OPTION}
    constants = _shared_constants() | _constants(
        (cards, "OPENING_COUNT"),
        (decisions, "NOTHING DEALT PLAYED STANDING STAND HIT DOUBLE DEALT_ROOT UNBEATEN_ROOT SUITED_21"),
        (first_decision, "SPLIT SURRENDER"),
        (suits, "MIXED"),
        (results, "NO_ACTION"),
        (interface, "TIE SLOTS_PER_LAYER"),
    )
    constants["HAND_COUNT"] = len(all_hands())
    return Program(_sources("shoes", "tables", "player", "rounds"), constants, records)


@cache
def dealer_program(hit_soft_17: bool, with_22: bool) -> Program:
    body = _sources("shoes", "dealer") + dealer_source(hit_soft_17, with_22)
    constants = _constants((payoffs, "STANDINGS ENDINGS LIVE TOTAL_22 TOTAL_21"), (layout, "ACES_PER_ROW"))
    constants |= _shared_constants() | {"WITH_22": int(with_22)}
    return Program(body, constants, {"Chain": layout.CHAIN, "Payout": payoffs.PAYOUT})


def _shared_constants() -> dict[str, int | float]:
    return _constants((cards, "ACE TEN"), (shoes, "ALL_RANKS SPAN"), (layout, "THREADS WARP"))


def _constants(*named: tuple[object, str]) -> dict[str, int | float]:
    """Given modules, each with some of its names."""
    return {name: getattr(module, name) for module, names in named for name in names.split()}


def _sources(*names: str) -> str:
    return "\n".join(read_source(f"blackjack/{name}.cu") for name in names)


@cache
def _launcher(gpu: Gpu) -> BlackjackLauncher:
    """One for each GPU, so that the plan stays resident from one solve to the next."""
    return BlackjackLauncher(gpu, program())
