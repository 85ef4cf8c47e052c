"""Launching poker.cu over a pack of spots, whose tables stay on the device."""

from typing import NamedTuple

import numpy as np

from gpu_kernels import poker_layout
from gpu_kernels.device import Gpu
from gpu_kernels.poker_layout import DOWN, LINE, NODE, STEP, UP
from gpu_kernels.program import Program, read_source

THREADS = 128
# Enough to fill an H100 several times over; past that, a block takes more lines.
_WANTED_BLOCKS = 16_384
# Keeps a launch short enough for Ctrl-C, and for a display's watchdog.
_STEPS_PER_LAUNCH = 200

RUNOUT = np.dtype(
    [
        # `reach` and `values` are places in the scratch space; the rest, by player, in the tables and the lists.
        *((name, "i8") for name in ("board", "reach", "values")),
        *((name, "i8", 2) for name in ("tables", "orders", "ties")),
        *((name, "i4", 2) for name in ("counts", "strides")),
        *((name, "i4") for name in ("spot", "width", "parent", "first_child", "children", "lines")),
        *((f"first_{name}", "i4") for name in ("node", "line", "hand", "twin")),
        ("chance", "f8"),
    ]
)
# The lists are those of its two cards, and the whole one.
HAND = np.dtype(
    [("bits", "i8"), ("weight", "f4"), ("same", "i4"), ("list_starts", "u2", 3), ("list_ends", "u2", 3)], align=True
)
# Of the hands that a run-out's symmetry makes alike. After the last, `next` is past every hand.
TWIN = np.dtype([("first", "u2"), ("next", "u2")])

_SHARED = ("FOLD", "SHOWDOWN", "DEAL", "TRAIN", "RESPOND", "DOWN", "UP", "NEGLIGIBLE", "DRIFT")
PROGRAM = Program(
    read_source("poker.cu"),
    {"THREADS": THREADS, "TEAM": 16, "MAX_HANDS": 49 * 48 // 2}
    | {name: getattr(poker_layout, name) for name in _SHARED},
    {"Node": NODE, "Line": LINE, "Step": STEP, "Runout": RUNOUT, "Hand": HAND, "Twin": TWIN},
)


class Pack(NamedTuple):
    """Spots that start on the same street. The run-outs are by street, and then by spot."""

    runouts: np.ndarray
    nodes: np.ndarray
    lines: np.ndarray
    hands: np.ndarray
    twins: np.ndarray
    lists: np.ndarray


class PokerLauncher:
    def __init__(self, gpu: Gpu, pack: Pack, runouts_by_street: list[int], table_size: int, space_size: int) -> None:
        self._gpu = gpu
        self.regrets, self.sums = (gpu.zeros((max(table_size, 1),), np.float32) for _ in range(2))
        self._roots = gpu.zeros(pack.hands.shape, np.float32)
        self._arrays = {name: gpu.upload(array) for name, array in pack._asdict().items()}
        self._arrays |= {"regrets": self.regrets, "sums": self.sums, "roots": self._roots}
        self._arrays["space"] = gpu.empty((space_size,), np.float32)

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

    def run(self, steps: np.ndarray, active: np.ndarray) -> np.ndarray:
        """Make the passes over the active spots. Returns the roots' values, laid out as the hands are."""
        arrays = self._arrays | {"steps": self._gpu.upload(steps), "active": self._gpu.upload(active.astype(np.uint8))}
        together = _STEPS_PER_LAUNCH if len(self._launches) == 1 else 1
        for step in range(0, len(steps), together):
            span = {"first_step": step, "end_step": min(step + together, len(steps))}
            for phases, first, grid in self._launches:
                self._gpu.launch(
                    PROGRAM, "pass_street", grid, THREADS, phases=phases, first_runout=first, **span, **arrays
                )
        return self._roots.download()
