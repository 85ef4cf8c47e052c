"""Passes on a GPU.

Within a pass, a street needs only the reaches from the street before and the values from the street after. So one
launch can take a street of every run-out of many spots: as many as fit are packed end to end, and solved together.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from cutcard.gpu_kernels.poker.launcher import HAND, RUNOUT, TWIN, Pack, PokerLauncher
from cutcard.gpu_kernels.runtime.device import Gpu
from cutcard.gpu_kernels.runtime.streams import STREAMS
from cutcard.solver.poker.memory import table_bytes
from cutcard.solver.poker.model.cards import HAND_BITS
from cutcard.solver.poker.model.showdowns import list_starts, lists_of, showdown_lists
from cutcard.solver.poker.model.spot import Plan

_SHARE_OF_FREE_MEMORY = 0.9
# This much fills a GPU, and bounds the host's copy of the plans.
_ENOUGH_BYTES = 8 * 10**9


class CudaKernels:
    spots_per_batch = 1024

    def __init__(self, gpu: Gpu) -> None:
        self._gpu, self._room = gpu, gpu.usable_bytes() * _SHARE_OF_FREE_MEMORY

    def load(self, plans: Iterable[Plan]) -> Iterator["CudaTables"]:
        for together in self._packs(plans):
            tables = CudaTables(together)
            alone = sum(map(_device_bytes, together)) > self._room / STREAMS
            with self._gpu.turns.take(alone) as stream:
                if alone:  # A small array cut from a kept block would keep the rest of it from these tables.
                    self._gpu.release()
                try:
                    tables.upload(self._gpu, stream)
                    yield tables
                finally:
                    tables.launcher = None

    def _packs(self, plans: Iterable[Plan]) -> Iterator[list[Plan]]:
        pack: list[Plan] = []
        taken = 0
        for plan in plans:
            if (size := _device_bytes(plan)) > self._room:
                raise MemoryError(
                    f"a spot needs {size / 1e6:,.1f} MB on the GPU, which has {self._room / 1e6:,.1f} MB for it"
                )
            if pack and (taken + size > min(self._room, _ENOUGH_BYTES) or len(plan.runouts) != len(pack[0].runouts)):
                yield pack
                pack, taken = [], 0
            pack.append(plan)
            taken += size
        yield pack


def _device_bytes(plan: Plan) -> int:
    nodes = sum(len(runouts) * len(street.nodes) for runouts, street in zip(plan.runouts, plan.streets, strict=True))
    lists = len(plan.runouts[-1]) * 2 * 9 * plan.width * 2
    records = sum(street.nodes.nbytes + street.lines.nbytes for street in plan.streets)
    records += sum(map(len, plan.runouts)) * RUNOUT.itemsize
    records += 2 * plan.width * (HAND.itemsize + 4 + len(plan.symmetries) * TWIN.itemsize)
    return (1 + plan.predicts) * table_bytes(plan) + 2 * 4 * nodes * plan.width + lists + records


class CudaTables:
    def __init__(self, plans: list[Plan]) -> None:
        self.plans = plans
        self.launcher: PokerLauncher | None = None
        self._parts: dict[str, list[np.ndarray]] = {name: [] for name in Pack._fields}
        self._sizes = dict.fromkeys([*Pack._fields, "tables", "space"], 0)
        self._first_hands: list[int] = []
        self._first_cells: list[int] = []
        # [street, spot]
        self._counts = np.array([[len(street) for street in plan.runouts] for plan in plans]).T
        self._first_runouts = np.cumsum(self._counts).reshape(self._counts.shape) - self._counts
        self._runouts = np.zeros(self._counts.sum(), RUNOUT)
        for spot, plan in enumerate(plans):
            self._add(spot, plan)

    def upload(self, gpu: Gpu, stream: Any) -> None:
        joined = {name: np.concatenate(parts, dtype=parts[0].dtype) for name, parts in self._parts.items() if parts}
        pack, by_street = Pack(self._runouts, **joined), self._counts.sum(axis=1).tolist()
        self.launcher = PokerLauncher(gpu, stream, pack, by_street, self._sizes["tables"], self._sizes["space"])

    def run(self, steps: np.ndarray, spots: Sequence[int]) -> list[list[np.ndarray]]:
        assert self.launcher
        roots = self.launcher.run(steps, np.isin(np.arange(len(self.plans)), spots))
        return [
            [
                roots[self._first_hands[spot] + index * self.plans[spot].width :][: len(player.hands)]
                for index, player in enumerate(self.plans[spot].players)
            ]
            for spot in spots
        ]

    def train(self, rounds: Iterator[np.ndarray], progress: np.ndarray) -> np.ndarray:
        assert self.launcher
        return self.launcher.train(rounds, progress)

    def download(self, spot: int, end: int) -> tuple[np.ndarray, np.ndarray]:
        assert self.launcher
        return self.launcher.download(self._first_cells[spot], end)

    def _take(self, name: str, size: int) -> int:
        self._sizes[name] += size
        return self._sizes[name] - size

    def _append(self, name: str, array: np.ndarray) -> int:
        self._parts[name].append(array.ravel())
        return self._take(name, array.size)

    def _add(self, spot: int, plan: Plan) -> None:
        self._first_hands.append(self._append("hands", _hands(plan)))
        cells = int(plan.table_starts[-1])
        self._first_cells.append(self._take("tables", (1 + plan.predicts) * cells))
        # With a spare, since a device has no empty arrays.
        first_lock = self._append("locks", np.append(plan.locks, 0).astype(np.float32))
        first_twin, lists = self._append("twins", _twins(plan)), [showdown_lists(plan, player) for player in (0, 1)]
        orders = [self._append("lists", each.order) for each in lists]
        ties = [self._append("lists", each.ties) for each in lists]
        strides = np.array([player.width for player in plan.players])
        for depth, (street, runouts) in enumerate(zip(plan.streets, plan.runouts, strict=True)):
            own, index = self._runouts[self._first_runouts[depth, spot] :][: len(runouts)], np.arange(len(runouts))
            own["spot"], own["width"], own["strides"] = spot, plan.width, strides
            own["counts"], own["first_hand"] = [len(player.hands) for player in plan.players], self._first_hands[spot]
            own["first_node"] = self._append("nodes", street.nodes)
            own["first_line"] = self._append("lines", street.lines)
            own["lines"], own["board"] = len(street.lines), plan.boards[depth]
            own["scores"], own["locks"], own["number"] = plan.predicts * cells, first_lock, index
            own["plain"] = not (plan.predicts or plan.lock_rows)
            own["chance"] = [runout.chance for runout in runouts]
            own["first_twin"] = [first_twin + 2 * plan.width * plan.symmetries[each.symmetry] for each in runouts]
            tables = self._first_cells[spot] + plan.table_starts[2 * depth :][:2]
            own["tables"] = tables + index[:, None] * strides * street.rows
            size = len(street.nodes) * plan.width
            own["reach"] = self._take("space", 2 * size * len(runouts)) + 2 * size * index
            own["values"] = own["reach"] + size
            # A fold needs only each list's total, so before the river any river's order will do.
            river = index[:, None] * (depth == len(plan.streets) - 1)
            own["orders"] = orders + river * [each.order[0].size for each in lists]
            own["ties"] = ties + river * [each.ties[0].size for each in lists]
            own["parent"] = [self._first_runouts[depth - 1, spot] + each.parent for each in runouts] if depth else -1
            if depth < len(plan.streets) - 1:
                own["children"] = np.bincount([runout.parent for runout in plan.runouts[depth + 1]])
                own["first_child"] = self._first_runouts[depth + 1, spot] + np.cumsum(own["children"]) - own["children"]


def _hands(plan: Plan) -> np.ndarray:
    hands = np.zeros((2, plan.width), HAND)
    for index, player in enumerate(plan.players):
        own, starts, lists = hands[index, : len(player.hands)], list_starts(plan, index), lists_of(player.cards).T
        own["bits"], own["weight"], own["same"] = HAND_BITS[player.hands], player.weights, player.same
        own["list_starts"], own["list_ends"] = starts[lists], starts[lists + 1]
    return hands


def _twins(plan: Plan) -> np.ndarray:
    twins = np.zeros((len(plan.symmetries), 2, plan.width), TWIN)
    twins["next"] = plan.width
    for player, by_symmetry in enumerate(plan.first_twins):
        for own, first in zip(twins[:, player], by_symmetry, strict=True):
            order = first.argsort(kind="stable")
            alike = np.diff(first[order]) == 0
            own["first"][: len(first)], own["next"][order[:-1][alike]] = first, order[1:][alike]
    return twins
