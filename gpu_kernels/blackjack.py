"""Launches blackjack.cu over many shoes and plays at once. The plan's arrays come from solver.blackjack."""

import math
import threading
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from gpu_kernels.device import DeviceArray, Gpu
from gpu_kernels.program import Program, read_source

THREADS = 128
# Enough blocks to fill a large GPU several times over. With few shoes, each one's groups are shared out.
_WANTED_BLOCKS = 8192
# Leaves room for the allocator's rounding and for other users of the GPU.
_SHARE_OF_FREE_MEMORY = 0.8

# A family of hands, its dealer plan, and how many counts of further pair cards to solve it for.
FamilyWork = tuple[Any, Any, int]


def blackjack_program(constants: Mapping[str, int | float], records: Mapping[str, np.dtype]) -> Program:
    return Program(read_source("blackjack.cu"), {**constants, "THREADS": THREADS}, records)


class HandWork(NamedTuple):
    shoes: np.ndarray
    plays: np.ndarray  # in order of shoe
    policies: np.ndarray
    families: Sequence[FamilyWork]
    slots: int


# What `finish_rounds` gives for each case.
ROUND_RESULTS = {"round_ev": ((), "f8"), "split_ev": ((10, 10), "f8"), "best_action": ((55, 10), "u1")}


class BlackjackLauncher:
    def __init__(self, gpu: Gpu, program: Program) -> None:
        self._gpu, self._program = gpu, program
        self._plan: dict[int, tuple[np.ndarray, DeviceArray]] = {}
        # One thread at a time sizes a batch and fills the memory it found free; the others do host work meanwhile.
        self._turn = threading.Lock()

    def hand_tables(self, hands: HandWork) -> np.ndarray:
        """[play, option, slot, upcard]"""
        with self._turn:
            parts = [solved["tables"].download() for _, solved in self._solved_parts(hands, np.zeros(len(hands.plays)))]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def finish_rounds(
        self,
        hands: HandWork,
        rounds: np.ndarray,
        weights: np.ndarray,
        fixed_actions: np.ndarray,
        outputs: Collection[str],
    ) -> dict[str, np.ndarray]:
        """Those of ROUND_RESULTS that are in `outputs`. `rounds` are in order of play."""
        gpu, parts = self._gpu, []
        round_bytes = rounds.itemsize + sum(
            math.prod(shape) * np.dtype(kind).itemsize for shape, kind in ROUND_RESULTS.values()
        )
        with self._turn:
            common = {
                "weights": gpu.upload(weights),
                "fixed_actions": gpu.upload(fixed_actions),
                "slot_count": hands.slots,
            }
            for plays, solved in self._solved_parts(hands, round_bytes * np.bincount(rounds["play"])):
                own = rounds[slice(*np.searchsorted(rounds["play"], plays))].copy()
                own["play"] -= plays[0]
                results = {name: gpu.empty((len(own), *shape), kind) for name, (shape, kind) in ROUND_RESULTS.items()}
                gpu.launch(
                    self._program,
                    "finish_rounds",
                    (len(own),),
                    THREADS,
                    rounds=gpu.upload(own),
                    **common,
                    **solved,
                    **results,
                )
                parts.append({name: results.pop(name).download() for name in ROUND_RESULTS if name in outputs})
                results.clear()
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def _solved_parts(
        self, hands: HandWork, more_bytes: np.ndarray
    ) -> Iterator[tuple[list[int], dict[str, DeviceArray]]]:
        """Where some plays start and end, and their arrays on the device. `more_bytes` stay free for each play."""
        shoes, plays, policies, work, slots = hands
        most_hands = int(self._program.constants["MAX_HANDS"])
        stand_size = 10 * max(len(family.hands) * removals for family, _, removals in work)
        first_play = np.searchsorted(plays["shoe"], np.arange(len(shoes) + 1))
        play_bytes = plays.itemsize + 10 * most_hands + 8 * 3 * slots * 10 + more_bytes
        shoe_bytes = shoes.itemsize + 8 * stand_size + np.bincount(plays["shoe"], play_bytes)
        next(self._fitting(shoe_bytes))  # says so if not even one shoe fits
        # The plan goes first, so that batches are sized to what it leaves.
        fixed = self._gpu.upload(policies.view(np.uint8))
        for family, dealer, _ in work:
            self._resident(family, "hands", "groups", "members", "levels", "openings")
            self._resident(dealer, *dealer._fields)
        for start, end in self._fitting(shoe_bytes):
            their_plays = plays[first_play[start] : first_play[end]].copy()
            their_plays["shoe"] -= start
            solved = self._solve(shoes[start:end], their_plays, fixed, work, slots, stand_size, most_hands)
            yield first_play[[start, end]].tolist(), solved
            solved.clear()  # before free memory is measured again

    def sum_finishes(self, shoes: np.ndarray, finishes: Any) -> np.ndarray:
        """[shoe, upcard and outcome]"""
        gpu, places = self._gpu, len(finishes.first) - 1
        parts = []
        with self._turn:
            for start, end in self._fitting(np.full(len(shoes), shoes.itemsize + 8 * places)):
                chances = gpu.empty((end - start, places))
                gpu.launch(
                    self._program,
                    "sum_finishes",
                    (end - start, places),
                    THREADS,
                    shoes=gpu.upload(shoes[start:end]),
                    chances=chances,
                    **self._resident(finishes, "hands", "first"),
                )
                parts.append(chances.download())
        return np.concatenate(parts)

    def _solve(
        self,
        shoes: np.ndarray,
        plays: np.ndarray,
        policies: DeviceArray,
        work: Sequence[FamilyWork],
        slots: int,
        stand_size: int,
        hands: int,
    ) -> dict[str, DeviceArray]:
        gpu = self._gpu
        device_shoes, device_plays = gpu.upload(shoes), gpu.upload(plays)
        stand = gpu.empty((len(shoes), stand_size))
        hits = gpu.zeros((len(plays), 10, hands), np.uint8)
        tables = gpu.zeros((len(plays), 3, slots, 10))
        for family, dealer, removals in work:
            common = {
                "shoes": device_shoes,
                "stand": stand,
                "hand_count": len(family.hands),
                "pair_rank": family.pair_rank,
                "other_pair_cards": family.other_pair_cards,
                "removals": removals,
            }
            shares = min(len(family.groups), -(-_WANTED_BLOCKS // (10 * len(shoes))))
            gpu.launch(
                self._program,
                "stand_returns",
                (len(shoes), 10, shares),
                THREADS,
                group_count=len(family.groups),
                inner_rank=family.inner_rank,
                **self._resident(family, "hands", "groups", "members"),
                **self._resident(dealer, "upcards", "prefixes", "terms", "bins", "cells"),
                **common,
            )
            gpu.launch(
                self._program,
                "play_family",
                (len(plays), 10),
                THREADS,
                plays=device_plays,
                level_count=len(family.levels) - 1,
                opening_count=len(family.openings),
                first_slot=family.first_slot,
                slot_count=slots,
                policies=policies,
                hits=hits,
                tables=tables,
                **self._resident(family, "hands", "levels", "openings"),
                **common,
            )
        return {"shoes": device_shoes, "plays": device_plays, "tables": tables}

    def _fitting(self, shoe_bytes: np.ndarray) -> Iterator[tuple[int, int]]:
        """Runs of shoes, each as long as the memory then free allows."""
        start = 0
        while start < len(shoe_bytes):
            free = self._gpu.free_bytes()
            count = int(np.searchsorted(np.cumsum(shoe_bytes[start:]), _SHARE_OF_FREE_MEMORY * free, side="right"))
            if count == 0:
                needed = shoe_bytes[start] / _SHARE_OF_FREE_MEMORY
                raise MemoryError(f"the GPU has {free / 1e6:.1f} MB free, and one shoe needs {needed / 1e6:.1f} MB")
            yield start, start + count
            start += count

    def _resident(self, plan: Any, *names: str) -> dict[str, DeviceArray]:
        """Arrays of the plan, uploaded once. Holding the host array keeps its id from being reused."""
        arrays = {name: getattr(plan, name) for name in names}
        for array in arrays.values():
            if id(array) not in self._plan:
                self._plan[id(array)] = array, self._gpu.upload(array)
        return {name: self._plan[id(array)][1] for name, array in arrays.items()}
