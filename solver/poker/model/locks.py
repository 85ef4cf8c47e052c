"""Locks, which fix the play of some hands at a decision. One is written `line | hands | play`, as in

check, bet 30 | 99-22, gutshot | fold:0.7, call:0.3
"""

import re
from contextlib import AbstractContextManager
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cutcard.solver.core.errors import InputError, naming, show, suggest
from cutcard.solver.poker.model.cards import HANDS
from cutcard.solver.poker.model.hand_kinds import HAND_KINDS, kinds_of
from cutcard.solver.poker.model.lines import Line, Nodes, words_of
from cutcard.solver.poker.model.ranges import parse_range, parse_weight
from cutcard.solver.poker.model.tree import PLAYERS

_EXAMPLE = '"check, bet 30 | 99-22, AK | fold:0.7, call:0.3"'
# Lets thirds be typed as 0.333.
_ROUNDING = 0.0015


class Lock(NamedTuple):
    text: str
    line: str
    # For each of the HANDS: the lock names it. And further hands, by indices into HAND_KINDS.
    named: np.ndarray
    kinds: list[int]
    # (action, chance)
    play: list[tuple[str, float]]

    def holds(self, board: tuple[int, ...], hands: np.ndarray) -> np.ndarray:
        """For each of these hands, on the board of the decision."""
        return self.named[hands] | (kinds_of(board, hands)[self.kinds].any(axis=0) if self.kinds else False)

    def may_hold(self, weights: np.ndarray) -> bool:
        """Some hand of a range, on some board."""
        return bool(self.kinds or weights[self.named].any())


class PlacedLock(NamedTuple):
    lock: Lock
    line: Line
    # By action.
    chances: np.ndarray


@lru_cache(maxsize=256)
def parse_locks(text: str) -> tuple[Lock, ...]:
    """Semicolons or line breaks separate them."""
    return tuple(_lock(part.strip()) for part in re.split(r"[;\r\n]", text) if part.strip())


def place_locks(text: str, nodes: Nodes, board: tuple[int, ...], ranges: tuple[str, str]) -> list[PlacedLock]:
    placed = []
    for lock in parse_locks(text):
        with _naming(lock.text):
            line = nodes.find(lock.line, board, any_card=True)
            actions = [nodes.action(line.node, word) for word, _ in lock.play]
            if len(set(actions)) < len(actions):
                raise InputError("it names an action twice. Give each action one chance.")
            player = nodes.kind[line.node]
            if not lock.may_hold(parse_range(ranges[player])):
                raise InputError(f"none of its hands is in {PLAYERS[player]}_range, whose player acts there.")
        chances = np.bincount(actions, [chance for _, chance in lock.play], nodes.actions[line.node])
        placed.append(PlacedLock(lock, line, chances / chances.sum()))
    return placed


def _naming(text: str) -> AbstractContextManager[None]:
    return naming(f"the lock {show(text)}")


def _lock(text: str) -> Lock:
    with _naming(text):
        if text.count("|") != 2:
            raise InputError(f"write line | hands | play, as in {_EXAMPLE}. The first decision's line is empty.")
        line, hands, play = text.split("|")
        return Lock(text, line.strip(), *_hands(hands), _play(play))


def _hands(text: str) -> tuple[np.ndarray, list[int]]:
    entries = words_of(text)
    kinds = [HAND_KINDS.index(entry) for entry in entries if entry in HAND_KINDS]
    others = [entry for entry in entries if entry not in HAND_KINDS]
    try:
        weights = parse_range(",".join(others)) if others or not kinds else np.zeros(len(HANDS))
    except InputError as error:
        raise InputError(f"{error} Or give a kind of hand. {suggest(text, HAND_KINDS)}") from None
    if ((weights > 0) & (weights < 1)).any():
        raise InputError("its hands have weights. Give chances in the play instead, as in fold:0.7, call:0.3.")
    return weights > 0, kinds


def _play(text: str) -> list[tuple[str, float]]:
    play = []
    for word in words_of(text.replace("=", ":")):
        action, colon, chance = word.partition(":")
        play.append((action.strip(), parse_weight(chance.replace(" ", ""), word) if colon else 1.0))
    if abs((total := sum(chance for _, chance in play)) - 1) > _ROUNDING:
        raise InputError(f"its chances add up to {total:g}. Make them add up to 1, as in fold:0.7, call:0.3.")
    return play
