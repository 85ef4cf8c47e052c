"""Sorting entries by term, so that each term's table of chances is made only once.

With an index for every play, a system of many tags has ten million entries. Those wait in a temporary file.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from tempfile import SpooledTemporaryFile
from typing import NamedTuple

import numpy as np

from cutcard.solver.blackjack.cards import WIDE_BITS, WIDE_MASK
from cutcard.solver.blackjack.plan.hands import run_bounds
from cutcard.solver.counting.chances import Term
from cutcard.solver.counting.kernels.interface import Entries

_MOST_BYTES = 40_000_000


class Batch(NamedTuple):
    # In falling order; and where each one's entries start, then their count.
    terms: list[Term]
    starts: list[int]
    entries: Entries


def term_shifts(classes: int) -> np.ndarray:
    """A term is packed into an integer with its first class highest, so that integers and tuples sort alike."""
    return WIDE_BITS * np.arange(classes)[::-1]


def in_batches(parts: Iterable[tuple[np.ndarray, Entries]], classes: int) -> Iterator[Batch]:
    """From entries with their packed terms, in any order."""
    shifts = term_shifts(classes)
    with SpooledTemporaryFile(_MOST_BYTES) as file:
        # For each part: where it starts in the file, and its terms' first two counts, which batches are cut by.
        written = []
        for terms, (regions, amounts) in parts:
            record = np.dtype([("term", "i8"), ("region", "i4"), ("amounts", "f8", amounts.shape[1:])])
            records, order = np.empty(len(terms), record), terms.argsort(kind="stable")
            records["term"], records["region"], records["amounts"] = terms[order], regions[order], amounts[order]
            written.append((file.tell(), (records["term"] >> shifts[1]).astype(np.int16)))
            file.write(records.tobytes())
        if not (size := file.tell()):
            return
        heads = np.sort(np.concatenate([own for _, own in written]))
        cuts = [*np.unique(heads[:: len(heads) // (size // _MOST_BYTES + 1) + 1]), heads[-1] + 1]
        for bounds in pairwise(cuts):
            pieces = []
            for offset, own in written:
                start, end = record.itemsize * np.searchsorted(own, bounds)
                file.seek(offset + start)
                pieces.append(file.read(end - start))
            yield _batch(np.frombuffer(b"".join(pieces), record), shifts)


def _batch(records: np.ndarray, shifts: np.ndarray) -> Batch:
    order = np.argsort(-records["term"], kind="stable")
    starts = run_bounds(terms := records["term"][order])
    counts = terms[starts[:-1], None] >> shifts & WIDE_MASK
    entries = Entries(records["region"][order], records["amounts"][order])
    return Batch([*map(tuple, counts.tolist())], starts.tolist(), entries)
