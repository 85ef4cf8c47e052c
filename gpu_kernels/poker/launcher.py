"""Launching kernels.cu over a pack of spots, whose tables stay on the device."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from cutcard.gpu_kernels.poker import layout
from cutcard.gpu_kernels.poker.layout import DOWN, LINE, NODE, PROGRESS, STEP, UP
from cutcard.gpu_kernels.runtime.device import DeviceArray, Gpu
from cutcard.gpu_kernels.runtime.program import Program, read_source

THREADS = 128
# Enough to fill an H100 several times over; past that, a block takes more lines.
_WANTED_BLOCKS = 16_384
# A launch may make many passes over river spots, but must stay short for Ctrl-C and for a display's watchdog. A cell
# is one hand at one node, and moves some tens of bytes.
_CELLS_PER_LAUNCH, _MOST_PASSES_PER_LAUNCH = 10**9, 192
# A river spot has one block to itself, so it takes about as long as this many that fill the GPU side by side.
_BLOCKS_AT_ONCE = 100

RUNOUT = np.dtype(
    [
        # `reach` and `values` are places in the scratch space; the rest, by player, in the tables and the lists.
        *((name, "i8") for name in ("board", "reach", "values")),
        ("scores", "i8"),  # if the spot predicts, how far its scores are behind its regrets; or else 0
        ("locks", "i8"),  # where the spot's start
        *((name, "i8", 2) for name in ("tables", "orders", "ties")),
        *((name, "i4", 2) for name in ("counts", "strides")),
        *((name, "i4") for name in ("spot", "width", "parent", "first_child", "children", "lines")),
        *((f"first_{name}", "i4") for name in ("node", "line", "hand", "twin")),
        ("plain", "i4"),  # the spot has no locks, and does not predict
        ("number", "i4"),  # among the spot's run-outs of this street
        ("chance", "f8"),
    ]
)
# The lists are those of its two cards, and the whole one.
HAND = np.dtype(
    [("bits", "i8"), ("weight", "f4"), ("same", "i4"), ("list_starts", "u2", 3), ("list_ends", "u2", 3)], align=True
)
# Of the hands that a run-out's symmetry makes alike. After the last, `next` is past every hand.
TWIN = np.dtype([("first", "u2"), ("next", "u2")])

_SHARED: tuple[str, ...] = ("FOLD", "SHOWDOWN", "DEAL", "NO_LOCK", "TRAIN", "RESPOND", "FOLLOW", "DOWN", "UP")
_SHARED += ("NEGLIGIBLE", "DRIFT", "PREDICTION", "MOSTLY_BLOCKED", "CHECK_STEP")
PROGRAM = Program(
    read_source("poker/kernels.cu"),
    {"THREADS": THREADS, "TEAM": 16, "MAX_HANDS": 49 * 48 // 2} | {name: getattr(layout, name) for name in _SHARED},
    {"Node": NODE, "Line": LINE, "Step": STEP, "Progress": PROGRESS, "Runout": RUNOUT, "Hand": HAND, "Twin": TWIN},
)


class Pack(NamedTuple):
    """Spots that start on the same street. The run-outs are by street, and then by spot."""

    runouts: np.ndarray
    nodes: np.ndarray
    lines: np.ndarray
    hands: np.ndarray
    twins: np.ndarray
    lists: np.ndarray
    locks: np.ndarray


class PokerLauncher:
    def __init__(
        self, gpu: Gpu, stream: Any, pack: Pack, runouts_by_street: list[int], table_size: int, space_size: int
    ) -> None:
        self._gpu, self._stream = gpu, stream
        with gpu.on(stream):
            self._regrets, self._sums = (gpu.zeros((max(table_size, 1),), np.float32) for _ in range(2))
            self._roots = gpu.zeros(pack.hands.shape, np.float32)
            self._arrays = {name: gpu.upload(array) for name, array in pack._asdict().items()}
            self._arrays["space"] = gpu.empty((space_size,), np.float32)
        self._arrays |= {"regrets": self._regrets, "sums": self._sums, "roots": self._roots}

        streets, first = [], 0
        for count in runouts_by_street:
            shares = min(int(pack.runouts["lines"][first : first + count].max()), -(-_WANTED_BLOCKS // count))
            streets.append((first, (count, shares)))
            first += count
        *earlier, last = streets
        self._launches = [
            *((DOWN, *each) for each in earlier),
            (DOWN | UP, *last),
            *((UP, *each) for each in earlier[::-1]),
        ]
        self._passes_per_launch = 1
        if not earlier:
            cells = np.diff(pack.runouts["first_node"], append=len(pack.nodes)) * pack.runouts["width"]
            pass_cells = int(max(cells.sum(), _BLOCKS_AT_ONCE * cells.max()))
            self._passes_per_launch = min(max(_CELLS_PER_LAUNCH // pass_cells, 1), _MOST_PASSES_PER_LAUNCH)

    def run(self, steps: np.ndarray, active: np.ndarray) -> np.ndarray:
        """Make the passes over the active spots. Returns the roots' values, laid out as the hands are."""
        with self._gpu.on(self._stream):
            self._queue(steps, self._gpu.upload(active.astype(np.uint8)), self._gpu.zeros(active.shape, PROGRESS))
            return self._roots.download()

    def train(self, rounds: Iterable[np.ndarray], progress: np.ndarray) -> np.ndarray:
        """Make the rounds of passes until every spot has stopped itself. Returns their PROGRESS."""
        gpu, earlier = self._gpu, None
        with self._gpu.on(self._stream):
            active, on_device = gpu.upload(np.ones(len(progress), np.uint8)), gpu.upload(progress)
            for steps in _joined(rounds, self._passes_per_launch):
                self._queue(steps, active, on_device)
                # The host looks a round behind, so the GPU never waits for it. A stopped spot ignores the last round.
                if earlier and not earlier().any():
                    break
                earlier = gpu.download_later(active)
            return on_device.download()

    def download(self, start: int, count: int) -> tuple[np.ndarray, np.ndarray]:
        """A part of the flat regrets, and of the flat sums."""
        with self._gpu.on(self._stream):
            return self._regrets.download_part(start, count), self._sums.download_part(start, count)

    def _queue(self, steps: np.ndarray, active: DeviceArray, progress: DeviceArray) -> None:
        arrays = self._arrays | {"steps": self._gpu.upload(steps), "active": active, "progress": progress}
        for step in range(0, len(steps), self._passes_per_launch):
            span = {"first_step": step, "end_step": min(step + self._passes_per_launch, len(steps))}
            for phases, first, grid in self._launches:
                self._gpu.launch(
                    PROGRAM, "pass_street", grid, THREADS, phases=phases, first_runout=first, **span, **arrays
                )


def _joined(rounds: Iterable[np.ndarray], passes: int) -> Iterator[np.ndarray]:
    """Whole rounds together, until they have so many passes."""
    some: list[np.ndarray] = []
    for steps in rounds:
        some.append(steps)
        if sum(map(len, some)) >= passes:
            yield np.concatenate(some)
            some = []
    if some:
        yield np.concatenate(some)
