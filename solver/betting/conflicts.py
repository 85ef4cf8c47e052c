"""Parameters that contradict each other, or that nothing uses."""

from collections.abc import Iterator, Mapping

import numpy as np

from cutcard.solver.core.columns import Columns
from cutcard.solver.core.errors import CaseError


def refuse_first(conflicts: Mapping[str, np.ndarray]) -> None:
    """Given messages and the cases that each applies to, raise CaseError for the first such case."""
    if np.count_nonzero(found := np.concatenate(list(conflicts.values()))):
        found = found.reshape(len(conflicts), -1)
        index = int(found.any(axis=0).argmax())
        raise CaseError(index, list(conflicts)[found[:, index].argmax()])


def unused(given: Columns, needs: Mapping[str, tuple[bool, str]]) -> Iterator[str]:
    """`needs` has, by parameter, whether some case uses it, and the setting that would."""
    for name, (is_used, setting) in needs.items():
        if name in given and not is_used:
            yield f"{name} is not used without {setting}. Choose that, or leave it out."
