"""The entries of ledger.py that a fixed play comes to, each with the number of ways to come there.

Those numbers are kept apart by class, so that two split hands can be weighed together. A class says whose bet the hand
holds, whether its second card is of the pair's rank, and what its suits must be. Suits are counted in steps: every
hand as if mixed; then the change that one suit makes; and then the further change that spades make.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cutcard.solver.blackjack.cards import OPENING_COUNT, OPENING_OF, WIDE_CARD
from cutcard.solver.blackjack.kernels.interface import Holdings, policy_page
from cutcard.solver.blackjack.plan.decisions import DOUBLE, FREE, HIT, flows, origin_of
from cutcard.solver.blackjack.plan.first_decision import ORDERS, FirstDecision
from cutcard.solver.blackjack.plan.hands import Family, split_family, unsplit_family
from cutcard.solver.blackjack.strategy.play import FixedPlay
from cutcard.solver.blackjack.suits import CLASSES, DRAWS, MIXED, SPADES, SUITED, Flush
from cutcard.solver.blackjack.values.ledger import Ledger

_DRAWING_ROOTS = np.arange(DOUBLE + 1)[:, None]


class HandClass(NamedTuple):
    is_free: bool
    is_paired: bool
    flush: Flush
    # [root, opening]: how its hands start.
    starts: np.ndarray
    # [draw, suit class]: how often it enters the 21 that each of DRAWS becomes.
    bonuses: np.ndarray


class Hands(NamedTuple):
    """The unsplit hands against one upcard, or one pair's."""

    classes: list[HandClass]
    # In order of kind.
    holdings: Holdings


def hands_of(first: FirstDecision, ledger: Ledger, play: FixedPlay, cells: list[list[int]]) -> list[Hands]:
    """Unsplit, for each upcard; and then for each (pair, upcard) that is split."""
    has_suits, free_splits = first.suit_shares.shape[1] > 1, first.free_splits[0]
    plays_on = np.array(
        [np.broadcast_to(each.plays_on, (1, OPENING_COUNT, 10))[0] for each in first.options()[: DOUBLE + 1]]
    )
    parts: list[tuple[Family, int, list[HandClass]]] = []
    for upcard in range(10):
        starts = ORDERS[:, 0] * (play.first[:, None, :, upcard] == _DRAWING_ROOTS) * plays_on[..., upcard]
        parts.append((unsplit_family(), upcard, list(_classes(False, False, starts, has_suits))))
    for pair, upcard in cells:
        classes: list[HandClass] = []
        for free, paired in np.ndindex(1 + free_splits[pair], 2):
            starts = np.zeros((CLASSES, len(_DRAWING_ROOTS), OPENING_COUNT), int)
            actions = play.after_split[free, :, 0, pair, None, :, upcard]
            starts[..., OPENING_OF[pair]] = (actions == _DRAWING_ROOTS) & ((np.arange(10) == pair) == paired)
            classes += _classes(bool(free), bool(paired), starts, has_suits)
        parts.append((split_family(pair), upcard, classes))

    columns = [(family, upcard, each) for family, upcard, classes in parts for each in classes]
    starts = np.zeros((ledger.graph.roots, OPENING_COUNT, len(columns)))
    for column, (_, _, each) in enumerate(columns):
        starts[FREE * each.is_free :][: len(each.starts), :, column] = each.starts
    taken = np.transpose(
        [play.policy[policy_page(family, 0, play.reoptimised), upcard] for family, upcard, _ in columns]
    )
    flow = flows(ledger.graph, [family for family, _, _ in columns], taken, starts)
    flow = np.ascontiguousarray(flow[ledger.options].T)
    ends = np.cumsum([len(classes) for _, _, classes in parts])
    return [
        Hands(classes, _holdings(ledger, origin_of(family, len(ledger.kinds)), classes, own))
        for (family, _, classes), own in zip(parts, np.split(flow, ends[:-1]), strict=True)
    ]


def _classes(is_free: bool, is_paired: bool, starts: np.ndarray, has_suits: bool) -> Iterator[HandClass]:
    """`starts` is [suit class, root, opening]."""
    no_bonuses = np.zeros((len(DRAWS), CLASSES))
    yield HandClass(is_free, is_paired, Flush(), starts[MIXED], no_bonuses)
    for draw, (cards, third) in enumerate(DRAWS.items()) if has_suits else ():
        own = starts * (np.arange(OPENING_COUNT) == OPENING_OF[cards])
        # [suit class, suit class]: the bonus of the one is entered in place of the mixed one, if that class hits.
        changes = own[:, HIT].sum(axis=1)[:, None] * (np.eye(CLASSES) - np.eye(CLASSES)[MIXED])
        for suit in (SUITED, SPADES) if own.any() else ():
            yield HandClass(is_free, is_paired, Flush(cards, suit == SPADES), own[suit] - own[suit - 1], no_bonuses)
            bonuses = no_bonuses.copy()
            bonuses[draw] = changes[suit] - changes[suit - 1]
            yield HandClass(is_free, is_paired, Flush((*cards, third), suit == SPADES), 0 * own[suit], bonuses)


def _holdings(ledger: Ledger, origin: int, classes: list[HandClass], flow: np.ndarray) -> Holdings:
    """`flow` is [class, entry]."""
    used = np.flatnonzero(flow.any(axis=0))
    found = [Holdings(ledger.cards[used], ledger.kinds[origin, used], flow.T[used])]
    for place, each in enumerate(classes):
        if each.bonuses.any():
            kinds = ledger.bonus_kinds[origin, int(each.is_free)][each.bonuses != 0]
            counts = each.bonuses[each.bonuses != 0]
            cards = np.full(len(kinds), WIDE_CARD[list(each.flush.ranks)].sum())
            found.append(Holdings(cards, kinds, counts[:, None] * (np.arange(len(classes)) == place)))
    joined = Holdings(*map(np.concatenate, zip(*found, strict=True)))
    order = np.argsort(joined.kinds, kind="stable")
    return Holdings(*(each[order] for each in joined))
