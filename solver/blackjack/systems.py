"""Counting systems: a tag for each rank."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from cutcard.solver.core.errors import InputError, show

# From A to T.
SYSTEMS = {
    "Hi-Lo": (-1, 1, 1, 1, 1, 1, 0, 0, 0, -1),
    "KO": (-1, 1, 1, 1, 1, 1, 1, 0, 0, -1),
    "Hi-Opt I": (0, 0, 1, 1, 1, 1, 0, 0, 0, -1),
    "Hi-Opt II": (0, 1, 1, 2, 2, 1, 1, 0, 0, -2),
    "Omega II": (0, 1, 1, 2, 2, 2, 1, 0, -1, -2),
    "Zen": (-1, 1, 1, 2, 2, 2, 1, 0, 0, -2),
    "Halves": (-1, 0.5, 1, 1, 1.5, 1, 0.5, 0, -0.5, -1),
}
System = str | Sequence[float]


def system_named(text: str) -> str | None:
    def key(name: str) -> str:
        return re.sub(r"[\s_-]|wong|count", "", name.lower()).replace("ii", "2").replace("opti", "opt1")

    return {key(name): name for name in SYSTEMS}.get(key(text))


def tags_of(system: System) -> np.ndarray:
    given: Any = system
    if isinstance(system, str):
        given = SYSTEMS.get(system_named(system) or "", re.findall(r"[^\s,;\[\]]+", system.replace("\u2212", "-")))
    try:
        tags = np.array(given, float)
    except (TypeError, ValueError):
        tags = np.empty(0)
    if tags.shape != (10,) or not (np.abs(tags) <= 1000).all() or not np.ptp(tags):
        raise InputError(
            f"{show(system)} is no counting system. Give one of {', '.join(SYSTEMS)}, or ten tags from A to T, "
            "not all the same and none past 1,000."
        )
    return tags


def correlation(tags: np.ndarray, effects: np.ndarray, shoe: np.ndarray) -> np.ndarray:
    """Over the cards of the shoe. `effects` is [..., rank]; where they are all the same, this is 0."""
    share = shoe / shoe.sum()
    tags, effects = tags - tags @ share, effects - (effects @ share)[..., None]
    spreads = np.sqrt(tags**2 @ share * (effects**2 @ share))
    return (tags * effects) @ share / np.where(spreads > 0, spreads, 1)
