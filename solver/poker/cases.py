"""Completing poker cases, and finding what in them is contradictory or probably a mistake."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from cutcard.solver.core.columns import Columns, is_repeated
from cutcard.solver.core.errors import InputError, blaming, refuse_where, show
from cutcard.solver.core.given import Given
from cutcard.solver.poker.model.cards import HAND_BITS, HANDS, SWAPPED_HANDS, names, parse_cards
from cutcard.solver.poker.model.lines import names_a_card
from cutcard.solver.poker.model.locks import parse_locks
from cutcard.solver.poker.model.ranges import live_weights, parse_range
from cutcard.solver.poker.model.tree import STREETS
from cutcard.solver.poker.parameters import ALL_FLOPS, DONK_KEYS, SIZE_KEYS

# Beyond this, float32 cannot tell the pot from nothing beside an all-in.
MAX_STACK_TO_POT = 1000


def settle(cases: Columns, given: Given) -> Columns:
    is_capped = given.without("rake_cap", "rake") & np.isfinite(cases["rake_cap"]) & (cases["rake_cap"] > 0)
    refuse_where(is_capped, "rake_cap is given without a rake. Give that too, such as 0.05, or 0 for none.")
    return {}


def complete(cases: Columns) -> Columns:
    """Give each player and street its lists, and refuse ranges that the board leaves no game for."""
    filled = {key: _first_given(cases[key], cases[key.rpartition("_")[2]]) for key in SIZE_KEYS}
    for key in DONK_KEYS:
        filled[key] = _first_given(cases[key], _first_given(cases["donk_bets"], filled[key.replace("donk", "oop")]))
    filled["donk_bets"] = _first_given(cases["donk_bets"], cases["bets"])
    boards, weights = cases["board"].copy(), cases["board_weight"].copy()
    for index, text in enumerate(cases["board"]):
        with blaming(index):
            boards[index], count = _checked_board(text, cases["oop_range"][index], cases["ip_range"][index])
            if boards[index] != text:
                _check_suits_alike(*(cases[key][index] for key in ("oop_range", "ip_range", "locks", "report_lines")))
        weights[index] *= count
    is_deep = cases["stack"] > MAX_STACK_TO_POT * cases["pot"]
    refuse_where(is_deep, f"stack is over {MAX_STACK_TO_POT:,} times pot. Give both in one unit.")
    return cases | filled | {"board": boards, "board_weight": weights}


def cautions(given: Columns) -> Iterator[str]:
    # A board's text has two letters for each card.
    first = min((len(board.partition("*")[0]) // 2 - 3 for board in given.get("board", ()) if board), default=0)
    # OOP can lead into a bettor only after the first street.
    last_use = {key: STREETS.index(key.split("_")[1]) - (key in DONK_KEYS) for key in SIZE_KEYS + DONK_KEYS}
    for key, street in (last_use | {"donk_bets": last_use["donk_river_bets"]}).items():
        if key in given and street < first:
            yield f"{key} is not used, since the board starts play on the {STREETS[first]}. Leave it out."


def _first_given(own: np.ndarray, general: np.ndarray) -> np.ndarray:
    return general if is_repeated(own) and own[0] is None else np.where(np.equal(own, np.array(None)), general, own)


@lru_cache(maxsize=4096)
def _checked_board(text: str | None, oop_range: str | None, ip_range: str | None) -> tuple[str, int]:
    if text is None or oop_range is None or ip_range is None:
        missing = "board" if text is None else "oop_range" if oop_range is None else "ip_range"
        raise InputError(f"a poker case needs a board, an oop_range and an ip_range. Give {missing}.")
    board, _, count = text.partition("*")
    hands = []
    for name, given in (("oop_range", oop_range), ("ip_range", ip_range)):
        hands.append(np.flatnonzero(live_weights(parse_cards(board), given)))
        if not len(hands[-1]):
            raise InputError(f"every hand of {name} uses a card of the board {board}. Change one of them.")
    if not any((HAND_BITS[hands[1]] & HAND_BITS[hand] == 0).any() for hand in hands[0]):
        raise InputError(f"on {board}, every hand of oop_range shares a card with every hand of ip_range. Widen one.")
    return board, int(count or 1)


@lru_cache(maxsize=256)
def _check_suits_alike(oop_range: str, ip_range: str, locks: str, report_lines: str) -> None:
    """One flop can stand for its swaps of suits only if nothing else tells the suits apart."""
    fix = "Name no suits in it, or list the boards."
    hands = [("oop_range", parse_range(oop_range)), ("ip_range", parse_range(ip_range))]
    for name, weights in hands + [("a lock", lock.named) for lock in parse_locks(locks)]:
        if len(uneven := np.flatnonzero((weights > weights[SWAPPED_HANDS]).any(axis=0))):
            hand = names(HANDS[uneven[0]].tolist())
            raise InputError(
                f"{ALL_FLOPS} needs ranges that treat all suits alike, and {name} singles out {hand}. {fix}"
            )
    for line in [*report_lines.split(";"), *(lock.line for lock in parse_locks(locks))]:
        if names_a_card(line):
            raise InputError(
                f"{ALL_FLOPS} cannot go with the line {show(line)}. Write any for its card, or list the boards."
            )
