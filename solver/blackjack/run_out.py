"""Shoes so small that the cards may run out. The kernels take no notice; the cells that it touches are found here."""

from functools import cache, lru_cache

import numpy as np

from solver.blackjack import rules
from solver.blackjack.cards import FIRST_CARD, OPENING_COUNT, PIPS, SECOND_CARD
from solver.game import Columns

Cards = tuple[int, ...]

# In pips, aces counting one: the player never hits hard 21, and the dealer never hits hard 17.
_MOST_IN_A_HAND, _MOST_FOR_THE_DEALER = 20 + 10, 16 + 10
_MOST_UNBUSTED, _MOST_UNFINISHED = 21, 16


def may_run_out(cases: Columns) -> np.ndarray:
    """[case]: the shoe has no more pips than the hands of one round can hold."""
    hands = np.maximum(np.minimum(rules.hand_limits(cases), cases["shoe"]).max(axis=1), 1)
    return ~np.isinf(cases["decks"]) & (cases["shoe"] @ PIPS <= hands * _MOST_IN_A_HAND + _MOST_FOR_THE_DEALER)


def short_cells(cases: Columns) -> np.ndarray:
    """[case, option, hand, upcard] for standing, hitting, doubling and splitting: some play may run out of cards."""
    short = np.zeros((len(cases["shoe"]), 4, OPENING_COUNT, 10), dtype=bool)
    removals = rules.removals_needed(cases)
    least_pips = cases["shoe"] @ PIPS - (np.minimum(removals, cases["shoe"]) * PIPS).max(axis=1)
    # Running out leaves an unbusted hand, the upcard, and an unfinished dealer's hand or a lone hole card.
    tiny = ~np.isinf(cases["decks"]) & (least_pips <= _MOST_UNBUSTED + max(_MOST_UNFINISHED, 20))
    may_hit, choosing = rules.split_may_hit(cases), rules.removals_choosing(cases)
    for case in np.flatnonzero(tiny):
        short[case] = _short_cells(
            tuple(cases["shoe"][case].tolist()),
            bool(cases["hit_soft_17"][case]),
            int(cases["charlie"][case]),
            tuple(zip(removals[case].tolist(), may_hit[case].tolist(), strict=True)),
            follows_unsplit=bool(choosing[case] == 0),
        )
    return short


@lru_cache(maxsize=256)
def _short_cells(
    shoe: Cards, hit_soft_17: bool, charlie: int, splits: tuple[tuple[int, bool], ...], follows_unsplit: bool
) -> np.ndarray:
    short = np.zeros((4, OPENING_COUNT, 10), dtype=bool)
    for upcard in np.flatnonzero(shoe).tolist():
        table = _Table(upcard, hit_soft_17, charlie)
        for hand, (first, second) in enumerate(zip(FIRST_CARD.tolist(), SECOND_CARD.tolist(), strict=True)):
            if (rest := _without(shoe, upcard, first, second)) is None:
                continue
            hard = first + second + 2
            short[:3, hand, upcard] = table.standing(rest), table.hitting(rest, hard, 2), table.doubling(rest, hard)
            if first != second:
                continue
            removals, may_hit = splits[first]
            starts = [_without(rest, *[first] * removed) for removed in range(removals)]
            if removals and may_hit and follows_unsplit:
                starts.append(_without(shoe, upcard, first))
            short[3, hand, upcard] = any(table.split_hand(start, first + 1, may_hit) for start in starts if start)
    return short


class _Table:
    """Whether the cards can run out under one upcard. `rest` is every card not yet seen, the hole card among them."""

    def __init__(self, upcard: int, hit_soft_17: bool, charlie: int) -> None:
        self.upcard, self.hit_soft_17, self.charlie = upcard, hit_soft_17, charlie
        self.hitting = cache(self._hitting)

    def standing(self, rest: Cards) -> bool:
        return _dealer_runs_out(rest, self.upcard + 1, self.upcard == 0, self.hit_soft_17)

    def doubling(self, rest: Cards, hard: int) -> bool:
        return sum(rest) < 2 or any(self.standing(after) for after, _ in _draws(rest, hard))

    def split_hand(self, rest: Cards, hard: int, may_hit: bool) -> bool:
        return self.hitting(rest, hard, 1) if may_hit else self.doubling(rest, hard)

    def _hitting(self, rest: Cards, hard: int, size: int) -> bool:
        if sum(rest) < 2:
            return True
        return size + 1 != self.charlie and any(
            self.standing(after) or (total < 21 and self.hitting(after, total, size + 1))
            for after, total in _draws(rest, hard)
        )


def _dealer_runs_out(rest: Cards, hard: int, has_ace: bool, hit_soft_17: bool) -> bool:
    if hard + sum(count * pips for pips, count in enumerate(rest, start=1)) > _MOST_UNFINISHED:
        return False
    if has_ace and 7 + hit_soft_17 <= hard <= 11:
        return False
    return not any(rest) or any(
        _dealer_runs_out(after, total, has_ace or total == hard + 1, hit_soft_17) for after, total in _draws(rest, hard)
    )


def _draws(rest: Cards, hard: int) -> list[tuple[Cards, int]]:
    """The cards left and the hard total after each draw that does not bust."""
    ranks = range(min(10, 21 - hard))
    return [(after, hard + rank + 1) for rank in ranks if (after := _without(rest, rank)) is not None]


def _without(cards: Cards, *ranks: int) -> Cards | None:
    counts = list(cards)
    for rank in ranks:
        counts[rank] -= 1
    return tuple(counts) if min(counts) >= 0 else None


def short_dealer(cases: Columns) -> np.ndarray:
    """[case, upcard]: the dealer alone may run out of cards."""
    short = np.zeros((len(cases["shoe"]), 10), dtype=bool)
    for case in np.flatnonzero(~np.isinf(cases["decks"]) & (cases["shoe"] @ PIPS <= _MOST_UNFINISHED)):
        shoe = tuple(cases["shoe"][case].tolist())
        for upcard in range(10):
            rest = _without(shoe, upcard)
            short[case, upcard] = rest is not None and _Table(upcard, bool(cases["hit_soft_17"][case]), 0).standing(rest)
    return short
