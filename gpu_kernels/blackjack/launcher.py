"""Launches the blackjack kernels over many shoes at once. The plan's arrays come from solver.blackjack.

Hands are solved an upcard at a time, in two phases: the unsplit hands, and then the split ones, which may follow their
decisions. A phase marks the hands that its plays come to, sums those against the dealer, and plays them.
"""

import math
import threading
import weakref
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from cutcard.gpu_kernels.blackjack.layout import ACES_PER_ROW, THREADS, WARP
from cutcard.gpu_kernels.runtime.device import DeviceArray, Gpu
from cutcard.gpu_kernels.runtime.program import Program

# Enough blocks to fill a large GPU several times over. With few shoes, each tile's rows are shared out further.
_WANTED_BLOCKS = 8192
# Leaves room for the allocator's rounding and for other users of the GPU.
_SHARE_OF_FREE_MEMORY = 0.8
# A launch must stay well short of a display's watchdog. The counts of float64 operations are generous.
_SECONDS_PER_LAUNCH, _OPERATIONS_PER_ROW, _OPERATIONS_PER_FINISH = 0.2, 4000, 12
# Each shoe's sum over a polynomial's runs is always cut the same way, so that its batch changes no bit.
_RUN_BLOCKS, _FACTOR_SHARES = 32, 16

OnDevice = dict[str, DeviceArray]


class Phase(NamedTuple):
    families: np.ndarray  # FAMILY
    rows: np.ndarray  # ROW
    multisets: np.ndarray  # [family, removal, hand], flat: the place among the rows' multisets


class Graphs(NamedTuple):
    hands: np.ndarray
    nodes: np.ndarray  # [graph, node]
    levels: np.ndarray
    options: np.ndarray  # [graph, origin, option]


class HandWork(NamedTuple):
    counts: np.ndarray  # [shoe, rank]
    plays: np.ndarray  # in order of shoe
    graphs: Graphs
    phases: Sequence[Phase]
    payouts: np.ndarray
    policies: np.ndarray
    # How many layers of choices a play makes at most, and the roots and slots of a hand table.
    layers: int
    roots: int
    slots: int
    # With a kernel `sum_upcard_N` for each upcard.
    dealer: Program


class Rounds(NamedTuple):
    cases: np.ndarray  # CASE, in order of play
    rounds: np.ndarray  # ROUND
    weights: np.ndarray
    fixed_actions: np.ndarray


# These are nine tenths of the results, so they are made only if one is asked for.
_HAND_RESULTS = ("stand_ev", "hit_ev", "double_ev")
# What `finish_rounds` gives for each case.
_ROUND_RESULTS: dict[str, tuple[tuple[int, ...], np.dtype]] = {
    "round_ev": ((), np.dtype("f8")),
    "split_ev": ((10, 10), np.dtype("f8")),
    "best_action": ((55, 10), np.dtype("i1")),
    **dict.fromkeys(_HAND_RESULTS, ((55, 10), np.dtype("f8"))),
}


class BlackjackLauncher:
    def __init__(self, gpu: Gpu, program: Program) -> None:
        self._gpu, self._program, self._streams = gpu, program, gpu.stream_turns()
        self._span, self._endings = (int(program.constants[name]) for name in ("SPAN", "ENDINGS"))
        self._table_bytes = 4 * 10 + 4 * 12 + 8 * 11 * self._span
        # By the id of the host's array, for as long as that lives.
        self._plan: dict[int, DeviceArray] = {}
        # One thread at a time sizes a batch and fills the memory that it found free.
        self._turn = threading.Lock()

    def hand_tables(self, hands: HandWork) -> np.ndarray:
        """[play, root, slot, upcard]"""

        def queue(start: int, end: int) -> OnDevice:
            return {"tables": self._solve(hands, start, end)["tables"]}

        return self._solve_in_parts(hands, 0, queue)["tables"]

    def finish_rounds(self, hands: HandWork, rounds: Rounds, outputs: Collection[str]) -> dict[str, np.ndarray]:
        """The player's results that are in `outputs`."""
        gpu, with_hands = self._gpu, any(name in outputs for name in _HAND_RESULTS)
        made = {name: each for name, each in _ROUND_RESULTS.items() if with_hands or name not in _HAND_RESULTS}

        def queue(start: int, end: int) -> OnDevice:
            plays = np.searchsorted(hands.plays["shoe"], [start, end])
            cases = rounds.cases[slice(*np.searchsorted(rounds.cases["play"], plays))].copy()
            cases["play"] -= plays[0]
            results = {name: gpu.empty((len(cases), *shape), kind) for name, (shape, kind) in made.items()}
            arrays = {name: gpu.upload(array) for name, array in rounds._replace(cases=cases)._asdict().items()}
            arrays |= self._solve(hands, start, end) | dict.fromkeys(_HAND_RESULTS, gpu.empty((1,))) | results
            sizes = {"root_count": hands.roots, "slot_count": hands.slots}
            self._launch("finish_rounds", (len(cases),), with_hands=with_hands, **sizes, **arrays)
            return {name: result for name, result in results.items() if name in outputs}

        case_bytes = rounds.cases.itemsize + sum(math.prod(shape) * kind.itemsize for shape, kind in made.values())
        return self._solve_in_parts(hands, case_bytes * np.bincount(rounds.cases["play"]), queue)

    def sum_finishes(self, counts: np.ndarray, finishes: Any) -> np.ndarray:
        """[shoe, upcard and outcome]"""
        places = len(finishes.first) - 1

        def queue(start: int, end: int) -> OnDevice:
            chances = self._gpu.empty((end - start, places))
            arrays = self._shoes(counts[start:end]) | self._resident(finishes)
            self._launch("sum_finishes", (_blocks(end - start), places), chances=chances, **arrays)
            return {"chances": chances}

        shoe_bytes = np.full(len(counts), self._table_bytes + 8 * places)
        return self._in_parts(shoe_bytes, _OPERATIONS_PER_FINISH * len(finishes.hands), [finishes], queue)["chances"]

    def evaluate(self, polynomial: Any, counts: np.ndarray) -> np.ndarray:
        gpu, factor_count, share_count = self._gpu, len(polynomial.factors), _RUN_BLOCKS * THREADS // WARP

        def queue(start: int, end: int) -> OnDevice:
            count, tiles, plan = end - start, _blocks(end - start, WARP), self._resident(polynomial)
            products = {"products": gpu.empty((tiles, factor_count, WARP)), "factor_count": factor_count}
            shares, values = gpu.empty((share_count, count)), gpu.empty((count,))
            shoes = self._shoes(counts[start:end])
            self._launch(
                "fill_factors", (_blocks(count), _FACTOR_SHARES), factors=plan.pop("factors"), **shoes, **products
            )
            sizes = {"shoe_count": count, "run_count": len(polynomial.runs)}
            self._launch("sum_runs", (_RUN_BLOCKS, tiles), shares=shares, **sizes, **products, **plan)
            self._launch(
                "add_shares", (_blocks(count),), shares=shares, share_count=share_count, shoe_count=count, values=values
            )
            return {"values": values}

        shoe_bytes = np.full(len(counts), self._table_bytes + 8 * (factor_count + share_count + 1))
        operations = len(polynomial.coefficients) + 3 * len(polynomial.runs)
        return self._in_parts(shoe_bytes, operations, [polynomial], queue)["values"]

    def _solve(self, hands: HandWork, start: int, end: int) -> dict[str, Any]:
        """The hand tables of these shoes' plays."""
        gpu, shoes, tiles = self._gpu, self._shoes(hands.counts[start:end]), _blocks(end - start, WARP)
        plays = hands.plays[slice(*np.searchsorted(hands.plays["shoe"], [start, end]))].copy()
        plays["shoe"] -= start
        count, nodes, (_, origins, options) = len(plays), hands.graphs.nodes.shape[1], hands.graphs.options.shape
        player = self._resident(hands.graphs) | {"plays": gpu.upload(plays), "play_count": count}
        player |= {"node_count": nodes, "option_count": options, "policies": gpu.upload(hands.policies.view(np.uint8))}
        player |= {"origin_count": origins, "root_count": hands.roots}
        player["choices"] = gpu.empty((hands.layers, options, count), np.uint8)
        results = {
            "payouts": gpu.upload(hands.payouts),
            "returns": gpu.empty((max(map(_node_layers, hands.phases)), nodes, count)),
            "tables": gpu.zeros((count, hands.roots, hands.slots, 10)),
        }
        chances = gpu.empty((_most_multisets(hands), self._endings, end - start))
        # Freeing an array between two launches could make the host wait, so each is cleared and used again.
        marks = [
            (gpu.empty((len(phase.families), nodes, count), np.uint8), gpu.empty((tiles, len(phase.rows)), np.int32))
            for phase in hands.phases
        ]
        for upcard in range(10):
            for phase, (reached, depths) in zip(hands.phases, marks, strict=True):
                gpu.clear(reached, depths)
                grid, rows = (
                    (_blocks(count, WARP), len(phase.families)),
                    {"row_count": len(phase.rows), "depths": depths},
                )
                own = player | self._resident(phase) | {"upcard": upcard, "reached": reached}
                plan = {"rows": own.pop("rows"), "chances": chances}
                self._launch("mark_hands", grid, **own, **rows)
                shares = min(_blocks(len(phase.rows), THREADS // WARP), _blocks(_WANTED_BLOCKS, tiles))
                gpu.launch(hands.dealer, f"sum_upcard_{upcard}", (tiles, shares), THREADS, **shoes, **rows, **plan)
                sizes = {"most_removals": phase.families["removals"].max(), "slot_count": hands.slots}
                self._launch("play_hands", grid, chances=chances, **shoes, **own, **results, **sizes)
        return shoes | {"plays": player["plays"], "tables": results["tables"]}

    def _solve_in_parts(
        self, hands: HandWork, more_for_each_play: np.ndarray | int, queue: Callable[[int, int], OnDevice]
    ) -> dict[str, np.ndarray]:
        nodes, options = hands.graphs.nodes.shape[1], hands.graphs.options.shape[2]
        node_bytes = 8 * max(map(_node_layers, hands.phases)) + sum(len(phase.families) for phase in hands.phases)
        play_bytes = nodes * node_bytes + hands.layers * options + 8 * hands.roots * hands.slots * 10
        shoe_bytes = np.bincount(hands.plays["shoe"], np.full(len(hands.plays), play_bytes) + more_for_each_play)
        shoe_bytes += self._table_bytes + 8 * self._endings * _most_multisets(hands)
        operations = _OPERATIONS_PER_ROW * _most_multisets(hands) // ACES_PER_ROW
        return self._in_parts(shoe_bytes, operations, [hands.graphs, *hands.phases], queue)

    def _in_parts(
        self, shoe_bytes: np.ndarray, operations: int, plans: list[Any], queue: Callable[[int, int], OnDevice]
    ) -> dict[str, np.ndarray]:
        """Solve runs of shoes, each as long as the free memory and a launch's time allow, and join their results.

        `queue` waits for nothing, so the next thread's kernels start while this one's results are copied.
        """
        most = max(int(_SECONDS_PER_LAUNCH * self._gpu.multiply_adds_per_second(float64=True) / operations), WARP)
        parts, start = [], 0
        with self._streams.take() as stream, self._gpu.on(stream):
            while start < len(shoe_bytes):
                self._gpu.release(stream)
                with self._turn:
                    self._fitting(shoe_bytes[start : start + 1])  # says so if not even one shoe fits
                    # The plan goes first, so that batches are sized to what it leaves.
                    self._make_resident(plans, stream)
                    count = self._fitting(shoe_bytes[start : start + most])
                    is_last = start + count == len(shoe_bytes)
                    end = start + (count if is_last or count < WARP else count - count % WARP)
                    results = queue(start, end)
                parts.append({name: results.pop(name).download() for name in list(results)})
                start = end
        if len(parts) == 1:
            return parts[0]
        return {name: np.concatenate([each[name] for each in parts]) for name in parts[0]}

    def _fitting(self, shoe_bytes: np.ndarray) -> int:
        """How many of the first shoes fit in the memory that is free."""
        free = self._gpu.free_bytes()
        if not (count := int(np.searchsorted(np.cumsum(shoe_bytes), _SHARE_OF_FREE_MEMORY * free, side="right"))):
            needed = shoe_bytes[0] / _SHARE_OF_FREE_MEMORY
            raise MemoryError(f"the GPU has {free / 1e6:.1f} MB free, and one shoe needs {needed / 1e6:.1f} MB")
        return count

    def _shoes(self, counts: np.ndarray) -> dict[str, Any]:
        gpu, count = self._gpu, len(counts)
        shoes = {
            "ways": gpu.empty((11, self._span, count)),
            "sizes": gpu.empty((12, count), np.int32),
            "shoe_count": count,
        }
        self._launch("fill_shoes", (_blocks(count), 11), counts=gpu.upload(counts.astype(np.int32)), **shoes)
        return shoes

    def _launch(self, kernel: str, grid: tuple[int, ...], **arguments: Any) -> None:
        self._gpu.launch(self._program, kernel, grid, THREADS, **arguments)

    def _make_resident(self, plans: list[Any], stream: Any) -> None:
        """Upload the plans' arrays once."""
        if new := [array for plan in plans for array in plan if id(array) not in self._plan]:
            uploaded = [self._gpu.upload_for_good(array) for array in new]
            stream.synchronize()  # the other stream will read them too
            for array, on_device in zip(new, uploaded, strict=True):
                self._plan[id(array)] = on_device
                weakref.finalize(array, self._plan.pop, id(array), None).atexit = False

    def _resident(self, plan: Any) -> dict[str, Any]:
        return {name: self._plan[id(array)] for name, array in plan._asdict().items()}


def _node_layers(phase: Phase) -> int:
    return len(phase.families) * int(phase.families["removals"].max())


def _most_multisets(hands: HandWork) -> int:
    return ACES_PER_ROW * max(len(phase.rows) for phase in hands.phases)


def _blocks(count: int, size: int = THREADS) -> int:
    return -(-count // size)
