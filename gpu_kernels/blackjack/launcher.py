"""Launches kernels.cu over many shoes and plays at once. The plan's arrays come from solver.blackjack."""

import math
import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from cutcard.gpu_kernels.runtime.device import DeviceArray, Gpu
from cutcard.gpu_kernels.runtime.program import Program, read_source

THREADS = 128
# Enough blocks to fill a large GPU several times over. With few shoes, each one's groups are shared out.
_WANTED_BLOCKS = 8192
# Leaves room for the allocator's rounding and for other users of the GPU.
_SHARE_OF_FREE_MEMORY = 0.8

# A family of hands, its dealer plan, and how many counts of further pair cards to solve it for.
FamilyWork = tuple[Any, Any, int]


def blackjack_program(constants: Mapping[str, int | float], records: Mapping[str, np.dtype]) -> Program:
    return Program(read_source("blackjack/kernels.cu"), {**constants, "THREADS": THREADS}, records)


class HandWork(NamedTuple):
    counts: np.ndarray  # int32 [shoe, rank]
    plays: np.ndarray  # in order of shoe
    policies: np.ndarray
    families: Sequence[FamilyWork]
    slots: int


# These are nine tenths of the results, so they are made only if one is asked for.
_HAND_RESULTS = ("stand_ev", "hit_ev", "double_ev")
# What `finish_rounds` gives for each case.
ROUND_RESULTS: dict[str, tuple[tuple[int, ...], np.dtype]] = {
    "round_ev": ((), np.dtype("f8")),
    "split_ev": ((10, 10), np.dtype("f8")),
    "best_action": ((55, 10), np.dtype("u1")),
    **dict.fromkeys(_HAND_RESULTS, ((55, 10), np.dtype("f8"))),
}

OnDevice = dict[str, DeviceArray]


class BlackjackLauncher:
    def __init__(self, gpu: Gpu, program: Program) -> None:
        self._gpu, self._program, self._streams = gpu, program, gpu.stream_turns()
        self._shoe, self._most_hands = program.records["Shoe"], int(program.constants["MAX_HANDS"])
        self._plan: dict[int, tuple[np.ndarray, DeviceArray]] = {}
        # One thread at a time sizes a batch and fills the memory that it found free.
        self._turn = threading.Lock()

    def hand_tables(self, hands: HandWork) -> np.ndarray:
        """[play, option, slot, upcard]"""

        def queue(start: int, end: int) -> OnDevice:
            return {"tables": self._solve(hands, start, end)["tables"]}

        return self._in_parts(self._shoe_bytes(hands, 0), _plans(hands), queue)["tables"]

    def finish_rounds(
        self, hands: HandWork, rounds: np.ndarray, weights: np.ndarray, actions: np.ndarray, outputs: Collection[str]
    ) -> dict[str, np.ndarray]:
        """Those of ROUND_RESULTS that are in `outputs`. `rounds` are in order of play."""
        gpu, with_hands = self._gpu, any(name in outputs for name in _HAND_RESULTS)
        made = {name: each for name, each in ROUND_RESULTS.items() if with_hands or name not in _HAND_RESULTS}

        def queue(start: int, end: int) -> OnDevice:
            plays = np.searchsorted(hands.plays["shoe"], [start, end])
            own = rounds[slice(*np.searchsorted(rounds["play"], plays))].copy()
            own["play"] -= plays[0]
            results = {name: gpu.empty((len(own), *shape), kind) for name, (shape, kind) in made.items()}
            arrays = {"rounds": gpu.upload(own), "weights": gpu.upload(weights), "fixed_actions": gpu.upload(actions)}
            arrays |= self._solve(hands, start, end) | dict.fromkeys(_HAND_RESULTS, gpu.empty((1,))) | results
            gpu.launch(
                self._program,
                "finish_rounds",
                (len(own),),
                THREADS,
                slot_count=hands.slots,
                with_hands=with_hands,
                **arrays,
            )
            return {name: result for name, result in results.items() if name in outputs}

        result_bytes = sum(math.prod(shape) * kind.itemsize for shape, kind in made.values())
        round_bytes = (rounds.itemsize + result_bytes) * np.bincount(rounds["play"])
        return self._in_parts(self._shoe_bytes(hands, round_bytes), _plans(hands), queue)

    def sum_finishes(self, counts: np.ndarray, finishes: Any) -> np.ndarray:
        """[shoe, upcard and outcome]"""
        gpu, places = self._gpu, len(finishes.first) - 1

        def queue(start: int, end: int) -> OnDevice:
            chances, plan = gpu.empty((end - start, places)), self._resident(finishes, "hands", "first")
            shoes = self._shoes(counts[start:end])
            gpu.launch(self._program, "sum_finishes", chances.shape, THREADS, shoes=shoes, chances=chances, **plan)
            return {"chances": chances}

        return self._in_parts(np.full(len(counts), self._shoe.itemsize + 8 * places), [finishes], queue)["chances"]

    def _in_parts(
        self, shoe_bytes: np.ndarray, plans: list[Any], queue: Callable[[int, int], OnDevice]
    ) -> dict[str, np.ndarray]:
        """Solve runs of shoes, each as long as the memory then free allows, and join their results.

        `queue` waits for nothing, so the next thread's kernels start while this one's results are copied.
        """
        parts, start = [], 0
        with self._streams.take() as stream, self._gpu.on(stream):
            while start < len(shoe_bytes):
                self._gpu.release(stream)
                with self._turn:
                    self._fitting(shoe_bytes[start:])  # says so if not even one shoe fits
                    # The plan goes first, so that batches are sized to what it leaves.
                    self._make_resident(plans, stream)
                    end = start + self._fitting(shoe_bytes[start:])
                    results = queue(start, end)
                parts.append({name: results.pop(name).download() for name in list(results)})
                start = end
        return (
            parts[0] if len(parts) == 1 else {name: np.concatenate([each[name] for each in parts]) for name in parts[0]}
        )

    def _shoe_bytes(self, hands: HandWork, more_for_each_play: np.ndarray | int) -> np.ndarray:
        play_bytes = hands.plays.itemsize + 10 * self._most_hands + 8 * 3 * hands.slots * 10 + more_for_each_play
        by_shoe = np.bincount(hands.plays["shoe"], np.broadcast_to(play_bytes, len(hands.plays)))
        return self._shoe.itemsize + 8 * _stand_size(hands) + by_shoe

    def _shoes(self, counts: np.ndarray) -> DeviceArray:
        shoes = self._gpu.empty((len(counts),), self._shoe)
        self._gpu.launch(
            self._program, "fill_shoes", shoes.shape, THREADS, counts=self._gpu.upload(counts), shoes=shoes
        )
        return shoes

    def _solve(self, hands: HandWork, start: int, end: int) -> OnDevice:
        """The hand tables of these shoes' plays."""
        gpu, shoe_count = self._gpu, end - start
        own_plays = hands.plays[slice(*np.searchsorted(hands.plays["shoe"], [start, end]))].copy()
        own_plays["shoe"] -= start
        shoes, plays = self._shoes(hands.counts[start:end]), gpu.upload(own_plays)
        policies, stand = gpu.upload(hands.policies.view(np.uint8)), gpu.empty((shoe_count, _stand_size(hands)))
        hits = gpu.zeros((len(own_plays), 10, self._most_hands), np.uint8)
        tables = gpu.zeros((len(own_plays), 3, hands.slots, 10))
        for family, dealer, removals in hands.families:
            common = {
                "shoes": shoes,
                "stand": stand,
                "hand_count": len(family.hands),
                "pair_rank": family.pair_rank,
                "other_pair_cards": family.other_pair_cards,
                "removals": removals,
            }
            shares = min(len(family.groups), -(-_WANTED_BLOCKS // (10 * shoe_count)))
            gpu.launch(
                self._program,
                "stand_returns",
                (shoe_count, 10, shares),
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
                (len(own_plays), 10),
                THREADS,
                plays=plays,
                level_count=len(family.levels) - 1,
                opening_count=len(family.openings),
                first_slot=family.first_slot,
                slot_count=hands.slots,
                policies=policies,
                hits=hits,
                tables=tables,
                **self._resident(family, "hands", "levels", "openings"),
                **common,
            )
        return {"shoes": shoes, "plays": plays, "tables": tables}

    def _fitting(self, shoe_bytes: np.ndarray) -> int:
        """How many of the first shoes fit in the memory that is free."""
        free = self._gpu.free_bytes()
        if not (count := int(np.searchsorted(np.cumsum(shoe_bytes), _SHARE_OF_FREE_MEMORY * free, side="right"))):
            needed = shoe_bytes[0] / _SHARE_OF_FREE_MEMORY
            raise MemoryError(f"the GPU has {free / 1e6:.1f} MB free, and one shoe needs {needed / 1e6:.1f} MB")
        return count

    def _make_resident(self, plans: list[Any], stream: Any) -> None:
        """Upload the plans' arrays once. Holding the host array keeps its id from being reused."""
        arrays = (each for plan in plans for each in plan if isinstance(each, np.ndarray))
        if new := {
            id(array): (array, self._gpu.upload_for_good(array)) for array in arrays if id(array) not in self._plan
        }:
            stream.synchronize()  # the other stream will read them too
            self._plan |= new

    def _resident(self, plan: Any, *names: str) -> OnDevice:
        return {name: self._plan[id(getattr(plan, name))][1] for name in names}


def _plans(hands: HandWork) -> list[Any]:
    return [plan for family, dealer, _ in hands.families for plan in (family, dealer)]


def _stand_size(hands: HandWork) -> int:
    return 10 * max(len(family.hands) * removals for family, _, removals in hands.families)
