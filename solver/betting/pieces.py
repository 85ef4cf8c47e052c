"""Handing results on in pieces of a useful size."""

import time
from collections.abc import Iterable, Iterator

import numpy as np

from cutcard.solver.core.columns import Columns

_SECONDS_PER_PIECE = 0.1

# Indices of some cases, and their results.
Piece = tuple[np.ndarray, Columns]


def joined(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """Writing a piece costs about as much as solving a small table, so those that come quickly go together."""
    waiting: list[Piece] = []
    since = time.monotonic()
    for piece in pieces:
        waiting.append(piece)
        if time.monotonic() - since > _SECONDS_PER_PIECE:
            yield _as_one(waiting)
            waiting, since = [], time.monotonic()
    if waiting:
        yield _as_one(waiting)


def _as_one(pieces: list[Piece]) -> Piece:
    if len(pieces) == 1:
        return pieces[0]
    indices, results = zip(*pieces, strict=True)
    return np.concatenate(indices), {name: np.concatenate([each[name] for each in results]) for name in results[0]}
