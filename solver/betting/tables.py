"""What tables of every stake at every wealth have in common: the rule for ties, the limits, and packs for a GPU."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from cutcard.gpu_kernels.runtime.streams import STREAMS
from cutcard.solver.betting.money import MAX_MONEY
from cutcard.solver.core.errors import InputError

# Where values are not whole numbers, a larger stake must be better by this share, so that rounding decides no tie.
TIE = 1e-13
MAX_TABLE_BYTES = 2 * 10**9
# A kept stake is held twice: in the table, and in the policy cut from it.
BYTES_PER_KEPT_MOVE = 12
# The amounts that people choose as limits, and so the only ones that are suggested.
ROUND_AMOUNTS = tuple(
    amount for power in range(13) for digit in (1, 2, 5) if (amount := digit * 10**power) <= MAX_MONEY
)

_SHARE_OF_FREE_MEMORY = 0.8 / STREAMS
# Bounds the host's copy too.
_MOST_PACKED_BYTES = 4 * 10**9

Table = TypeVar("Table")


class TooLargeError(InputError):
    """A case is past a limit. The message says which."""


def check_bytes(size: float) -> None:
    if size > MAX_TABLE_BYTES:
        gigabytes = f"{size / 1e9:,.1f} GB" if size < 1e15 else "over a million GB"
        raise TooLargeError(f"its table takes {gigabytes}, and the limit is {MAX_TABLE_BYTES / 1e9:g} GB")


def packs(
    tables: Iterable[Table], size_of: Callable[[Table], int], free_bytes: float, most_tables: int
) -> Iterator[tuple[list[Table], bool]]:
    """As many tables at a time as fit a stream's share of a GPU; and whether this is one table that is larger."""
    room = min(free_bytes * _SHARE_OF_FREE_MEMORY, _MOST_PACKED_BYTES)
    pack: list[Table] = []
    taken = 0
    for table in tables:
        size = size_of(table)
        if pack and (taken + size > room or len(pack) == most_tables):
            yield pack, taken > room
            pack, taken = [], 0
        pack.append(table)
        taken += size
    if pack:
        yield pack, taken > room
