"""The kernels on a GPU: hands the plan and its definitions to gpu_kernels."""

from collections.abc import Collection
from functools import cache

import numpy as np

from cutcard.gpu_kernels.blackjack.launcher import BlackjackLauncher, HandWork, blackjack_program
from cutcard.gpu_kernels.runtime.device import Gpu
from cutcard.gpu_kernels.runtime.program import Program
from cutcard.solver.blackjack import rules
from cutcard.solver.blackjack.cards import ACE, NATURAL, OPENING_COUNT, TEN
from cutcard.solver.blackjack.kernels.interface import DRAW_ONE, HIT, PLAY, SLOTS_PER_REMOVAL, STAND, TIE, Request
from cutcard.solver.blackjack.plan.dealer import (
    BIN,
    CELL,
    FINISH,
    OUTCOMES,
    PREFIX,
    TERM,
    UPCARD,
    DealerPlan,
    dealer_plan,
    finishes,
    most_for_an_upcard,
)
from cutcard.solver.blackjack.plan.hands import GROUP, HAND, STANDINGS, unsplit_family
from cutcard.solver.blackjack.shoes import ALL_RANKS, SHOE, SPAN
from cutcard.solver.blackjack.stages import Stages
from cutcard.solver.blackjack.values.splits import exact_weights
from cutcard.solver.core.game import Columns

# One case's rules. `fixed` is its strategy's row of the fixed actions, or -1.
ROUND = np.dtype(
    [
        ("blackjack_pays", "f8"),
        *((name, "i4") for name in ("play", "choosing", "fixed")),
        *((name, "u1", (10,)) for name in ("limit", "checked", "late", "early", "split_hit")),
        ("may_double", "u1", (OPENING_COUNT,)),
        ("split_double", "u1", (100,)),
    ],
    align=True,
)
_MOST_SLOTS = OPENING_COUNT + SLOTS_PER_REMOVAL * len(exact_weights())


class CudaKernels:
    # Bounds host memory; the launcher cuts a batch further where the GPU has too little free.
    shoes_per_batch = 4096

    def __init__(self, gpu: Gpu) -> None:
        self._launcher = _launcher(gpu)

    def hand_tables(self, request: Request) -> np.ndarray:
        return self._launcher.hand_tables(_hand_work(request))

    def finish_rounds(self, stages: Stages, cases: Columns, outputs: Collection[str]) -> tuple[np.ndarray, Columns]:
        rounds = np.zeros(len(stages.play_of), ROUND)
        strategies = {play: index for index, play in enumerate(stages.distinct_fixed)}
        rounds["play"], rounds["choosing"] = stages.play_of, rules.removals_choosing(cases)
        rounds["fixed"] = [strategies[play] if play else -1 for play in stages.fixed]
        rounds["blackjack_pays"] = cases["blackjack_pays"]
        # Where no split is asked for, the hand tables have no slots for one.
        rounds["limit"] = rules.hand_limits(cases) if stages.need_splits else 1
        rounds["checked"], rounds["may_double"] = rules.checked_upcards(cases), rules.may_double(cases)
        rounds["late"], rounds["early"] = rules.surrenders(cases)
        rounds["split_hit"], rounds["split_double"] = (
            rules.split_may_hit(cases),
            rules.split_may_double(cases).reshape(-1, 100),
        )

        actions = np.zeros((max(len(strategies), 1), _MOST_SLOTS, 10), np.uint8)
        for play, own in zip(strategies, actions, strict=False):
            layers = np.minimum(np.arange(len(exact_weights())), len(play.after_split) - 1)
            own[:] = np.concatenate([play.first, play.after_split[layers].reshape(-1, 10)])
        order = stages.play_of.argsort(kind="stable")
        found = self._launcher.finish_rounds(
            _hand_work(stages.whole_request()), rounds[order], exact_weights(), actions, outputs
        )
        return order, {name: values.view(np.int8 if name == "best_action" else float) for name, values in found.items()}

    def dealer_outcomes(self, counts: np.ndarray, hit_soft_17: bool) -> np.ndarray:
        return self._launcher.sum_finishes(counts.astype(np.int32), finishes(hit_soft_17)).reshape(
            -1, 10, len(OUTCOMES)
        )


def _hand_work(request: Request) -> HandWork:
    work = [
        (family, dealer_plan(family.pair_rank, request.hit_soft_17), removals) for family, removals in request.families
    ]
    return HandWork(request.counts.astype(np.int32), request.plays, request.policies, work, request.slots)


@cache
def program() -> Program:
    dealers = [dealer_plan(rank, hit_soft_17) for rank in range(10) for hit_soft_17 in (False, True)]
    constants = {
        "ACE": ACE,
        "TEN": TEN,
        "ALL_RANKS": ALL_RANKS,
        "SPAN": SPAN,
        "STANDINGS": STANDINGS,
        "STAND": STAND,
        "HIT": HIT,
        "DRAW_ONE": DRAW_ONE,
        "SLOTS_PER_REMOVAL": SLOTS_PER_REMOVAL,
        "TIE": TIE,
        "NATURAL": int(NATURAL),
        "OPENING_COUNT": OPENING_COUNT,
        "MOST_SLOTS": _MOST_SLOTS,
        "MOST_SPLIT_HANDS": exact_weights().shape[1] - 1,
        "MAX_HANDS": len(unsplit_family().hands),
        "MAX_PREFIXES": most_for_an_upcard(dealers, "first_prefix"),
        "MAX_BINS": most_for_an_upcard(dealers, "first_bin"),
        "MAX_TERMS": max(map(_most_terms, dealers)),
        "MAX_CELLS": most_for_an_upcard(dealers, "first_cell"),
    }
    records = {
        "Shoe": SHOE,
        "Play": PLAY,
        "Round": ROUND,
        "Hand": HAND,
        "Group": GROUP,
        "Finish": FINISH,
        "Upcard": UPCARD,
        "Prefix": PREFIX,
        "Term": TERM,
        "Bin": BIN,
        "Cell": CELL,
    }
    return blackjack_program(constants, records)


def _most_terms(dealer: DealerPlan) -> int:
    """For one upcard."""
    if (dealer.terms["orderings"].astype(np.float32) != dealer.terms["orderings"]).any():
        raise OverflowError("the kernel holds orderings as float32")
    firsts = dealer.bins["first_term"][dealer.upcards["first_bin"][:-1], 0]
    return int(np.diff(firsts, append=len(dealer.terms)).max())


@cache
def _launcher(gpu: Gpu) -> BlackjackLauncher:
    """One for each GPU, so that the plan stays resident from one solve to the next."""
    return BlackjackLauncher(gpu, program())
