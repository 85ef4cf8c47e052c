"""The kernels on a GPU: hands the plan and its definitions to gpu_kernels."""

from functools import cache

import numpy as np

from gpu_kernels.blackjack import BlackjackLauncher, blackjack_program
from gpu_kernels.device import Gpu
from gpu_kernels.program import Program
from solver.blackjack.cards import ACE, TEN
from solver.blackjack.dealer_plan import (
    BIN,
    CELL,
    FINISH,
    OUTCOMES,
    PREFIX,
    TERM,
    UPCARD,
    dealer_plan,
    finishes,
    most_for_an_upcard,
)
from solver.blackjack.hand_plan import GROUP, HAND, STANDINGS, unsplit_family
from solver.blackjack.kernels import DRAW_ONE, HIT, PLAY, SLOTS_PER_REMOVAL, STAND, TIE, Request
from solver.blackjack.shoes import ALL_RANKS, SHOE, SPAN


class CudaKernels:
    # Bounds host memory; the launcher cuts a batch further where the GPU has too little free.
    shoes_per_batch = 512

    def __init__(self, gpu: Gpu) -> None:
        self._launcher = _launcher(gpu)

    def hand_tables(self, request: Request) -> np.ndarray:
        work = [
            (family, dealer_plan(family.pair_rank, request.hit_soft_17), removals)
            for family, removals in request.families
        ]
        return self._launcher.hand_tables(request.shoes, request.plays, request.policies, work, request.slots)

    def dealer_outcomes(self, shoes: np.ndarray, hit_soft_17: bool) -> np.ndarray:
        return self._launcher.sum_finishes(shoes, finishes(hit_soft_17)).reshape(len(shoes), 10, len(OUTCOMES))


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
        "MAX_HANDS": len(unsplit_family().hands),
        "MAX_PREFIXES": most_for_an_upcard(dealers, "first_prefix"),
        "MAX_BINS": most_for_an_upcard(dealers, "first_bin"),
        "MAX_CELLS": most_for_an_upcard(dealers, "first_cell"),
    }
    records = {
        "Shoe": SHOE,
        "Play": PLAY,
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


@cache
def _launcher(gpu: Gpu) -> BlackjackLauncher:
    """One for each GPU, so that the plan stays resident from one solve to the next."""
    return BlackjackLauncher(gpu, program())
