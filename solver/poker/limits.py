"""How large a spot is, and refusing one that is too large with the sizes that would make it fit."""

import math
from collections.abc import Collection, Iterator

from cutcard.solver.core.columns import Columns
from cutcard.solver.core.errors import CaseError
from cutcard.solver.poker.memory import table_bytes
from cutcard.solver.poker.model.spot import Plan, Spot, spots_of
from cutcard.solver.poker.model.tree import MAX_NODES, Betting, TooManyNodesError, build_tree
from cutcard.solver.poker.parameters import ALL_IN, PLAYERS, STREETS
from cutcard.solver.poker.results import STRATEGY

# On the flop, the turn and the river, with no symmetry.
_MOST_RUNOUTS = (1, 49, 49 * 48)
_MOST_BYTES_PER_ROW = 1184 * 40
# For one iteration on one thread, with 350 hands in a row.
_SECONDS_PER_ROW = 7e-7


def check_size(cases: Columns, outputs: Collection[str]) -> None:
    keep = STRATEGY.name in outputs
    for index, spot in enumerate(spots_of(cases)):
        try:
            size = 0.0 if _plainly_fits(spot) else _bytes(spot, keep)
        except TooManyNodesError:
            size = math.inf
        if size > spot.max_bytes:
            raise CaseError(index, f"the tree is too large: {_problem(spot, size)}. {_fixes(spot, size, keep)}")


def thread_seconds(cases: Columns, outputs: Collection[str]) -> float:
    """Roughly, for ranges of ordinary width. Exploitability falls about as one over the iterations."""
    return _SECONDS_PER_ROW * sum(
        _most_rows(spot) * min(spot.max_iterations, 0.5 / max(spot.accuracy, 1e-9)) for spot in spots_of(cases)
    )


def _plainly_fits(spot: Spot) -> bool:
    """Spares the small spots of a sweep the work of a plan."""
    return _most_rows(spot) * _MOST_BYTES_PER_ROW <= spot.max_bytes


def _most_rows(spot: Spot) -> int:
    streets = build_tree(spot.betting)
    return sum(sum(street.rows) * runouts for street, runouts in zip(streets, _MOST_RUNOUTS, strict=False))


def _bytes(spot: Spot, keep: bool) -> float:
    try:
        return table_bytes(Plan(spot), keep)
    except TooManyNodesError:
        return math.inf


def _problem(spot: Spot, size: float) -> str:
    if size == math.inf:
        return f"its betting has over {MAX_NODES:,} nodes"
    return f"it takes {size / 1e9:,.3g} GB, and max_gigabytes is {spot.max_bytes / 1e9:g}"


def _fixes(spot: Spot, size: float, keep: bool) -> str:
    fixes, fitting = [], None
    for betting in _thinned(spot.betting):
        if _bytes(spot._replace(betting=betting), keep) > spot.max_bytes:
            break
        fitting = betting
    if fitting:
        fixes.append(f"with {_changes(spot.betting, fitting)}")
    if size < math.inf:
        if keep and spot.kept_streets > 1 and _bytes(spot._replace(kept_streets=1), keep) <= spot.max_bytes:
            fixes.append('with strategy_street = "flop"')
        fixes.append(f"with max_gigabytes = {math.ceil(size / 1e8) / 10:g}")
    return f"It would fit {'; or '.join(fixes)}." if fixes else "Use fewer and larger sizes, or a smaller stack."


def _thinned(betting: Betting) -> Iterator[Betting]:
    """From the smallest tree up. Small sizes go first, because they leave room for the most raises."""
    all_in = (math.inf,)

    def largest(sizes: tuple[float, ...], count: int) -> tuple[float, ...]:
        finite = sorted((size for size in sizes if size < math.inf), key=abs)
        return (*finite[max(len(finite) - count, 0) :], *sizes[len(finite) :])

    for bets, raises in ((1, -1), (1, 0), (1, 1), (2, 1), (3, 1), (3, 2), (4, 2), (6, 3)):
        yield betting._replace(
            sizes=tuple(
                tuple(
                    (largest(own, bets), () if raises < 0 or not up else largest(up, raises) if raises else all_in)
                    for own, up in street
                )
                for street in betting.sizes
            )
        )


def _changes(given: Betting, fitting: Betting) -> str:
    changes = []
    for index, kind in enumerate(("bets", "raises")):
        old, new = (
            {
                f"{player}_{street}_{kind}": lists[index]
                for street, by_player in zip(STREETS[-len(each.sizes) :], each.sizes, strict=True)
                for player, lists in zip(PLAYERS, by_player, strict=True)
            }
            for each in (given, fitting)
        )
        changed = {key: sizes for key, sizes in new.items() if sizes != old[key]}
        if changed and len(set(old.values())) == 1:
            changed = {kind: next(iter(changed.values()))}
        for key, sizes in changed.items():
            words = [_size_text(size) for size in sizes]
            changes.append(f"{key} = [{', '.join(words)}]")
    return ", ".join(changes)


def _size_text(size: float) -> str:
    return f'"{ALL_IN}"' if size == math.inf else f'"{-100 * size:.12g}%"' if size < 0 else f"{size:.12g}"
